"""The action's second step: captures and judges the launches, and fails by the verdicts."""

from __future__ import annotations

import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import runner
import summary

STATUSES = {"passed": 0, "failed": 1, "error": 2, "unjudged": 125}


class CheckError(Exception):
    pass


def extra_flags(name: str) -> list[str]:
    try:
        return shlex.split(runner.read_input(name))
    except ValueError as error:
        raise CheckError(f"{name}: {error}") from None


def flags_from(*names: str) -> list[str]:
    return [f"--{name}={runner.read_input(name)}" for name in names if runner.read_input(name)]


def capture(command: str, cases: Path, flags: list[str], notes: list[str]) -> int:
    """What trisect says of the launches, such as that it left one out, goes into `notes`."""
    words = ["trisect", "capture", f"--out={cases}", *flags, "--"]
    shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", command]
    with subprocess.Popen(words + shell, stderr=subprocess.PIPE, errors="replace") as process:
        for line in process.stderr or ():
            print(line, end="", file=sys.stderr, flush=True)
            if line.startswith("trisect: "):
                notes.append(line.partition(" ")[2].strip())
    return process.returncode


def diff(cases: Path, flags: list[str], reports: Path) -> tuple[int, dict[str, Any]]:
    """Gives the exit status, and the JSON in the form that it has for a folder."""
    files = [f"--html={reports}/report.html", f"--junit={reports}/junit.xml"]
    words = ["trisect", "diff", "--json", *files, *flags, "--", str(cases)]
    ran = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace")
    if ran.stderr:
        runner.log(ran.stderr.rstrip())
    try:
        report = json.loads(ran.stdout)
    except ValueError:
        raise CheckError(
            ran.stderr.strip() or f"trisect diff exited with {ran.returncode}"
        ) from None
    (reports / "report.json").write_text(ran.stdout, encoding="utf-8")
    if "results" not in report:
        report = {"results": [{"case": str(cases), **report}], "notes": []}
    return ran.returncode, report


def result_of(status: int, report: dict[str, Any]) -> str:
    if status != STATUSES["unjudged"]:
        return {0: "passed", 1: "failed"}.get(status, "error")
    # A kernel's own race or stray access has that status too, but it is a fault to fix.
    has_faulty_kernel = any(summary.outcome(each) == "undefined" for each in report["results"])
    return "failed" if has_faulty_kernel else "unjudged"


def check() -> int:
    command, folder = runner.read_input("command"), runner.read_input("cases")
    allows_unjudged = runner.read_input("allow-unjudged")
    cases, reports = Path(folder) if folder else runner.new_folder(), runner.new_folder()
    report: dict[str, Any] = {"results": [], "notes": []}
    notes: list[str] = []
    problems: list[str] = []
    command_status = 0
    try:
        if not command and not folder:
            raise CheckError("give the input `command`, or `cases`, or both")
        if allows_unjudged not in ("true", "false"):
            raise CheckError(f"allow-unjudged: '{allows_unjudged}' is not true or false")
        # A captured case is already for the target, and diff would compile it again.
        target = flags_from("target")
        capture_flags = target + extra_flags("capture-flags")
        diff_flags = flags_from("triton", "against") + ([] if command else target)
        diff_flags += extra_flags("diff-flags")

        # A wrong result may be why the command fails, so its launches are still judged.
        if command and (command_status := capture(command, cases, capture_flags, notes)):
            problems.append(f"The command failed, with the status {command_status}.")
        if command and not any(cases.rglob("case.json")):
            raise CheckError("No launch of a Triton kernel was captured.")
        status, report = diff(cases, diff_flags, reports)
        result = result_of(status, report)
    except CheckError as error:
        problems.append(str(error))
        result = "error"
    if command_status and result != "failed":
        result = "error"

    results = report["results"]
    runner.set_output("result", result)
    runner.set_output("counts", json.dumps(summary.counts(results)))
    runner.set_output("cases", cases.resolve())
    runner.set_output("reports", reports)
    page = summary.markdown(result, results, problems, notes + report["notes"])
    runner.append("GITHUB_STEP_SUMMARY", page)
    runner.log(summary.text(results))

    is_allowed = result == "unjudged" and allows_unjudged == "true"
    if result != "passed":
        message = " ".join([*problems, summary.tally(results)])
        runner.annotate("warning" if is_allowed else "error", message)
    return 0 if is_allowed else STATUSES[result]


if __name__ == "__main__":
    sys.exit(check())
