"""Measures whole trisect processes, and prints the tables of docs/figures.md.

It sets them beside launches in Triton's own interpreter, an earlier trisect, ttsem, themselves at
ten times the size, and the machine's limits. Run it on a quiet machine that has GNU time, in a
Python that has PyTorch, Triton and a NumPy that the interpreter works with.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import launches

COMMANDS = {
    "`run --stage ttir`": ["run", "--stage", "ttir"],
    "`run --stage ptx`": ["run", "--stage", "ptx"],
    "`diff`": ["diff"],
}
MATMUL = "fp16 matmul, 1024³"
# Each makes its launch at some multiple of the size.
KERNELS: dict[str, Callable[[int], launches.Launch]] = {
    "fp16 pointwise, 4M elements": lambda scale: launches.pointwise(scale * 4 << 20),
    "softmax, 4096 × 1000": lambda scale: launches.softmax(scale * 4096, 1000),
    MATMUL: lambda scale: launches.matmul(1024, 128, rows=scale * 1024),
    "attention, 4 × 1024 × 64": lambda scale: launches.attention(scale * 4, 1024, 64),
}
# The means are of those above, so that they can be set beside the first release's.
MAIN_KERNELS = list(KERNELS)
KERNELS |= {
    "backward attention, 4 × 1024 × 64": lambda scale: launches.attention_backward(
        scale * 4, 1024, 64
    ),
    "linear attention, 16 × 1024 × 64": lambda scale: launches.linear_attention(
        scale * 16, 1024, 64
    ),
}
STAGES = ["source", "ttir", "ttgir", "llir", "ptx"]
MEAN = "times faster, as a geometric mean of the first four"
LARGE_SCALE = 10
SMALL_CASES = 200
MEGABYTE = 1e6


@dataclass
class Cost:
    seconds: float
    peak_bytes: int
    # The best of some short runs is luckier than the best of as many long ones.
    median_seconds: float = 0


@dataclass
class Measured:
    """One launch, with the cost of each of COMMANDS."""

    buffer_bytes: int
    multiply_adds: int
    costs: list[Cost]

    def memory_cells(self) -> list[str]:
        allowed = 8 * self.buffer_bytes + 200 * MEGABYTE
        sizes = [self.buffer_bytes, max(cost.peak_bytes for cost in self.costs), allowed]
        return [f"{size / MEGABYTE:.0f} MB" for size in sizes]


def time_interpreter(launch: launches.Launch) -> float:
    torch = importlib.import_module("torch")
    os.environ["TRITON_INTERPRET"] = "1"
    kernel = getattr(importlib.import_module("kernels"), launch.kernel)
    tensors = {name: torch.from_numpy(data.copy()) for name, data in launch.buffers.items()}
    start = time.perf_counter()
    kernel[launch.grid](**tensors, **launch.scalars, **launch.constants)
    return time.perf_counter() - start


def cost_of(command: list[str], scratch: Path) -> Cost:
    # A child of this process would count this process's memory as its own.
    peak = scratch / "peak"
    shutil.rmtree(scratch / "out", ignore_errors=True)
    start = time.perf_counter()
    subprocess.run(["time", "-f%M", "-o", peak, *command], check=True, stdout=subprocess.DEVNULL)
    return Cost(time.perf_counter() - start, int(peak.read_text()) * 1024)


def measure(
    trisect: str, launch: launches.Launch, case: Path, scratch: Path, repeats: int
) -> Measured:
    costs = []
    for arguments in COMMANDS.values():
        out = ["--out", str(scratch / "out")] if arguments[0] == "run" else []
        runs = [cost_of([trisect, *arguments, str(case), *out], scratch) for _ in range(repeats)]
        times = [run.seconds for run in runs]
        peak = max(run.peak_bytes for run in runs)
        costs.append(Cost(min(times), peak, statistics.median(times)))
    return Measured(
        sum(data.nbytes for data in launch.buffers.values()), launch.multiply_adds, costs
    )


def print_table(heading: list[str], rows: Iterable[list[str]]) -> None:
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def mean_of(ratios: dict[str, float]) -> float:
    return statistics.geometric_mean(ratios[name] for name in MAIN_KERNELS)


def print_gains(
    trisect: str, earlier: str, cases: dict[str, Path], scratch: Path, repeats: int
) -> None:
    """The two take turns, so that the machine's moods are the same for both."""
    commands = {f"`{each}`": ["run", "--stage", each, f"--out={scratch}/out"] for each in STAGES}
    commands["`diff`"] = ["diff"]

    def seconds_of(command: list[str]) -> float:
        shutil.rmtree(scratch / "out", ignore_errors=True)
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    def gain(arguments: list[str]) -> float:
        turns = [
            [seconds_of([binary, *arguments]) for binary in (earlier, trisect)]
            for _ in range(repeats)
        ]
        before, after = map(min, zip(*turns))
        return float(before / after)

    gains = [
        {name: gain([*arguments, str(case)]) for name, case in cases.items()}
        for arguments in commands.values()
    ]
    rows = [[name, *(f"{each[name]:.2f}" for each in gains)] for name in cases]
    rows.append([MEAN, *(f"{mean_of(each):.2f}" for each in gains)])
    print_table(["times faster than the earlier trisect", *commands], rows)


def print_ttsem(python: str, cases: dict[str, Path], usual: dict[str, Measured]) -> None:
    rows, ratios = [], {}
    for name, case in cases.items():
        command = [python, str(Path(__file__).with_name("ttsem_time.py")), str(case)]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        seconds, *verdicts = output.splitlines()[-1].split()
        ratios[name] = float(seconds) / usual[name].costs[-1].seconds
        rows.append([name, f"{float(seconds):.1f} s", ", ".join(verdicts), f"{ratios[name]:.0f}"])
    rows.append([MEAN, "", "", f"{mean_of(ratios):.0f}"])
    print_table(["kernel", "ttsem", "its verdicts", "times as long as `diff`"], rows)


