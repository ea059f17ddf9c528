"""Takes each output of each command past the user's files, an edit, a full disk and a kill."""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
from dataclasses import dataclass
from typing import Callable

import pytest
from conftest import CASES, NEWEST, PROGRAMS, ROOT, Trisect, ends

WRITING_FLAGS = {"--out", "--html", "--junit"}
WRITES_NOTHING = {"compare", "completion", "doctor", "supported"}
MARK = b"\nThe user's own words.\n"
# The first few look like what trisect itself writes, or once wrote.
FOREIGN = [
    ".partial/f",
    "before-my-fix.ll",
    "inputs/mine.npy",
    "gpu/h100.log",
    "steps/009-mine.log",
    "notes.md",
]


def has_whole_cases(trisect, out):
    """Whichever run wrote it, a case gets a verdict: no file is missing, cut short or another's."""
    cases = [each.parent for each in out.rglob("case.json") if ".trisect-" not in str(each)]
    assert cases
    for case in cases:
        result = trisect("diff", case, "--quick", "--json")
        # Capture saves a launch before it is compiled.
        if "the case stores no stage" in result.stderr:
            continue
        assert result.returncode != 2, result.stderr
        assert json.loads(result.stdout)["verdict"] not in ("unsupported", "undefined")


def has_whole_buffers(trisect, out):
    for name in "aby":
        size = (CASES / f"center-rows/inputs/{name}.npy").stat().st_size
        assert (out / f"{name}.npy").stat().st_size == size


def has_a_whole_journal(trisect, out):
    assert json.loads((out / "journal.json").read_text())["format"] == 1


def has_a_whole_campaign(trisect, out):
    with sqlite3.connect(out / "findings.db") as database:
        assert database.execute("SELECT count(*) FROM findings").fetchone() == (1,)
    has_whole_cases(trisect, out)


def is_a_whole_report(trisect, out):
    assert re.search(r"<\?trisect \w+\?></(html|testsuites)>\n$", out.read_text())


@dataclass
class Row:
    """Two runs with one output, which the second changes if it can."""

    flag: str
    first: str
    second: str
    check: Callable
    status: int = 0
    # The files to edit, of those that the first run wrote.
    edited: str = "*"
    # How many of the steps of writing to try, spread over them all.
    samples: int = 5


DIFF, BISECT = "diff {cases}/negated-bits", "bisect --llc llc-16,llc-19,llc-22 --test"
BROKEN, FIXED = (f"{BISECT} 'test $TRISECT_REVISION = llc-{version}'" for version in (16, 22))
RUN = "run {cases}/center-rows --stage ttir"
REDUCE = "reduce {small} --llc llc-16 --jobs 1"
CAPTURE = "capture --device cpu --kernel add -- {python} {launch}"
FUZZ = f"fuzz --triton {NEWEST} --jobs 1"
CRASHING = FUZZ + " --ptxas {ptxas} --generator layout --seed 1 --max-side 16"
LIT = "lit {lit} --llc llc-22"
MERGE = "fuzz --out {scratch} --merge {shard}"

ROWS = {
    "diff": Row("--out", DIFF, "diff {cases}/tile-product", has_whole_cases, samples=100),
    "run": Row("--out", RUN, RUN + " --blocks 0", has_whole_buffers, samples=100),
    "reduce": Row("--out", REDUCE + " --time 0.001", REDUCE, has_whole_cases, edited="[!.]*"),
    "bisect": Row("--out", BROKEN, FIXED, has_a_whole_journal, edited="*.log", samples=20),
    "capture": Row("--out", CAPTURE + " 8", CAPTURE + " 8 9", has_whole_cases, samples=4),
    "import": Row("--out", "import {trace}", "import {other_trace}", has_whole_cases, samples=100),
    "fuzz": Row(
        "--out",
        CRASHING + " --cases 1 --reduce-time 0",
        CRASHING + " --cases 0 --reduce-time 0.1",
        has_a_whole_campaign,
        edited="kernel.*",
        samples=3,
    ),
    "fuzz --replay": Row(
        "--out",
        FUZZ + " --replay layout:5",
        FUZZ + " --replay layout:6",
        has_whole_cases,
        samples=3,
    ),
    "diff --html": Row("--html", DIFF, "diff {cases}/tile-product", is_a_whole_report),
    "diff --junit": Row("--junit", DIFF, "diff {cases}/tile-product", is_a_whole_report),
    "lit --html": Row("--html", LIT + " --kernel add", LIT, is_a_whole_report),
    "lit --junit": Row("--junit", LIT + " --kernel add", LIT, is_a_whole_report),
    "bisect --html": Row("--html", BROKEN, FIXED, is_a_whole_report),
    "fuzz --html": Row("--html", MERGE, MERGE, is_a_whole_report),
    "fuzz --junit": Row("--junit", MERGE, MERGE, is_a_whole_report),
}


def test_every_output_has_a_row(trisect):
    commands = re.findall(r"^  (\w+)  ", trisect("--help").stdout.partition("Commands:")[2], re.M)
    assert {name.split()[0] for name in ROWS} == set(commands) - WRITES_NOTHING
    for command in commands:
        flags = set(re.findall(r"^  (--[\w-]+)", trisect(command, "--help").stdout, re.M))
        tried = {row.flag for name, row in ROWS.items() if name.split()[0] == command}
        assert flags & WRITING_FLAGS == tried, command


