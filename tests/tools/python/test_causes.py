"""Findings are grouped by cause and triaged, and `fuzz` checks a change or a GPU."""

import json
import os
import shutil

import pytest
from conftest import CASES, NEWEST, ROOT, ends

PADDED = """
#two = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#one = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#padded = #ttg.padded_shared<[4:+1] {order = [0], shape = [64]}>
module attributes {"ttg.num-warps" = 1 : i32, ttg.target = "cuda:90"} {
  tt.func public @k(%y: !tt.ptr<i32>) {
    %v = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, WRITTEN>
    FILL
    %w = ttg.local_load %s : TILE -> tensor<64xi32, READ>
    %i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32, READ>
    %q = tt.splat %y : !tt.ptr<i32> -> tensor<64x!tt.ptr<i32>, READ>
    %r = tt.addptr %q, %i : tensor<64x!tt.ptr<i32>, READ>, tensor<64xi32, READ>
    tt.store %r, %w : tensor<64x!tt.ptr<i32>, READ>
    tt.return
  }
}
"""
ALLOCATED = "%s = ttg.local_alloc %v : (tensor<64xi32, WRITTEN>) -> TILE"
STORED = (
    "%s = ttg.local_alloc : () -> TILE\n ttg.local_store %v, %s : tensor<64xi32, WRITTEN> -> TILE"
)

KERNEL = """import numpy as np, triton, triton.language as tl
@triton.jit
def k(x, y):
    i = tl.arange(0, 512)
    {}
k[(1,)](np.arange(2048, dtype="f4"), np.zeros(16384, "f4"), num_warps={})
"""


def judged(trisect, body, *flags, warps=1):
    ends(trisect.capture(trisect.write("k.py", KERNEL.format(body, warps))), 0)
    (case,) = trisect.cases()
    return json.loads(trisect("diff", case["at"], "--json", *flags).stdout)


@pytest.mark.parametrize(
    ("index", "op"), [("(i - 256) // 64", "arith.divsi"), ("(i - 256) % 40", "arith.remsi")]
)
def test_the_op_with_a_false_claim_is_named(trisect, index, op):
    report = judged(trisect, f"tl.store(y + i, tl.load(x + 48 + {index}))")
    assert report["signature"].endswith(f":axis-analysis {op}")
    assert report["origin"]["op"] == op


def test_a_kernel_with_too_much_tensor_memory_is_rejected(trisect):
    loop = """r = tl.arange(0, 128); at = r[:, None] * 128 + r[None, :]
    t = tl.load(x + at % 2048).to(tl.float16)[:, :]
    a = tl.zeros((128, 128), tl.float32); b = a + 1; c = a + 2; d = a + 3; e = a + 4
    for _ in range(2):
        a = tl.dot(t, t, a); b = tl.dot(t, t, b); c = tl.dot(t, t, c)
        d = tl.dot(t, t, d); e = tl.dot(t, t, e)
    tl.store(y + at, a + b + c + d + e)"""
    report = judged(trisect, loop, "--triton", NEWEST, "--target", "sm_100", warps=4)
    assert report["verdict"] == "rejected"
    assert "columns of tensor memory" in report["message"]


def test_every_op_on_a_padded_layout_has_one_signature(trisect):
    trisect.python()
    ways = [(ALLOCATED, "#two", "#one"), (ALLOCATED, "#one", "#two"), (STORED, "#two", "#one")]
    for number, (fill, written, read) in enumerate(ways):
        text = PADDED.replace("FILL", fill).replace("WRITTEN", written).replace("READ", read)
        tile = "!ttg.memdesc<64xi32, #padded, #ttg.shared_memory, mutable>"
        trisect.write(f"ir/{number}/k.ttgir", text.replace("TILE", tile))
    report = json.loads(ends(trisect("diff", "ir", "--triton", NEWEST, "--json"), 1).stdout)
    (group,) = report["groups"]
    assert group["signature"].endswith("addresses in padded_shared")


def test_a_folder_reads_its_triage_file(trisect):
    for name in ("padded-misaligned-vector", "batched-dot-one-column"):
        shutil.copytree(ROOT / "corpus/findings" / name, trisect.folder / "found" / name)
    shutil.copytree(CASES / "center-rows", trisect.folder / "found/right")
    words = "diff", "found", "--quick"
    groups = json.loads(ends(trisect(*words, "--json"), 1).stdout)["groups"]
    one, other = (group["id"] for group in groups[:2])
    trisect.write("some.txt", f"mute {one} Ours.\n")
    ends(trisect(*words, "--triage", "some.txt"), 1, "muted; Ours.")
    trisect.write("found/triage.txt", f"mute {one}\nmerge {one} {other}\n")
    ends(trisect(*words, "--junit", "out.xml"), 0, "2 × diverges")
    assert 'skipped="2"' in (trisect.folder / "out.xml").read_text()


def build_with(trisect, change):
    trisect.write("patch/sitecustomize.py", f"from triton._C.libtriton import passes\n{change}\n")
    return trisect.script("mine", f'PYTHONPATH={trisect.folder}/patch exec {trisect.python()} "$@"')


def fuzz(trisect, status, *flags):
    usual = "--out", "night", "--seed", "1", "--jobs", "1", "--reduce-time", "0", "--json"
    return json.loads(ends(trisect("fuzz", *usual, *flags), status).stdout)


def test_a_broken_build_is_one_problem(trisect):
    broken = build_with(trisect, "del passes.convert.add_scf_to_cf")
    report = fuzz(trisect, 2, "--triton", broken, "--time", "1h")
    assert (report["findings"], report["cases"]) == ([], 0)
    assert "the build is broken" in report["problems"][0]


def test_a_change_is_fuzzed_against_its_baseline(trisect):
    mine = build_with(trisect, "passes.ttgpuir.add_coalesce = lambda *_: None")
    flags = "--generator", "kernel", "--max-side", "16", "--cases", "8", "--target", "sm_80"
    report = fuzz(trisect, 0, "--triton", mine, "--against", NEWEST, *flags)
    assert report["against"]["differences"]["tritongpu-coalesce"] > 0


def test_right_programs_go_on_to_the_gpu(trisect):
    """The mock driver runs nothing, so it gets every program wrong."""
    (trisect.folder / "libcuda.so.1").symlink_to(os.environ["MOCK_CUDA"])
    trisect.environment.update(LD_LIBRARY_PATH=str(trisect.folder), MOCK_CAPABILITY="90")
    flags = "--triton", trisect.python(), "--generator", "layout"
    (finding,) = fuzz(trisect, 1, *flags, "--gpu", "--cases", "2")["findings"]
    assert finding["stage"] == "gpu"
    assert fuzz(trisect, 0, *flags, "--cases", "1")["findings"][0]["status"] == "known"
    ends(trisect("fuzz", "--out", "o", *flags, "--gpu", "--target", "gfx942"), 2, "can't run")
