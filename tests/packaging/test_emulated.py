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


def run_both(commands, case, stage, folder):
    """Fails if the two differ. Gives the buffers, or none if the stage can't run."""
    outcomes = []
    for command, out in zip(commands, (folder / "native", folder / "emulated")):
        ran = run(*command, "run", case, "--stage", stage, "--out", out, status=None)
        buffers = {each.name: each.read_bytes() for each in out.glob("*.npy")}
        outcomes.append((ran.returncode, buffers))
    assert outcomes[0] == outcomes[1], f"{case.name} at {stage}"
    return buffers


@each_case
def test_the_bytes_are_the_same(commands, case, tmp_path):
    stages = ("source", "ttir", "ttgir", "llir", "ptx")
    buffers = [run_both(commands, case, stage, tmp_path / stage) for stage in stages]
    assert any(buffers) or not json.loads((case / "case.json").read_text()).get("stages")


def test_ptx_gives_the_same_nans_and_overflows(commands, venv, tmp_path):
    script = [venv / "python", ROOT / "tests/packaging/edges.py"]
    run(*commands[0], "capture", "--device", "cpu", "--out", tmp_path / "cases", "--", *script)
    cases = list(tmp_path.glob("cases/*-*"))
    assert len(cases) > 40
    for case in cases:
        assert run_both(commands, case, "ptx", tmp_path / case.name)
