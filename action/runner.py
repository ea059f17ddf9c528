"""How a step talks to GitHub's runner."""

from __future__ import annotations

import os
import secrets
import tempfile
from pathlib import Path


def read_input(name: str) -> str:
    return os.environ.get("INPUT_" + name.upper().replace("-", "_"), "").strip()


def new_folder() -> Path:
    """The runner removes it when the job ends."""
    return Path(tempfile.mkdtemp(prefix="trisect-", dir=os.environ["RUNNER_TEMP"]))


def append(variable: str, text: str) -> None:
    with open(os.environ[variable], "a", encoding="utf-8", errors="replace") as file:
        file.write(text + "\n")


def set_output(name: str, value: object) -> None:
    end = secrets.token_hex(16)
    append("GITHUB_OUTPUT", f"{name}<<{end}\n{value}\n{end}")


def log(text: str) -> None:
    """Prints text in which the runner must not look for commands."""
    end = secrets.token_hex(16)
    print(f"::stop-commands::{end}\n{text}\n::{end}::", flush=True)


def annotate(level: str, message: str) -> None:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=trisect::{escaped}", flush=True)
