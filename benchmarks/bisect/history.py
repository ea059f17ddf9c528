"""Holds `trisect bisect` against git on a clone of Triton. docs/figures.md has the figures."""

from __future__ import annotations

import argparse
import json
import os
import random
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PIN_FILES = ("cmake/llvm-info.json", "cmake/llvm-hash.txt", "llvm-hash.txt")


@dataclass
class Marker:
    """What a commit leaves behind: a line in a file. The test fails wherever it is found."""

    path: str
    line: str

    def find_in(self, revision: str) -> list[str]:
        return ["grep", "-qF", "-e", self.line, revision, "--", self.path]

    def find_in_checkout(self) -> list[str]:
        return ["grep", "-qsF", "-e", self.line, "--", self.path]


@dataclass
class Ancestry:
    """Stands in for the marker of a commit that leaves no line."""

    commit: str

    def find_in(self, revision: str) -> list[str]:
        return ["merge-base", "--is-ancestor", self.commit, revision]

    def find_in_checkout(self) -> list[str]:
        return ["git", *self.find_in("HEAD")]


class Bench:
    def __init__(self, trisect: str, origin: str, scratch: Path) -> None:
        self.trisect = trisect
        self.clone = scratch / "clone"
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(scratch)}
        subprocess.run(["git", "clone", "-qn", "--shared", origin, self.clone], check=True)

    def try_git(self, *words: str) -> subprocess.CompletedProcess[str]:
        command = ["git", "-C", str(self.clone), *words]
        return subprocess.run(command, capture_output=True, text=True, errors="replace")

    def git(self, *words: str) -> str:
        ran = self.try_git(*words)
        ran.check_returncode()
        return ran.stdout

    def has(self, revision: str, marker: Marker | Ancestry) -> bool:
        return self.try_git(*marker.find_in(revision)).returncode == 0

    def marker_of(self, commit: str, good: str, bad: str) -> Marker | None:
        path, tries = "", 0
        for line in self.try_git("show", "--format=", "--no-renames", commit).stdout.split("\n"):
            if line.startswith("+++ b/"):
                path = line[len("+++ b/") :]
            elif line.startswith("+") and line.isascii() and len(line[1:].strip()) > 8:
                marker = Marker(path, line[1:].strip())
                was_there = self.has(good, marker) or self.has(commit + "^", marker)
                if not was_there and self.has(bad, marker):
                    return marker
                if (tries := tries + 1) == 40:
                    break
        return None

    def by_git(self, good: str, bad: str, marker: Marker | Ancestry) -> tuple[str, int]:
        said, steps = self.git("bisect", "start", "--no-checkout", bad, good), 0
        while "is the first bad commit" not in said:
            # git ends by showing the culprit, and fails at that if the clone lacks a large file.
            verdict = "bad" if self.has("BISECT_HEAD", marker) else "good"
            said = self.try_git("bisect", verdict).stdout
            if not said:
                raise RuntimeError(f"git bisect gave up on {good}..{bad}")
            steps += 1
        culprit = self.git("rev-parse", "refs/bisect/bad").strip()
        self.git("bisect", "reset")
        return culprit, steps

    def by_trisect(self, good: str, bad: str, test: str) -> Any:
        command = [self.trisect, "bisect", "--repo", str(self.clone), "--json"]
        command += ["--good", good, "--bad", bad, "--test", test]
        return json.loads(subprocess.run(command, capture_output=True, env=self.environment).stdout)

    def compare(self, title: str, trials: list[tuple[str, str, Marker | Ancestry]]) -> bool:
        same = no_longer = git_total = own_total = 0
        for good, bad, marker in trials:
            culprit, git_steps = self.by_git(good, bad, marker)
            test = "! " + shlex.join(marker.find_in_checkout())
            report = self.by_trisect(good, bad, test)
            # git takes the two ends on trust.
            steps = len(report["steps"]) - 2
            same += report["after"] == culprit
            no_longer += steps <= git_steps
            git_total += git_steps
            own_total += steps
            if report["after"] != culprit or steps > git_steps:
                print(f"  {good}..{bad}, {test}: {culprit} in {git_steps}, but", end=" ")
                print(f"{report['after']} in {steps}")
        print(
            f"{title}: of {len(trials)}, the same culprit in {same}, in no more steps in", end=" "
        )
        print(f"{no_longer}; {own_total} steps to git's {git_total}")
        return same == no_longer == len(trials)

    def commits(self, good: str, bad: str) -> list[str]:
        return self.git("rev-list", f"{good}..{bad}").split()

    def random_ranges(self, count: int, seed: int) -> bool:
        generator = random.Random(seed)
        history = self.git("rev-list", "HEAD").split()
        trials: list[tuple[str, str, Marker | Ancestry]] = []
        while len(trials) < count:
            bad, good = (history[i] for i in sorted(generator.sample(range(len(history)), 2)))
            if self.try_git("merge-base", "--is-ancestor", good, bad).returncode != 0:
                continue
            if marker := self.marker_of(generator.choice(self.commits(good, bad)), good, bad):
                trials.append((good, bad, marker))
        return self.compare("random ranges", trials)

    def one_range(self, good: str, bad: str) -> bool:
        commits = self.commits(good, bad)
        markers = [self.marker_of(commit, good, bad) or Ancestry(commit) for commit in commits]
        lines = sum(isinstance(marker, Marker) for marker in markers)
        return self.compare(f"each commit ({lines} by a line)", [(good, bad, m) for m in markers])

    def pin_at(self, revision: str) -> str | None:
        for path in PIN_FILES:
            if text := self.try_git("show", f"{revision}:{path}").stdout:
                return str(json.loads(text)["llvm_hash"]) if path.endswith("json") else text.strip()
        # Before those files, the build script had it.
        script = self.try_git("show", f"{revision}:python/setup.py").stdout
        return script.partition(' rev = "')[2].partition('"')[0] or None

    def pins(self) -> bool:
        commits = self.git("rev-list", "--full-history", "HEAD", "--", *PIN_FILES).split()
        right = moves = 0
        for commit in commits:
            before, after = self.pin_at(commit + "^"), self.pin_at(commit)
            # One commit only cuts the hash short.
            moved = before is not None and after is not None and not before.startswith(after)
            report = self.by_trisect(commit + "^", commit, f"test $TRISECT_REVISION != {commit}")
            expected = {"before": before, "after": after} if moved else None
            right += report["after"] == commit and report["pin"] == expected
            moves += moved
        print(
            f"pins: {len(commits)} commits touch the files, {moves} move it; {right} read rightly"
        )
        return right == len(commits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trisect", help="the binary")
    parser.add_argument("clone", help="a whole clone of Triton, which is only read")
    parser.add_argument("--ranges", type=int, default=50, help="how many random ranges")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", metavar="GOOD..BAD", help="also make each of these the culprit")
    parser.add_argument("--pins", action="store_true", help="also read every change of the pin")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.trisect, arguments.clone, Path(scratch))
        held = [bench.random_ranges(arguments.ranges, arguments.seed)] if arguments.ranges else []
        if arguments.each:
            held.append(bench.one_range(*arguments.each.split("..")))
        if arguments.pins:
            held.append(bench.pins())
    return 0 if all(held) else 1


if __name__ == "__main__":
    raise SystemExit(main())
