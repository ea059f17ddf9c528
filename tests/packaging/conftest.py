"""Tests of the wheels in dist/, which `./dev test-wheel` runs."""

import os
import platform
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CASES = ROOT / "corpus/cases"
MACHINE = os.environ.get("TRISECT_TEST_MACHINE", platform.machine())

# Nothing may lead back to the checkout, or to another trisect.
VARIABLES = {name: value for name, value in os.environ.items() if not name.startswith("TRISECT_")}
VARIABLES.pop("PYTHONPATH", None)


def run(*words, status=0, **options):
    ran = subprocess.run(words, capture_output=True, text=True, env=VARIABLES, **options)
    assert status is None or ran.returncode == status, ran.stdout + ran.stderr
    return ran


def wheel_for(machine):
    version = re.findall(r"trisect VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[0]
    wheel = ROOT / f"dist/trisect-{version}-py3-none-manylinux_2_28_{machine}.whl"
    assert wheel.exists(), f"run ./dev wheel {machine} first"
    return wheel


def old_glibc(machine):
    return ROOT / f"build-{machine}/root/conda/{machine}-conda-linux-gnu/sysroot"


def unpack_program(machine, folder):
    with zipfile.ZipFile(wheel_for(machine)) as wheel:
        (name,) = (each for each in wheel.namelist() if each.endswith(".data/scripts/trisect"))
        program = folder / f"trisect-{machine}"
        program.write_bytes(wheel.read(name))
    program.chmod(0o755)
    return program


@pytest.fixture(scope="session")
def venv(tmp_path_factory):
    """Gives the programs of a user's environment: this machine's wheel, with Triton and pytest."""
    programs = tmp_path_factory.mktemp("venv") / "bin"
    run(sys.executable, "-m", "venv", programs.parent)
    run(programs / "pip", "install", "--no-index", wheel_for(platform.machine()))
    run(programs / "pip", "install", "--no-compile", "triton==3.6.0", "numpy", "pytest")
    return programs
