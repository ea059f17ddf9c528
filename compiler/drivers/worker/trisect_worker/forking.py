"""Runs each job in a copy of the warm process, so that a crash ends only the copy."""

from __future__ import annotations

import contextlib
import functools
import gc
import os
import pickle
import signal
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, Callable, ClassVar
from unittest import mock

from . import unwinding
from .axes import read_claims
from .job import run_job
from .protocol import Journal, Request, Target
from .releases import this_release
from .report import make_report
from .trouble import LACKS, STATUS_BASE, errno_of_trouble

_LOG = Path("log")
# Triton never frees some of what it allocates.
_MOST_SHARED_JOBS = 100


@functools.lru_cache(maxsize=None)
def _warm_up(target: Target) -> None:
    # The job will meet the same error, and report it.
    with contextlib.suppress(Exception):
        this_release(target).warm_up(target)
    # Collections in a job then leave the parent's pages shared.
    gc.freeze()


def _run_in(folder: str, request: Request) -> None:
    os.chdir(folder)
    tempfile.tempdir = folder
    log = os.open(_LOG, os.O_WRONLY | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.close(log)
    # MLIR's crash handler would swallow these. A fault that is blocked ends the process.
    faults = {signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL}
    if request.unwinds:
        unwinding.be_traced()
    else:
        signal.pthread_sigmask(signal.SIG_BLOCK, faults)
    signal.setitimer(signal.ITIMER_REAL, request.seconds)
    run_job(request, Journal())
    signal.setitimer(signal.ITIMER_REAL, 0)


def _fork(work: Callable[[], None]) -> int:
    if child := os.fork():
        return child
    try:
        work()
        os._exit(0)
    except BaseException as error:
        # With no room or memory, the status may be all that can still be said.
        if number := errno_of_trouble(error):
            os._exit(STATUS_BASE + number)
        traceback.print_exc()
    finally:
        os._exit(1)


class _SharedCopy:
    """A copy that takes job after job. To make one and fault its pages in costs a tenth of one."""

    # One for each target: Triton 3.6 keeps the fp8 conversions of the first that it compiles for.
    copies: ClassVar[dict[Target, _SharedCopy]] = {}

    def __init__(self) -> None:
        jobs, self.jobs = os.pipe()
        self.endings, endings = os.pipe()
        self.child = _fork(lambda: self._serve(jobs, endings))
        os.close(jobs)
        os.close(endings)
        self.count = 0

    def _serve(self, jobs: int, endings: int) -> None:
        for copy in (self, *self.copies.values()):
            os.close(copy.jobs)
        with os.fdopen(jobs, "rb") as stream:
            while stream.peek(1):
                with mock.patch.dict(os.environ):
                    _run_in(*pickle.load(stream))
                os.write(endings, b".")

    @classmethod
    def run(cls, folder: str, request: Request) -> int:
        """Returns a status, as if the job had had a process of its own."""
        copy = cls.copies[request.target] = cls.copies.get(request.target) or cls()
        with contextlib.suppress(BrokenPipeError), open(copy.jobs, "wb", closefd=False) as stream:
            pickle.dump((folder, request), stream)
        copy.count += 1
        lives = bool(os.read(copy.endings, 1))
        return 0 if lives and copy.count < _MOST_SHARED_JOBS else cls.end(request.target)

    @classmethod
    def end(cls, target: Target) -> int:
        copy = cls.copies.pop(target, None)
        if not copy:
            return 0
        os.close(copy.jobs)
        os.close(copy.endings)
        return os.waitpid(copy.child, 0)[1]


def answer(request: Request) -> dict[str, Any]:
    _warm_up(request.target)
    with tempfile.TemporaryDirectory(dir=sys.path[0]) as folder:
        os.chdir(folder)
        _LOG.touch()
        Journal.path.touch()
        if request.may_share:
            status = _SharedCopy.run(folder, request)
        else:
            status = unwinding.wait_for(_fork(lambda: _run_in(folder, request)))
        report = make_report(Journal.read(), _LOG.read_bytes(), request.dumps_llvm)
        # A failure may leave the compiler in any state.
        if request.may_share and "done" not in report:
            _SharedCopy.end(request.target)
        if request.reads_claims:
            report["claims"] = read_claims(_LOG.read_bytes())
        report["frames"] = unwinding.frames()
        os.chdir(sys.path[0])
    report["signal"] = os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0
    report["status"] = os.WEXITSTATUS(status)
    if report["status"] - STATUS_BASE in LACKS:
        report.update(errors=os.strerror(report["status"] - STATUS_BASE), status=1)
    return report
