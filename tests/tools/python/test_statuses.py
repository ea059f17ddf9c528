"""Status 0 means that something was checked, and the machine's trouble is never the compiler's."""

import json
import os
import shutil
import signal
import time

import pytest
from conftest import CASES, NEWEST, PROGRAMS, ROOT, ends

SMALL = ROOT / "tests/tools/python/small-case"


def llc_that(trisect, fails):
    """It fails on a kernel, and not on the probes before it."""
    body = f"""case "$*" in *version*) exec llc-16 "$@";; esac
text=$(cat)
case $text in *fpext*x*half*) {fails};; esac
printf %s "$text" | llc-16 "$@"
"""
    return trisect.script("llc", body)


@pytest.mark.parametrize(
    "fails, cause",
    [
        ("kill -KILL $$", "killed from outside (SIGKILL)"),
        ("exit 143", "killed from outside"),
        ("echo 'LLVM ERROR: out of memory' >&2; kill -ABRT $$", "out of memory"),
        ("echo 'LLVM ERROR: IO failure: No space left on device' >&2; exit 1", "No space left"),
    ],
)
def test_a_compiler_that_the_machine_stops_has_not_crashed(trisect, fails, cause):
    llc = llc_that(trisect, fails)
    result = ends(trisect("diff", SMALL, "--llc", llc, "--json", "--out", "o"), 125, cause)
    assert json.loads(result.stdout)["verdict"] == "inconclusive"
    assert not (trisect.folder / "o").exists()
    ends(trisect("run", SMALL, "--llc", llc, "--stage", "ptx", "--out", "o"), 2, cause)
    ends(trisect("reduce", SMALL, "--llc", llc, "--out", "o"), 2, cause)
    ends(trisect("bisect", SMALL, "--llc", f"{llc},llc-19", "--out", "b"), 2, cause)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("raise OSError(28, 'full')", "No space left"),
        ("raise MemoryError", "out of memory"),
        ("import os; os.kill(os.getpid(), 9)", "killed from outside"),
    ],
)
def test_nor_has_triton_refused_the_kernel(trisect, line, cause):
    case = shutil.copytree(CASES / "center-rows", trisect.folder / "case")
    with open(case / "kernel.py", "a") as file:
        file.write(line + "\n")
    ends(trisect("diff", case, "--triton", trisect.python()), 125, "Verdict: inconclusive")
    ends(trisect("diff", case, "--triton", trisect.python()), 125, cause)


def test_a_limit_on_files_is_no_crash(trisect):
    result = trisect.shell(
        f'ulimit -f 64; "$0" diff {CASES}/tile-product --triton {trisect.python()}'
    )
    ends(result, 125, "File too large")


def test_a_reduction_keeps_no_answer_from_a_killed_test(trisect):
    test = 'grep -q fadd "$TRISECT_IR" || kill -KILL $$'
    ends(trisect("reduce", SMALL, "--stage", "llir", "--test", test, "--out", "o"), 2, "killed")
    assert " no" not in (trisect.folder / "o/.reduce/answers").read_text()


def test_a_verdict_outlives_the_search_for_its_pass(trisect):
    trisect.environment["XDG_CACHE_HOME"] = str(trisect.folder)
    trisect.script("trisect/triton/3.6.0/bin/python", "kill -KILL $$")
    trisect.write("trisect/triton/3.6.0/installed", "")
    result = ends(trisect("diff", CASES / "largest-row-sum"), 1, "Verdict: diverges at ttgir")
    assert "was cut short" in result.stdout


def test_a_lone_stage_is_inconclusive(trisect):
    for stage, advice in (("ttir", "--triton"), ("llir", "--llc"), ("ptx", "--gpu")):
        ends(trisect("diff", CASES / f"negated-bits/kernel.{stage}"), 125, advice)
        ends(
            trisect(
                "run", CASES / f"negated-bits/kernel.{stage}", "--stage", stage, "--out", stage
            ),
            0,
        )


def test_what_was_not_used_is_named(trisect):
    case = shutil.copytree(CASES / "tile-product", trisect.folder / "all/case")
    fields = json.loads((case / "case.json").read_text())
    fields["args"][1]["ofset"] = 16
    fields["options"]["num_warp"] = 8
    (case / "case.json").write_text(json.dumps({**fields, "expected": {}}))
    for words in (
        ["diff", case],
        ["diff", case.parent],
        ["run", case, "--stage", "ttir", "--out", "o"],
    ):
        for key in ('"expected"', '"args[1].ofset"'):
            ends(trisect(*words), 0, key)
    result = ends(trisect("diff", case, "--triton", trisect.python()), 0, '"num_warp"')
    assert "from a GPU was set aside" in result.stdout
    ptxas = next(trisect.python().parents[1].rglob("bin/ptxas"))
    ends(trisect("diff", case, "--ptxas", ptxas), 0, "--gpu runs it")


