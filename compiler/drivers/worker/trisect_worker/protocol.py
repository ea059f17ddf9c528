"""What Triton.cpp asks for, and what a compile reports as it goes."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

STAGES = ("source", "ttir", "ttgir", "llir", "amdgcn", "ptx")


class BadInputError(Exception):
    """The case is at fault, not the compiler."""


class UnsupportedError(Exception):
    """The message names what this release can't be made to do."""


class NamedPasses(NamedTuple):
    # "only", or how the pipeline goes on from the first: "before", "after" or "from".
    kind: str
    passes: list[str]


class Target(NamedTuple):
    """As Triton's GPUTarget takes it."""

    backend: str
    # NVIDIA's compute capability, or AMD's name.
    arch: int | str
    warp_size: int


@dataclass
class Argument:
    name: str
    type: str
    divisibility: int
    value: Any
    items: list[Argument]
    # Whether it points into less than 2 GiB, as AMD's launcher tells the compiler.
    is_small: bool = False

    @staticmethod
    def read(fields: dict[str, Any]) -> Argument:
        return Argument(**{**fields, "items": [Argument.read(item) for item in fields["items"]]})


@dataclass
class Request:
    # "python", or the stage that `text` is.
    start: str
    text: str
    until: str
    target: Target
    options: dict[str, Any]
    environment: dict[str, str]
    kernel: str
    arguments: list[Argument]
    seconds: float
    # Report the ptxas that would run next.
    finds_ptxas: bool = False
    # Run MLIR's passes one at a time, and report the IR after each.
    steps: bool = False
    # Have LLVM print the module after each of its passes.
    dumps_llvm: bool = False
    # After this many passes, leave out the `skipped` ones, and LLVM's optimiser.
    finish_after: int | None = None
    skipped: tuple[str, ...] = ()
    # Leave out the passes at these places, and report how triton-opt spells the others, but no IR.
    left_out: list[int] | None = None
    # Only print `text` again, in the "custom" or the "generic" form.
    prints: str = ""
    # Only say whether `text` is nothing but kernels.
    only_vets: bool = False
    # Give `text` to these, and not to the usual passes.
    named: NamedPasses | None = None
    # Only report the name of each usual pass.
    lists_passes: bool = False
    # Report the stack if the compiler crashes.
    unwinds: bool = False
    # Only report what the axis analysis claims of the pointers of marked loads.
    reads_claims: bool = False
    # It may run in a process that has run other such requests.
    may_share: bool = False

    @staticmethod
    def read(line: str) -> Request:
        fields = json.loads(line)
        arguments = [Argument.read(each) for each in fields["arguments"]]
        if "named" in fields:
            fields["named"] = NamedPasses(*fields["named"])
        return Request(**{**fields, "arguments": arguments, "target": Target(*fields["target"])})


class Journal:
    """Facts that outlive the process that notes them, however it ends."""

    path = Path("journal")

    def __init__(self) -> None:
        self.file = self.path.open("w", encoding="ascii")

    def note(self, event: str, **facts: object) -> None:
        print(json.dumps({"event": event, **facts}), file=self.file, flush=True)

    @classmethod
    def read(cls) -> list[dict[str, Any]]:
        whole_lines = cls.path.read_text(encoding="ascii").split("\n")[:-1]
        return [json.loads(line) for line in whole_lines]
