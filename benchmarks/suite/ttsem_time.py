"""Prints the seconds that ttsem takes to validate the launch of a case that launches.py saved.

ttsem's own command runs the module that each pass is given, which is some sixty runs. This times
only two of them, the tile IR and the last layout IR, and leaves out its compile and its reference.
Run it in a Python that has `ttsem[triton]`.
"""

from __future__ import annotations

import importlib
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = """
def main():
    import json, numpy, pathlib, torch
    folder = pathlib.Path({folder!r})
    case = json.loads((folder / "case.json").read_text())
    values = [
        torch.from_numpy(numpy.load(folder / each["data"])) if "data" in each else each["value"]
        for each in case["args"]
    ]
    globals()[case["kernel"]][tuple(case["grid"])](*values, num_warps=case["options"]["num_warps"])
"""


def main() -> None:
    harness = importlib.import_module("ttsem.harness")
    validate = importlib.import_module("ttsem.validate")
    case = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        program = Path(scratch, "program.py")
        program.write_text((case / "kernel.py").read_text() + PROGRAM.format(folder=str(case)))
        (record,) = harness.capture_launches(program, "cpu", 90)
        modules = validate.split_dump(validate.capture_dump(program, "cpu", 90))
    tiles = [each for each in modules if "llvm.func" not in each[1]]
    plain = [each for each in tiles if "#ttg." not in each[1]]
    start = time.perf_counter()
    report = validate.validate_stages(record, [plain[-1], tiles[-1]])
    print(time.perf_counter() - start, *(each.verdict for each in report.passes))


if __name__ == "__main__":
    main()