def print_speeds(baselines: dict[str, float], usual: dict[str, Measured]) -> None:
    rows = [
        [name, f"{baselines[name]:.2f} s", *(f"{cost.seconds:.3f} s" for cost in each.costs)]
        for name, each in usual.items()
    ]
    means = [
        mean_of({name: baselines[name] / each.costs[i].seconds for name, each in usual.items()})
        for i in range(len(COMMANDS))
    ]
    rows.append([MEAN, "", *(f"{mean:.1f}" for mean in means)])
    print_table(["kernel", "interpreter", *COMMANDS], rows)


def print_scaling(usual: dict[str, Measured], large: dict[str, Measured]) -> None:
    print_table(
        ["kernel", "buffers", "peak", "allowed", "ten times: buffers", "peak", "allowed"],
        ([name, *usual[name].memory_cells(), *large[name].memory_cells()] for name in usual),
    )

    def growth(before: Cost, after: Cost) -> str:
        time_growth = after.median_seconds / before.median_seconds
        return f"{time_growth:.1f}, {after.peak_bytes / before.peak_bytes:.1f}"

    print_table(
        ["growth of time, memory", *COMMANDS],
        ([name, *map(growth, usual[name].costs, large[name].costs)] for name in usual),
    )


def print_limits(machine_benchmark: Path, usual: dict[str, Measured]) -> None:
    report = subprocess.run(
        [machine_benchmark, "--benchmark_format=json"], check=True, capture_output=True
    )
    fused, copied = (each["items_per_second"] for each in json.loads(report.stdout)["benchmarks"])
    print(f"The cores do {fused / 1e9:.0f} billion fp32 multiply-adds a second, ", end="")
    print(f"and move {copied / 1e9:.0f} GB.\n")
    rows = []
    for name, each in usual.items():
        limit, cause = max(
            (each.buffer_bytes / copied, "memory"), (each.multiply_adds / fused, "multiply-adds")
        )
        distances = (f"{cost.seconds / limit:.0f}" for cost in each.costs)
        rows.append([name, f"{limit * 1000:.1f} ms, by {cause}", *distances])
    print_table(["times the limit", "limit", *COMMANDS], rows)


def print_small_median(trisect: str, folder: Path) -> None:
    cases = sorted(file.parent for file in folder.rglob("case.json"))
    random.Random(1).shuffle(cases)
    times: list[float] = []
    while cases and len(times) < SMALL_CASES:
        start = time.perf_counter()
        if subprocess.run([trisect, "diff", cases.pop()], capture_output=True).returncode == 0:
            times.append(time.perf_counter() - start)
    if not times:
        raise SystemExit(f"no case under {folder} agrees")
    median = statistics.median(times) * 1000
    print(f"`diff` takes a median of {median:.0f} ms on {len(times)} small cases that agree.")


def print_blackwell(hopper: Measured, blackwell: Measured) -> None:
    print(f"\n| {MATMUL} | " + " | ".join(COMMANDS) + " |")
    print("| --- " * (len(COMMANDS) + 1) + "|")
    for target, measured in (("sm_90", hopper), ("sm_100", blackwell)):
        print(f"| {target} | " + " | ".join(f"{c.seconds:.3f} s" for c in measured.costs) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trisect", help="with machine_benchmark beside it")
    parser.add_argument("--triton", default="3.6.0")
    parser.add_argument("--repeats", type=int, default=5, help="of each command")
    parser.add_argument("--earlier", help="another build of trisect, to set this one beside")
    parser.add_argument("--ttsem", metavar="PYTHON", help="a Python that has ttsem[triton]")
    parser.add_argument("--small", type=Path, help="a folder of small cases to take a median of")
    parser.add_argument("--keep", type=Path, help="a folder to leave the cases in, or find them in")
    options = parser.parse_args()
    machine_benchmark = Path(options.trisect).with_name("machine_benchmark")
    for program in (options.trisect, machine_benchmark, "time"):
        if not shutil.which(program):
            parser.error(f"{program} is not there to run")

    baselines, usual, large = {}, {}, {}
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        cases = {}
        for name, make in KERNELS.items():
            launch = make(1)
            case = cases[name] = (options.keep or scratch) / launch.kernel
            if not case.exists():
                launch.compile(options.trisect, options.triton, "sm_90", case)
            usual[name] = measure(options.trisect, launch, case, scratch, options.repeats)
        for name, make in KERNELS.items():
            baselines[name] = time_interpreter(make(1))
        print_speeds(baselines, usual)
        if options.earlier:
            print_gains(options.trisect, options.earlier, cases, scratch, options.repeats)
        if options.ttsem:
            del os.environ["TRITON_INTERPRET"]
            print_ttsem(options.ttsem, cases, usual)

        launch = KERNELS[MATMUL](1)
        case = (options.keep or scratch) / f"{launch.kernel}-sm_100"
        if not case.exists():
            launch.compile(options.trisect, options.triton, "sm_100", case)
        blackwell = measure(options.trisect, launch, case, scratch, options.repeats)
        print_blackwell(usual[MATMUL], blackwell)

        for name, make in KERNELS.items():
            launch = make(LARGE_SCALE)
            launch.save_with_stages_of(cases[name], scratch / "large")
            case = scratch / "large"
            large[name] = measure(options.trisect, launch, case, scratch, options.repeats)
            shutil.rmtree(case)
    print_scaling(usual, large)
    print_limits(machine_benchmark, usual)
    if options.small:
        print_small_median(options.trisect, options.small)


if __name__ == "__main__":
    main()
