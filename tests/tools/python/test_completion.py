"""Presses Tab in real shells."""

import os
import re
import shutil
from pathlib import Path

import pexpect
import pytest
from conftest import ends

# How each shell starts, and a key of its own that prints the line and clears it.
SHELLS = {
    "bash": (
        ["--norc", "--noprofile"],
        """bind -x '"\\C-t": printf "\\n<<%s>>\\n" "$READLINE_LINE"; READLINE_LINE='""",
        "source <(trisect completion bash)",
    ),
    "zsh": (
        ["-f"],
        """show() { printf "\\n<<%s>>\\n" "$BUFFER"; BUFFER=; }; zle -N show;"""
        " bindkey -e '^T' show",
        "autoload -U compinit; compinit -uD; source <(trisect completion zsh)",
    ),
    "fish": (
        ["--no-config", "--private"],
        """bind \\ct 'printf "\\n<<%s>>\\n" (commandline); commandline ""'""",
        "trisect completion fish | source",
    ),
}

COMPLETIONS = {
    "trisect bis": "trisect bisect",
    "trisect --ver": "trisect --version",
    "trisect diff --ju": "trisect diff --junit",
    "trisect diff --json my-c": "trisect diff --json my-cases/",
    "trisect diff --html my-p": "trisect diff --html my-page.html",
    "trisect diff --html=my-p": "trisect diff --html=my-page.html",
    "trisect diff ~/my-p": "trisect diff ~/my-page.html",
    "trisect diff two": "trisect diff two\\ words.ttir",
    "trisect diff two\\ w": "trisect diff two\\ words.ttir",
    "trisect diff --out my-": "trisect diff --out my-cases/",
    "trisect diff --llc my-own-l": "trisect diff --llc my-own-llc",
    "trisect diff --triton 3.": "trisect diff --triton 3.4.0",
    "trisect bisect --triton 3.1.0,3.": "trisect bisect --triton 3.1.0,3.4.0",
    "trisect diff --target gfx95": "trisect diff --target gfx950",
    "trisect diff --target=gfx95": "trisect diff --target=gfx950",
    "trisect diff --grid a:3 --undefined ": "trisect diff --grid a:3 --undefined zero",
    "trisect diff --jobs my-p": "trisect diff --jobs my-p",
    "trisect run --stage g": "trisect run --stage gpu",
    "trisect reduce --stage g": "trisect reduce --stage g",
    "trisect run --chip r": "trisect run --chip rtx-blackwell",
    "trisect fuzz --generator m": "trisect fuzz --generator mutation",
    "trisect capture --device c": "trisect capture --device cpu",
    "trisect capture -- my-own-l": "trisect capture -- my-own-llc",
    "trisect capture -- python my-p": "trisect capture -- python my-page.html",
    "trisect completion z": "trisect completion zsh",
    "trisect ser": "trisect ser",
}


@pytest.fixture
def home(trisect):
    for name in ("my-cases/a", "my-page.html", "two words.ttir", "programs/a"):
        trisect.write(name, "")
    trisect.write(".cache/trisect/triton/3.4.0/installed", "")
    trisect.script(".cache/trisect/triton/3.4.0/bin/python", "")
    trisect.script("programs/my-own-llc", "")
    (trisect.folder / "programs/trisect").symlink_to(Path(trisect.binary).resolve())
    return trisect.folder


class Shell:
    def __init__(self, name, home, loading=None):
        if not shutil.which(name):
            pytest.skip(f"{name} is not installed")
        flags, binding, usual_loading = SHELLS[name]
        path = f"{home}/programs:{os.environ['PATH']}"
        variables = {"HOME": str(home), "PATH": path, "TERM": "vt100", "LANG": "C.UTF-8"}
        self.terminal = pexpect.spawn(
            name, flags, cwd=home, env=variables, encoding="utf-8", dimensions=(50, 400), timeout=60
        )
        self.terminal.sendline(f"{binding}; {loading or usual_loading}; echo ready$PATH")
        self.terminal.expect("ready/")

    def complete(self, typed):
        self.terminal.send(typed + "\t\x14")
        self.terminal.expect("<<(trisect.*?) *>>")
        return self.terminal.match.group(1)


@pytest.mark.parametrize("name", SHELLS)
def test_tab_completes(name, home):
    shell = Shell(name, home)
    assert {typed: shell.complete(typed) for typed in COMPLETIONS} == COMPLETIONS


def test_zsh_loads_the_script_from_its_path(home):
    loading = "trisect completion zsh >programs/_trisect; fpath=(~/programs $fpath)"
    shell = Shell("zsh", home, f"{loading}; autoload -U compinit; compinit -uD")
    assert shell.complete("trisect bis") == "trisect bisect"


def test_it_offers_what_the_help_lists(trisect):
    def offered(*words):
        return {
            line.split()[0] for line in trisect("complete", "--", *words).stdout.splitlines()[1:]
        }

    commands = re.findall(r"^  (\w+)  ", trisect("--help").stdout.partition("Commands:")[2], re.M)
    assert "diff" in commands and offered("") == set(commands)
    for command in commands:
        flags = re.findall(r"^  (?:-h,)?(--[\w-]+)", trisect(command, "--help").stdout, re.M)
        assert offered(command, "--") == set(flags)


def test_another_shell_is_refused(trisect):
    ends(trisect("completion", "csh"), 2, "'csh' is not bash, zsh or fish")
