"""Plays thirty short nights, with a broken build, an upgrade, a regression and its fix."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import subprocess
from pathlib import Path

RELEASES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "trisect/triton")
BROKEN = "del passes.convert.add_scf_to_cf"
# Without its fences, wgmma races with the stores that fill its operands.
REGRESSION = (
    "hopper = nvidia.passes.ttnvgpuir\n"
    "hopper.add_fence_insertion = hopper.add_proxy_fence_insertion = lambda *_: None"
)


def patched(folder: Path, release: str, change: str) -> str:
    """A Python that runs the change before the release's Triton compiles anything."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(
        f"from triton._C.libtriton import nvidia, passes\n{change}\n"
    )
    python = folder / "python"
    quoted = shlex.quote(str(folder)), shlex.quote(str(RELEASES / release / "bin/python"))
    python.write_text('#!/bin/sh\nPYTHONPATH={} exec {} "$@"\n'.format(*quoted))
    python.chmod(0o755)
    return str(python)


def build_of(night: int, work: Path, old: str, new: str) -> tuple[str, str]:
    if night == 8:
        return "broken", patched(work / "broken", old, BROKEN)
    if 20 <= night < 25:
        return "regression", patched(work / "regression", new, REGRESSION)
    return (old, old) if night < 15 else (new, new)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trisect")
    parser.add_argument("out", type=Path, help="a new folder, for the builds and the campaign")
    parser.add_argument("--old", default="3.8.0")
    parser.add_argument("--new", default="3.9.0")
    parser.add_argument("--cases", default="40")
    arguments = parser.parse_args()
    work = arguments.out.absolute()
    work.mkdir()
    for night in range(1, 31):
        name, triton = build_of(night, work, arguments.old, arguments.new)
        command = [arguments.trisect, "fuzz", "--out", str(work / "campaign"), "--json"]
        command += ["--triton", triton, "--seed", str(night), "--cases", arguments.cases]
        command += ["--target", "sm_90", "--reduce-time", "3s"]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        report = json.loads(ran.stdout)
        print(f"night {night}, {name}: exit status {ran.returncode}", flush=True)
        for finding in report["findings"] + report["fixed"]:
            if finding["status"] != "known":
                print(f"    {finding['status']} {finding['signature']}")
        for problem in report["problems"]:
            print(f"    {problem}")


if __name__ == "__main__":
    main()
