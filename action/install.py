"""The action's first step: installs trisect outside the job's Python, and puts it on PATH."""

from __future__ import annotations

import os
import platform
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import runner

ROOT = Path(__file__).resolve().parents[1]


class InstallError(Exception):
    pass


def own_wheel_name() -> tuple[str, str]:
    """Gives this copy's version, and the name of its wheel for this machine."""
    version = re.findall(r"trisect VERSION ([\d.]+)", (ROOT / "CMakeLists.txt").read_text())[0]
    return version, f"trisect-{version}-py3-none-manylinux_2_28_{platform.machine()}.whl"


def find_wheel(given: str) -> str:
    """Gives a path or a URL, and never a name: trisect has none on a package index."""
    if given.startswith(("https://", "http://")):
        if not urlsplit(given).path.endswith(".whl"):
            raise InstallError(f"wheel: {given} is not the URL of a .whl file")
        return given
    if given and given != "source":
        if not (given.endswith(".whl") and os.path.isfile(given)):
            raise InstallError(f"wheel: {given} is not a .whl file, a URL or `source`")
        return os.path.abspath(given)

    version, name = own_wheel_name()
    # An action that is used by its path has no repository, and so no release.
    repository = os.environ.get("ACTION_REPOSITORY")
    if repository and not given:
        return f"{os.environ['GITHUB_SERVER_URL']}/{repository}/releases/download/v{version}/{name}"
    if subprocess.run([ROOT / "dev", "wheel"]).returncode:
        raise InstallError("trisect could not be built here; the input `wheel` can name a wheel")
    return str(ROOT / "dist" / name)


def install() -> None:
    if platform.system() != "Linux" or platform.machine() not in ("x86_64", "aarch64"):
        raise InstallError("trisect needs a Linux runner, on x86-64 or aarch64")
    wheel, folder = find_wheel(runner.read_input("wheel")), runner.new_folder()
    pip = [sys.executable, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.run([*pip, "--no-index", "--no-deps", "--target", folder, wheel]).returncode:
        raise InstallError(f"pip could not install {wheel}; the input `wheel` can name another")
    if not (folder / "bin/trisect").exists():
        raise InstallError(f"{wheel} is not a wheel of trisect")
    runner.append("GITHUB_PATH", str(folder / "bin"))


if __name__ == "__main__":
    try:
        install()
    except InstallError as error:
        runner.annotate("error", str(error))
        sys.exit(2)
