"""Reduces each of the given cases, and checks the result with `trisect diff`.

usage: cases.py TRISECT OUT RELEASE,RELEASE,… CASE…

A case that stores no stage is compiled by the release that it names, and one whose PTX came from
llc by llc-16. Each result is also judged with the first later release of the list that gets the
case right, or with llc-19. Prints one line of JSON for each case, and then the medians.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any


def ask(*command: str) -> dict[str, Any]:
    ran = subprocess.run([*command, "--json"], capture_output=True, text=True, check=False)
    return json.loads(ran.stdout) if ran.stdout else {"error": ran.stderr.strip()}


def cpu_seconds() -> float:
    """Of the processes that this one has waited for."""
    times = os.times()
    return times.children_user + times.children_system


def numbers(release: str) -> list[int]:
    return [int(part) for part in release.split(".")]


def measure(trisect: str, case: Path, out: Path, releases: list[str]) -> dict[str, Any]:
    compiled = json.loads((case / "case.json").read_text()).get("compiled", {})
    own = compiled.get("triton") or case.name.split("-")[1]
    flags = [] if compiled.get("stages") else ["--triton", own]
    later = [["--triton", each] for each in releases if numbers(each) > numbers(own)]
    if "llc" in compiled:
        flags, later = ["--llc", "llc-16"], [["--llc", "llc-19"]]

    began = cpu_seconds()
    result = ask(trisect, "reduce", str(case), "--out", str(out), *flags)
    result.update(case=f"{case.parent.name}/{case.name}", cpu=round(cpu_seconds() - began, 1))
    if "error" in result:
        return result
    signatures = [ask(trisect, "diff", str(c), *flags).get("signature") for c in (case, out)]
    result["same"] = signatures[0] == signatures[1]
    for tool in later:
        if ask(trisect, "diff", str(case), "--quick", *tool).get("verdict") == "agree":
            judged = ask(trisect, "diff", str(out), "--quick", *tool)
            result["fixed"] = [tool[1], judged.get("verdict"), judged.get("message")]
            break
    return result


def main() -> None:
    trisect, out, releases, *cases = sys.argv[1:]
    results = []
    for case in map(Path, cases):
        folder = Path(out, case.parent.name, case.name)
        results.append(measure(trisect, case, folder, releases.split(",")))
        print(json.dumps(results[-1]), flush=True)
    done = [result for result in results if "error" not in result]
    for key in ("before", "after", "tests", "seconds", "cpu") if done else ():
        print(f"median {key}: {statistics.median(result[key] for result in done)}")


if __name__ == "__main__":
    main()
