"""The wheel is whole, and does the main job away from the checkout."""

import json
import os
import platform
import shutil
import zipfile

import pytest
from conftest import CASES, MACHINE, ROOT, old_glibc, run, unpack_program, wheel_for

PROGRAMS = ROOT / "tests/tools/python/programs"
GLIBC = ["libc.so.6", "libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"]

native = pytest.mark.skipif(platform.machine() != MACHINE, reason="it is for another machine")


def test_it_is_under_60_mb():
    assert wheel_for(MACHINE).stat().st_size < 60e6


def test_it_holds_the_licences_of_what_it_links():
    with zipfile.ZipFile(wheel_for(MACHINE)) as wheel:
        names = [each for each in wheel.namelist() if ".dist-info/licenses/" in each]
        text = b"".join(map(wheel.read, names))
    assert any(each.endswith("/licenses/LICENSE") for each in names)
    # LLVM's, libgit2's and GCC's each allow static linking by an exception.
    for words in (b"LLVM Exceptions", b"LINKING EXCEPTION", b"GCC RUNTIME LIBRARY EXCEPTION"):
        assert words.lower() in text.lower()


@native
def test_it_judges_in_a_root_that_has_only_glibc_2_28(tmp_path):
    libraries = old_glibc(MACHINE) / "lib64"
    (tmp_path / "tmp").mkdir()
    (tmp_path / "lib64").mkdir()
    (tmp_path / "lib").symlink_to("lib64")
    for file in [*libraries.glob("ld-linux*"), *(libraries / name for name in GLIBC)]:
        shutil.copy(file, tmp_path / "lib64")
    program = "/" + unpack_program(MACHINE, tmp_path).name
    shutil.copytree(CASES, tmp_path / "cases")

    chroot = [shutil.which("chroot", path="/usr/sbin:/usr/bin"), tmp_path, program]
    if os.geteuid():
        chroot = ["unshare", "--map-root-user", *chroot]
    assert "Verdict: agree" in run(*chroot, "diff", "/cases/center-rows").stdout
    wrong = run(*chroot, "diff", "/cases/largest-row-sum", "--html", "/report.html", status=1)
    assert "Verdict: diverges at ttgir (value)" in wrong.stdout
    assert "largest_row_sum" in (tmp_path / "report.html").read_text()


@native
def test_it_captures_a_script_and_finds_its_miscompile(venv, tmp_path):
    for file in (ROOT / "docs/lookahead.py", *PROGRAMS.glob("*.py")):
        shutil.copy(file, tmp_path)
    capture = [venv / "trisect", "capture", "--device", "cpu", "--out", "cases", "--"]
    for script in ("lookahead.py", "launches.py"):
        run(*capture, venv / "python", script, cwd=tmp_path)

    diff = [venv / "trisect", "diff", "cases", "--json", "--triton", venv / "python"]
    results = json.loads(run(*diff, cwd=tmp_path, status=1).stdout)["results"]
    (wrong,) = (each for each in results if each["verdict"] != "agree")
    assert (wrong["kernel"], wrong["pass"]) == ("keep_visible", "convert-triton-gpu-to-llvm")
    assert len(results) > 5


@native
def test_pytest_finds_the_plugin_and_the_plugin_the_program(venv, tmp_path):
    for name in ("suite.py", "kernels.py", "helpers.py"):
        shutil.copy(PROGRAMS / name, tmp_path)
    flags = ["--trisect-check", "--trisect-device=cpu"]
    ran = run(venv / "pytest", "suite.py", *flags, cwd=tmp_path, status=1)
    assert "1 failed, 1 passed" in ran.stdout
    assert "FAILED suite.py::test_wrong_with_no_assertion" in ran.stdout


@native
def test_it_names_the_signal_that_ends_a_tool(venv, tmp_path):
    """The wheel has its own table of signals."""
    ptxas = tmp_path / "ptxas"
    ptxas.write_text(
        "#!/bin/sh\n[ $1 = --version ] && echo ptxas release 12.8, V12.8.93 || kill -BUS $$"
    )
    ptxas.chmod(0o755)
    ran = run(venv / "trisect", "diff", CASES / "center-rows", "--ptxas", ptxas, status=1)
    assert "SIGBUS" in ran.stdout