def test_a_folder_is_judged_through_its_links(trisect):
    shutil.copytree(CASES / "tile-product", trisect.folder / "all/right")
    shutil.copytree(CASES / "negated-bits", trisect.folder / "other/wrong")
    trisect.write("all/__MACOSX/right/._kernel.ttir", "\0" * 200)
    for name, target in (("more", "../other"), ("loop", "."), ("gone", "nowhere")):
        (trisect.folder / "all" / name).symlink_to(target)
    ends(trisect.shell("tar -cf all/cases.tar other; cp -r other all/.old"), 0)
    assert len(json.loads(trisect("diff", "all", "--json").stdout)["notes"]) == 3
    result = ends(trisect("diff", "all"), 1, "2 cases: 1 agree, 1 diverges")
    assert (
        "all/gone was not read" in result.stderr and "all/cases.tar was not read" in result.stderr
    )
    ends(trisect("diff", "all/cases.tar"), 2, "archive")
    ends(trisect("import", "all/cases.tar", "--check"), 2, "archive")


def trace_of_a_fill(value):
    ir = """module {
  tt.func public @fill(%y: !tt.ptr<f32>, %v: f32) {
    tt.store %y, %v : !tt.ptr<f32>
    tt.return
  }
}
"""
    later = ir.replace("tt.store %y, %v", f"%w = arith.addf %v, %v : f32\n tt.store %y, {value}")
    stages = {
        "f.ttir": ir,
        "f.ttgir": later.replace("module", 'module attributes {"ttg.num-warps" = 1 : i32}'),
    }
    metadata = {"name": "fill", "hash": "h", "num_warps": 1, "src_constants": {}, "src_attrs": {}}
    y = {
        "type": "tensor",
        "dtype": "torch.float32",
        "shape": [1],
        "stride": [1],
        "storage_offset": 0,
        "data_ptr": "0x1000",
    }
    code = {"code": "@triton.jit\ndef fill(y, v):\n    tl.store(y, v)\n"}
    events = [
        {
            "event_type": "compilation",
            "payload": {"metadata": metadata, "file_content": stages, "python_source": code},
        },
        {
            "event_type": "launch",
            "name": "fill",
            "grid": [1],
            "compilation_metadata": metadata,
            "extracted_args": {"y": y, "v": {"type": "float", "value": 1.5}},
        },
    ]
    return "".join(json.dumps(each) + "\n" for each in events)


INDUCTOR = """@triton_heuristics.pointwise(
    size_hints={'x': 64},
    triton_meta={'signature': {'y': '*fp32', 'xnumel': 'i32', 'XBLOCK': 'constexpr'},
                 'constants': {}},
    inductor_meta={'grid_type': 'Grid1D'},
)
@triton.jit
def ones(y, xnumel, XBLOCK : tl.constexpr):
    xnumel = 64
    i = tl.program_id(0) * XBLOCK + tl.arange(0, XBLOCK)
    tl.store(y + i, 1.0, i < xnumel)
"""


def test_each_file_of_a_folder_gets_the_verdict_that_it_gets_alone(trisect):
    trisect.environment["PATH"] = f"{trisect.python().parent}:{os.environ['PATH']}"
    ends(trisect("import", trisect.write("logs/a.ndjson", trace_of_a_fill("%v")), "--check"), 0)
    ends(trisect("import", trisect.write("logs/b.ndjson", trace_of_a_fill("%w")), "--check"), 1)
    trisect.write("logs/0.ndjson", '{"event_type": 7}\n')
    trisect.write("logs/output_code.py", INDUCTOR)
    result = ends(
        trisect("import", "logs", "--check", "--set", "XBLOCK=64", "--set", "num_warps=1"),
        1,
        "0.ndjson:1",
    )
    assert "2 agree, 1 diverges" in result.stdout


def test_a_test_run_that_judged_no_launch_does_not_pass(trisect):
    trisect.environment["PYTHONPATH"] += f":{ROOT}/tools/python"
    trisect.write("test_nothing.py", "def test_nothing(): pass")
    words = "pytest-3", "-p", "trisect.pytest_plugin", "-p", "no:cacheprovider"
    ends(trisect.run(*words, "--trisect-check"), 125, "no launch was judged")
    ends(trisect.run(*words, "--trisect-check", "--collect-only"), 0)
    ends(trisect.run(*words, "--trisect"), 0)


def test_a_campaign_that_judged_nothing_does_not_pass(trisect):
    trisect.python()
    words = "fuzz", "--triton", NEWEST, "--seed", "1", "--generator", "layout"
    ends(trisect(*words, "--out", "a", "--cases", "0"), 2, "not one program was judged")
    killed = trisect.script(
        "ptxas", "[ $1 = --version ] && echo ptxas release 12.8, V12.8.93 || kill -KILL $$"
    )
    result = ends(trisect(*words, "--out", "b", "--cases", "2", "--ptxas", killed, "--json"), 2)
    assert json.loads(result.stdout)["verdicts"]["inconclusive"] == 2


def test_a_target_that_is_not_modelled_is_unsupported_by_name(trisect):
    ir = (CASES / "tile-product/kernel.ttgir").read_text().replace("cuda:90", "hip:gfx906")
    ends(trisect("diff", trisect.write("amd.ttgir", ir)), 125, "gfx906")
    ends(trisect("diff", CASES / "tile-product", "--target", "gfx906"), 125, "gfx906")