class Writer:
    def __init__(self, row, trisect):
        self.row, self.trisect = row, trisect
        self.out, self.earlier = trisect.folder / "here/out", trisect.folder / "earlier"
        trisect.environment["XDG_CACHE_HOME"] = str(trisect.folder / "cache")
        trace = (ROOT / "tests/parsers/seed.ndjson").read_text()
        self.names = {
            "cases": CASES,
            "small": ROOT / "tests/tools/python/small-case",
            "lit": PROGRAMS / "functions.ll",
            "shard": trisect.folder / "shard",
            "scratch": trisect.folder / "merged",
            "trace": trisect.write("a.ndjson", trace),
            "other_trace": trisect.write("b.ndjson", trace.replace('"value": 3', '"value": 5')),
            "ptxas": trisect.script(
                "ptxas", "[ $1 = --version ] && echo ptxas release 12.8, V12.8.93 || kill -ABRT $$"
            ),
            "launch": trisect.write("launch.py", LAUNCH),
        }
        shutil.copytree(ROOT / "tests/tools/python/release-1/campaign", self.names["shard"])
        if "{python}" in row.first or "--triton" in row.first:
            self.names["python"] = Trisect(trisect.folder, "").python()
            (trisect.folder / "cache/trisect").mkdir(parents=True)
            (trisect.folder / "cache/trisect/triton").symlink_to(self.names["python"].parents[2])
        self.out.parent.mkdir()
        assert self.run(row.first).returncode in (0, 1)
        shutil.copytree(self.out.parent, self.earlier)

    def run(self, command, **mishap):
        name, *words = (word.format(**self.names) for word in shlex.split(command))
        environment = {**self.trisect.environment, **mishap}
        words = [self.trisect.binary, name, self.row.flag, self.out, *words]
        return subprocess.run(
            words, cwd=self.trisect.folder, env=environment, capture_output=True, text=True
        )

    def run_into(self, step, **how):
        shutil.rmtree(self.out.parent)
        shutil.copytree(self.earlier, self.out.parent)
        self.steps = self.trisect.write("steps", "")
        where = {"MISHAP_FOLDER": str(self.out.parent), "MISHAP_STEPS": str(self.steps)}
        return self.run(
            self.row.second, LD_PRELOAD=os.environ["MISHAP"], MISHAP_AT=str(step), **where, **how
        )

    def sampled_steps(self):
        ends(self.run_into(10**9), self.row.status)
        count = self.steps.stat().st_size
        assert count > 0
        samples = self.row.samples
        return sorted({1 + count * (2 * sample + 1) // (2 * samples) for sample in range(samples)})

    def files(self):
        return [each for each in self.out.parent.rglob("*") if each.is_file()]


LAUNCH = """import sys, numpy as np
from kernels import add
for n in sys.argv[1:]:
    add[(1,)](np.ones(64, "f4"), np.ones(64, "f4"), np.zeros(64, "f4"), int(n), BLOCK=64)
"""


@pytest.fixture(params=ROWS)
def writer(request, trisect):
    return Writer(ROWS[request.param], trisect)


def test_leaves_the_users_files_where_they_are(writer):
    if writer.out.is_file():
        writer.out.write_bytes(b"<p>" + MARK)
        ends(writer.run(writer.row.second), 2, "not a report of trisect's")
        assert writer.out.read_bytes() == b"<p>" + MARK
        return
    folders = {writer.out, *(each.parent for each in writer.out.rglob("case.json"))}
    folders |= {each.with_name("reduced") for each in folders if each.name == "original"}
    planted = [folder / name for folder in folders for name in FOREIGN]
    for file in planted:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(MARK)
    ends(writer.run(writer.row.second), writer.row.status)
    assert all(file.read_bytes() == MARK for file in planted)
    writer.row.check(writer.trisect, writer.out)


def test_keeps_what_the_user_has_edited(writer):
    edited = [
        each
        for each in writer.files()
        if each.match(writer.row.edited) and "/." not in str(each.relative_to(writer.out.parent))
    ]
    wanted = [each.read_bytes() + MARK for each in edited]
    assert edited
    for file, contents in zip(edited, wanted):
        file.write_bytes(contents)
    result = writer.run(writer.row.second)
    assert result.returncode == writer.row.status or "would be overwritten" in result.stderr
    assert set(wanted) <= {each.read_bytes() for each in writer.files()}


def test_a_full_disk_leaves_the_earlier_output_whole(writer):
    for step in writer.sampled_steps():
        result = writer.run_into(step)
        # What comes after the last write needs no room.
        if result.returncode != writer.row.status:
            assert result.returncode == 2, result.stderr
            assert re.search("No space left|disk is full", result.stdout + result.stderr)
        writer.row.check(writer.trisect, writer.out)
        ends(writer.run(writer.row.second), writer.row.status)
        writer.row.check(writer.trisect, writer.out)


def test_a_kill_leaves_a_whole_output(writer):
    for step in writer.sampled_steps():
        assert writer.run_into(step, MISHAP_KILLS="1").returncode != writer.row.status
        writer.row.check(writer.trisect, writer.out)
        ends(writer.run(writer.row.second), writer.row.status)
        writer.row.check(writer.trisect, writer.out)


def test_modes_follow_the_umask_and_outlast_a_new_version(trisect):
    diff = f'"$0" diff {CASES}/tile-product --out o --html r.html'
    ends(
        trisect.shell(f"umask 002; {diff}; stat -c %a o o/inputs o/case.json r.html | xargs"),
        0,
        "775 775 664 664",
    )
    ends(
        trisect.shell(
            f"chmod 600 r.html o/case.json; {diff}; stat -c %a o/case.json r.html | xargs"
        ),
        0,
        "600 600",
    )


def test_no_command_replaces_what_another_saved(trisect):
    ends(trisect.capture(PROGRAMS / "launches.py", "--kernel", "copy_rows"), 0)
    (case,) = trisect.cases()
    ends(trisect("diff", CASES / "tile-product", "--out", case["at"]), 2, "would be overwritten")
    assert trisect.cases() == [case]
