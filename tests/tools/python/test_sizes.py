"""Inputs far larger than the memory that trisect is given, and grids larger than its time."""

import gzip
import json
import os
import struct

import pytest
from conftest import CASES, ends

# A sanitizer's own memory would count against a limit.
LIMIT = "" if "TSAN_OPTIONS" in os.environ else "ulimit -d 400000; "

COPY = """
tt.func public @copy(%x: !tt.ptr<i32>, %y: !tt.ptr<i32>) {
  %side = arith.constant 1024 : i64
  %pid = tt.get_program_id x : i32
  %block = arith.extsi %pid : i32 to i64
  %start = arith.muli %block, %side : i64
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %x0 = tt.addptr %x, %start : !tt.ptr<i32>, i64
  %y0 = tt.addptr %y, %start : !tt.ptr<i32>, i64
  %xs = tt.splat %x0 : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %ys = tt.splat %y0 : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %from = tt.addptr %xs, %range : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %to = tt.addptr %ys, %range : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  %v = tt.load %from : tensor<1024x!tt.ptr<i32>>
  %w = arith.addi %v, %range : tensor<1024xi32>
  tt.store %to, %w : tensor<1024x!tt.ptr<i32>>
  tt.return
}
"""


def copying_case(trisect, blocks, second_stage):
    """Its buffers are zeros, in files that take no room, except for a 7 at the very end of x."""
    arguments = [{"name": name, "type": "*i32", "data": f"{name}.npy"} for name in "xy"]
    stages = {"source": "kernel.source", "ttir": "kernel.ttir"}
    case = {"format": 1, "kernel": "copy", "target": "sm_80", "grid": [blocks, 1, 1]}
    case |= {"args": arguments, "compiled": {"stages": stages}}
    trisect.write("case/case.json", json.dumps(case))
    trisect.write("case/kernel.source", COPY)
    trisect.write("case/kernel.ttir", second_stage)
    header = f"{{'descr': '<i4', 'fortran_order': False, 'shape': ({blocks * 1024},)}}".ljust(117)
    for name, last in ("x", 7), ("y", 0):
        with open(trisect.folder / f"case/{name}.npy", "wb") as file:
            file.write(b"\x93NUMPY\1\0v\0" + header.encode() + b"\n")
            file.seek(blocks * 4096 - 4, 1)
            file.write(struct.pack("<i", last))


def diff(trisect, flags, status):
    return json.loads(ends(trisect.shell(f'{LIMIT}"$0" diff {flags} --json'), status).stdout)


@pytest.mark.parametrize("flags", ["--blocks cover:4", "--time 1s"])
def test_some_blocks_of_ten_gigabytes(trisect, flags):
    blocks = 1_250_000
    copying_case(trisect, blocks, COPY.replace("arith.addi", "arith.xori"))
    report = diff(trisect, f"case {flags}", 1)
    assert f"y[{blocks * 1024 - 1}] is 1016, expected 1030" in report["message"]
    assert report["origin"]["op"] == "arith.addi"

    trisect.write("case/kernel.ttir", COPY)
    report = diff(trisect, f"case {flags}", 0)
    assert 2 <= report["blocks"]["checked"] < report["blocks"]["total"] == blocks


def test_all_blocks_are_judged_if_they_fit_the_time(trisect):
    copying_case(trisect, 40, COPY)
    assert diff(trisect, "case --time 1h", 0)["blocks"] is None
    ends(trisect("diff", "case", "--time", "1s", "--blocks", "0"), 2, "--time")
    ends(trisect("diff", "case", "--time", "soon"), 2, "--time")


@pytest.mark.parametrize("flags", ["--blocks 0,1", "--time 0"])
def test_each_report_says_that_blocks_were_left_out(trisect, flags):
    copying_case(trisect, 4000, COPY)
    ran = trisect("diff", ".", *flags.split(), "--junit", "r.xml", "--html", "r.html")
    ends(ran, 0, "checked")
    assert "Only 2 of the 4000 blocks were checked." in (trisect.folder / "r.xml").read_text()
    assert "In 1 case, only some of the blocks" in (trisect.folder / "r.html").read_text()


def test_a_block_that_one_case_lacks_is_an_error_that_names_it(trisect):
    copying_case(trisect, 4, COPY)
    ends(trisect("diff", ".", "--blocks", "6"), 2, "case: --blocks")


def noise(lines):
    return "I0101 00:00:00.000 train.py:42] step 7 loss = 0.0001  5%|#  | {'lr': 0.001}\n" * lines


@pytest.mark.parametrize("opener", [open, gzip.open])
def test_a_log_larger_than_a_file_of_ir_may_be(trisect, opener):
    ir = (CASES / "negated-bits/kernel.ttir").read_text()
    with opener(trisect.folder / "long.log", "wt") as log:
        for _ in range(100):
            log.write(noise(10_000))
        log.write(ir.replace("tt.return", "tt.unheard_of\ntt.return") + noise(7000))
    line = 1_000_001 + ir[: ir.index("tt.return")].count("\n")
    report = diff(trisect, "long.log", 125)
    assert (report["kernel"], report["where"]["line"]) == ("negated_bits", line)


@pytest.mark.parametrize(("barriers", "status"), [(4000, 125), (100_000, 2)])
def test_code_that_looks_like_none_is_read_whole_or_not_at_all(trisect, barriers, status):
    trisect.write("k.ttir", COPY.replace("tt.return", "gpu.barrier\n" * barriers + "tt.return"))
    ends(trisect("diff", "k.ttir"), status, "inconclusive" if status == 125 else "k.ttir:")


def test_inductors_code_in_a_long_log(trisect):
    cut_short = "@triton_heuristics.pointwise(size_hints=\n"
    trisect.write("long.log", noise(50_000) + cut_short + noise(50_000))
    ends(trisect("import", "long.log", "--out", "cases"), 125, "long.log:50001:")


def test_a_trace_of_many_launches(trisect):
    ir = COPY + ("// " + "x" * 100 + "\n") * 1000
    metadata = {"name": "copy", "hash": "h", "num_warps": 1, "src_constants": {}, "src_attrs": {}}
    metadata["target"] = {"backend": "cuda", "arch": 90}

    def tensor(address):
        view = {"shape": [1024], "stride": [1], "storage_offset": 0, "data_ptr": hex(address)}
        return {"type": "tensor", "dtype": "torch.int32", "mean": address, **view}

    # The tensors are apart, in either order; the same; or they overlap, in either order.
    distances = [8192, -8192, 4096, 0, 16, -16]
    with open(trisect.folder / "trace.ndjson", "w") as trace:
        for step in range(12_000):
            start = (step + 9) * 512 * 7
            arguments = {"x": tensor(start), "y": tensor(start + distances[step % 6])}
            launch = {"event_type": "launch", "name": "copy", "grid": [1]}
            launch |= {"compilation_metadata": metadata, "extracted_args": arguments}
            print(json.dumps(launch), file=trace)
        payload = {"metadata": metadata, "file_content": {"copy.ttir": ir}}
        print(json.dumps({"event_type": "compilation", "payload": payload}), file=trace)
    ends(trisect.shell(f'{LIMIT}"$0" import trace.ndjson --out cases'), 0, "Imported 4 launches")