@pytest.mark.parametrize("release", ["2.1.0", "2.3.1"])
def test_the_oldest_releases_make_every_stage(trisect, release):
    trisect.python(release)
    report = json.loads(
        ends(trisect("diff", CASES / "center-rows", "--triton", release, "--json"), 0).stdout
    )
    assert report["tools"]["triton"] == release
    assert [each["stage"] for each in report["stages"]] == [
        "source",
        "ttir",
        "ttgir",
        "llir",
        "ptx",
    ]
    ends(trisect("diff", CASES / "center-rows", "--triton", release, "--llc", "llc-19"), 0)


def is_running(pid_file):
    return os.path.exists(f"/proc/{pid_file.read_text().strip()}")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


ESCAPES = (
    "setsid sh -c 'trap \"\" TERM; echo $$ >pid.new; mv pid.new pid; exec sleep 600' & sleep 600"
)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize(
    "words",
    [
        ["reduce", SMALL, "--out", "o", "--test", ESCAPES],
        [
            "capture",
            "--device",
            "cpu",
            "--",
            "sh",
            "-c",
            ESCAPES.replace("& sleep", "& exec sleep"),
        ],
    ],
)
def test_nothing_outlives_trisect(trisect, words, number):
    scratch, pid = trisect.folder / "tmp", trisect.folder / "pid"
    scratch.mkdir()
    trisect.environment["TMPDIR"] = str(scratch)
    process = trisect.start(
        trisect.binary, *words, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_for(pid.exists)
    process.send_signal(number)
    assert process.wait() == -number
    if number == signal.SIGKILL:
        wait_for(lambda: not any(scratch.iterdir()))
    assert not is_running(pid)
    assert not any(scratch.iterdir())


def test_nothing_outlives_its_time_limit(trisect):
    test = f"test $TRISECT_REVISION = llc-16 || {{ {ESCAPES}; }}"
    ends(
        trisect(
            "bisect", "--llc", "llc-16,llc-19", "--out", "b", "--test-timeout", "2", "--test", test
        ),
        0,
    )
    assert not is_running(trisect.folder / "pid")


def test_capture_lets_a_log_be_finished(trisect):
    script = "seq 400000 > >(sort -r | gzip >log.gz)"
    ends(trisect("capture", "--device", "cpu", "--", "bash", "-c", script), 0)
    ends(trisect.shell("zcat log.gz | wc -l"), 0, "400000")


def test_bisect_blames_no_revision_for_a_full_disk(trisect):
    test = "case $TRISECT_REVISION in *19) echo | cat >/dev/full;; *22) false;; esac"
    result = trisect(
        "bisect", "--llc", "llc-16,llc-19,llc-22", "--out", "b", "--test", test, "--json"
    )
    report = json.loads(ends(result, 0, "No space left").stdout)
    assert [each["revision"] for each in report["suspects"]] == ["llc-19", "llc-22"]


def test_an_interrupt_cancels_the_jobs_that_it_waits_for(trisect):
    trisect.python()
    trisect.script("bin/sbatch", "echo '17;cluster'; sleep 0.2; touch submitted; exec sleep 600")
    trisect.script("bin/scancel", 'echo "$@" >cancelled')
    trisect.environment["PATH"] = f"{trisect.folder}/bin:{os.environ['PATH']}"
    process = trisect.start(
        trisect.binary, "fuzz", "--triton", NEWEST, "--out", "o", "--slurm", "2"
    )
    wait_for((trisect.folder / "submitted").exists)
    process.terminate()
    process.wait()
    assert (trisect.folder / "cancelled").read_text() == "--clusters=cluster 17\n"


@pytest.mark.parametrize("name", ["feature%2Fx", os.fsdecode(b"caf\xe9")])
def test_a_path_may_hold_any_bytes(trisect, name):
    folder = trisect.folder / name
    folder.mkdir()
    trisect.environment["TMPDIR"] = str(folder)
    trisect.out = folder / "cases"
    ends(
        trisect.capture(PROGRAMS / "launches.py", "--kernel", "copy_rows", "--check"),
        0,
        "saved 1 case",
    )
    case = trisect.cases()[0]["at"]
    ends(
        trisect(
            "diff",
            case,
            "--triton",
            NEWEST,
            "--json",
            "--out",
            folder / "o",
            "--html",
            folder / "r.html",
        ),
        0,
    )
    ends(trisect("import", ROOT / "tests/parsers/seed.ndjson", "--out", folder / "i"), 0)
    ends(trisect("reduce", SMALL, "--llc", "llc-16", "--json", "--out", folder / "r"), 0)
    ends(trisect("bisect", SMALL, "--llc", "llc-16,llc-19", "--json", "--out", folder / "b"), 0)


def test_closed_streams_change_nothing(trisect):
    ends(trisect.shell(f'"$0" diff {SMALL} --llc llc-16 <&- 2>&-'), 1, "diverges at ptx")
    ends(trisect.shell(f'"$0" diff {SMALL} --llc llc-19 >&-'), 2, "can't write to standard output")
