"""Under qemu, the wheel for another machine gives the answers of this machine's wheel."""

import json
import platform

import pytest
from conftest import MACHINE, ROOT, old_glibc, run, unpack_program

pytestmark = pytest.mark.skipif(
    platform.machine() == MACHINE, reason="the wheel is for this machine"
)

EVERY_CASE = sorted(each.parent for each in ROOT.glob("corpus/*/*/case.json"))
each_case = pytest.mark.parametrize("case", EVERY_CASE, ids=lambda case: case.name)


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    emulated = [f"qemu-{MACHINE}", "-L", old_glibc(MACHINE), unpack_program(MACHINE, folder)]
    return [unpack_program(platform.machine(), folder)], emulated


@each_case
def test_the_reports_are_the_same(commands, case):
    native, emulated = (run(*each, "diff", case, "--json", status=None) for each in commands)
    assert emulated.returncode == native.returncode
    if native.returncode == 2:
        assert "the case stores no stage" in emulated.stderr
    else:
        assert json.loads(emulated.stdout) == json.loads(native.stdout)


@each_case
def test_the_bytes_are_the_same(commands, case, tmp_path):
    def outcome(command, stage, out):
        ran = run(*command, "run", case, "--stage", stage, "--out", out, status=None)
        return ran.returncode, {each.name: each.read_bytes() for each in out.glob("*.npy")}

    for stage in ("source", "ttir", "ttgir", "llir", "ptx"):
        native = outcome(commands[0], stage, tmp_path / f"native-{stage}")
        assert native[0] != 0 or native[1]
        assert outcome(commands[1], stage, tmp_path / f"emulated-{stage}") == native, stage
