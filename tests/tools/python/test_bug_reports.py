"""What `reduce` hands to a maintainer, tried as the maintainer would."""

import json
import re
import shutil
import sys

from conftest import CASES, NEWEST, ROOT, ends

FINDINGS = ROOT / "corpus/findings"
FP4_FOR_AMPERE = """
#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [8], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:80"} {
  tt.func public @k(%x: !tt.ptr<i8>, %y: !tt.ptr<f16>) {
    %p = tt.splat %x : !tt.ptr<i8> -> tensor<128x!tt.ptr<i8>, #a>
    %v = tt.load %p : tensor<128x!tt.ptr<i8>, #a>
    %f = ttg.fp4_to_fp %v {axis = 0 : i32} : tensor<128xi8, #a> -> tensor<256xf16, #b>
    %i = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32, #b>
    %q = tt.splat %y : !tt.ptr<f16> -> tensor<256x!tt.ptr<f16>, #b>
    %r = tt.addptr %q, %i : tensor<256x!tt.ptr<f16>, #b>, tensor<256xi32, #b>
    tt.store %r, %f : tensor<256x!tt.ptr<f16>, #b>
    tt.return
  }
}
"""


def reduce(trisect, case, release, *flags, releases="none"):
    for each in {release, *releases.split(",")} - {"none"}:
        trisect.python(each)
    words = "reduce", case, "--out", "r", "--releases", releases, "--json", *flags
    result = json.loads(ends(trisect(*words), 0).stdout)
    return result, (trisect.folder / "r/report.md").read_text()


def run_example(trisect, release, *flags):
    packages = next(trisect.python(release).parents[1].glob("lib/*/site-packages"))
    python = "env", f"PYTHONPATH={packages}:{trisect.environment['PYTHONPATH']}"
    return trisect.run(
        *python, trisect.binary, "capture", *flags, "--", trisect.torch(), "r/example.py"
    )


def passes_lit_test(trisect, release):
    opt = f"{sys.executable} {ROOT}/benchmarks/reducer/triton_opt.py {trisect.python(release)} r"
    lines = re.findall(r"RUN: (.*)", (trisect.folder / "r/repro.mlir").read_text())
    script = " && ".join(lines).replace("triton-opt", opt).replace("FileCheck", "FileCheck-22")
    script = script.replace("%s", "r/repro.mlir").replace("%t", "t").replace("not ", "! ")
    return trisect.run("bash", "-o", "pipefail", "-c", script).returncode == 0


def test_a_miscompile_gets_an_example_a_test_and_a_table(trisect):
    python = trisect.python("3.6.0")
    ends(trisect("capture", "--out", "c", "--", python, ROOT / "docs/lookahead.py"), 0)
    (case,) = (trisect.folder / "c").glob("keep_visible-*")
    releases = f"3.4.0,{NEWEST}"
    result, report = reduce(trisect, case, "3.6.0", "--triton", "3.6.0", releases=releases)
    assert "It is a regression: Triton 3.4.0 gets it right" in report
    assert result["python"]["after"] <= result["python"]["before"]
    assert report.startswith("# The axis analysis is wrong about `arith.select`: ")
    for part in ("### Describe the bug", "### Environment details", "| Triton 3.6.0 | **fails** |"):
        assert part in report
    assert f"| Triton {NEWEST} | right |" in report
    assert "may already be fixed" in report
    assert "so suspect `AxisInfo`" in report

    ends(run_example(trisect, "3.6.0", "--device", "cpu"), 1, "AssertionError")
    ends(run_example(trisect, NEWEST, "--device", "cpu"), 0)
    assert not passes_lit_test(trisect, "3.6.0")
    assert passes_lit_test(trisect, NEWEST)
    no_gpu = trisect.run("env", "CUDA_VISIBLE_DEVICES=", trisect.python(NEWEST), "r/repro.py")
    assert ends(no_gpu, 125, "needs an NVIDIA GPU").stderr.count("\n") == 1


def test_a_crash_has_its_backtrace_and_a_script_that_knows_it(trisect):
    _, report = reduce(trisect, CASES / "last-row-sum", "3.6.0", "--triton", "3.6.0")
    assert re.search(r"#0 .*runOnOperation +OptimizeThreadLocality.cpp:\d+", report)
    assert "to %chunks step %c1" in report
    ends(trisect.run(trisect.python("3.6.0"), "r/repro.py"), 1, "BUG")
    ends(trisect.run(trisect.python(NEWEST), "r/repro.py"), 0, "It compiled")
    ends(trisect.run(sys.executable, "-S", "r/repro.py"), 125, "No module named")


def test_layouts_that_triton_would_not_choose_are_written_in_gluon(trisect):
    result, report = reduce(trisect, FINDINGS / "reduce-scattered-lanes", "3.6.0")
    assert "@gluon.jit" in report
    assert "confirms it on the original launch" in report
    ran = run_example(trisect, "3.6.0", "--check", "--target", "sm_80")
    ends(ran, 1, result["signature"])


def test_an_instruction_that_the_target_lacks_is_tritons_fault(trisect):
    file = trisect.write("k.ttgir", FP4_FOR_AMPERE)
    _, report = reduce(trisect, file, NEWEST, "--triton", NEWEST)
    assert report.startswith("# `ttg.fp4_to_fp` is lowered to PTX that is not valid for sm_80")
    assert "triton-lang/triton/issues" in report
    assert not passes_lit_test(trisect, NEWEST)


def test_python_that_is_more_than_kernels_runs_only_if_a_triton_is_named(trisect):
    case = shutil.copytree(CASES / "largest-row-sum", trisect.folder / "case")
    with (case / "kernel.py").open("a") as python:
        python.write(f"\ntl = open({str(trisect.folder / 'ran')!r}, 'w') and tl\n")
    result, _ = reduce(trisect, case, "3.6.0")
    assert not (trisect.folder / "ran").exists()
    assert "example.py" in result["files"], "lifted from the IR"


def test_a_kernel_of_inductors_that_is_undefined_is_reported_to_pytorch(trisect):
    case = shutil.copytree(CASES / "largest-row-sum", trisect.folder / "case")
    with (case / "kernel.py").open("a") as python:
        python.write("\n# Inductor: Source Nodes: [amax], Original ATen: [aten.amax]\n")
    fields = json.loads((case / "case.json").read_text())
    next(each for each in fields["args"] if each["name"] == "chunks")["value"] = 99
    (case / "case.json").write_text(json.dumps(fields))
    result, report = reduce(trisect, case, "3.6.0")
    assert (result["verdict"], result["files"]) == ("undefined", ["report.md"])
    assert report.startswith("# [inductor] A generated kernel has a bad access to memory")
    assert "### Error logs" in report
    assert "aten.amax" in report


def test_bisect_says_that_every_release_fails(trisect):
    trisect.python("3.6.0"), trisect.python(NEWEST)
    words = "bisect", FINDINGS / "divide-negative-range", "--triton", f"3.8.0,{NEWEST}", "--all"
    ends(trisect(*words), 125, "every version fails: diverges at llir")
