"""Reads what Triton's axis analysis claims, from the debug output of the pass that coalesces."""

from __future__ import annotations

import os
import re
from typing import Any

from .releases import ir, libtriton

_PRINTED = re.compile(
    r"Considering op: .*trisect\.probe = (\d+).*\n.*axis info of pointer: "
    r"contiguity = \[(.*?)\], divisibility = \[(.*?)\], constancy = \[(.*?)\]"
)


def print_claims(module: Any) -> None:
    os.environ["TRITON_LLVM_DEBUG_ONLY"] = "tritongpu-coalesce"
    manager = ir.pass_manager(module.context)
    libtriton.passes.ttgpuir.add_coalesce(manager)
    # Newer releases also take a name for the run.
    tag = ("coalesce",) if "arg1" in manager.run.__doc__ else ()
    manager.run(module, *tag)


def read_claims(log: bytes) -> dict[str, list[list[int]]]:
    """For each probe: the contiguity, divisibility and constancy along each dim."""
    return {
        probe: [[int(number) for number in each.split(",")] for each in lists]
        for probe, *lists in _PRINTED.findall(log.decode(errors="replace"))
    }
