# Triton 3.9.0, sm_100: crash at ttgir, in tritongpu-automatic-warp-specialization
# Assertion `reduceOp.getResults().size() == 1' failed, at PartitionScheduling.cpp:171: auto mlir::triton::gpu::(anonymous namespace)::buildGraph(Operation *)::(anonymous class)::operator()(Node *, Operation *) const
#
# The script needs no GPU. It exits with 1 if it sees the bug, with 0 if it doesn't,
# and with 125 if it can't tell.
from __future__ import annotations

import inspect
import json
import os
import signal
import subprocess
import sys
import tempfile
from math import inf, nan
from pathlib import Path
from typing import Any, NoReturn


def end(status: int, why: str) -> NoReturn:
    print(why, file=sys.stderr, flush=True)
    sys.stdout.flush()
    os._exit(status)


# An error of the script's own, such as a missing package, is not the bug.
sys.excepthook = lambda kind, error, _: end(125, f"Can't tell: {kind.__name__}: {error}")


TEXT = '''\
module {
  tt.func public @kernel(%value: i32, %output: !tt.ptr<f32>, %n1: i32, %in3: !tt.ptr<f32>) attributes {noinline = false} {
    scf.for %arg4 = %value to %n1 step %n1  : i32 {
      %0 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32>
      %1 = tt.splat %in3 : !tt.ptr<f32> -> tensor<2x1x!tt.ptr<f32>>
      %2 = tt.broadcast %1 : tensor<2x1x!tt.ptr<f32>> -> tensor<2x2x!tt.ptr<f32>>
      %3 = tt.load %2 : tensor<2x2x!tt.ptr<f32>>
      %cst = arith.constant dense<0> : tensor<2x2xi32>
      %4:2 = "tt.reduce"(%3, %cst) <{axis = 1 : i32}> ({
      ^bb0(%arg5: f32, %arg6: i32, %arg7: f32, %arg8: i32):
        %7 = arith.addf %arg5, %arg7 : f32
        %8 = arith.addi %arg6, %arg8 : i32
        tt.reduce.return %7, %8 : f32, i32
      }) : (tensor<2x2xf32>, tensor<2x2xi32>) -> (tensor<2xf32>, tensor<2xi32>)
      %5 = tt.splat %output : !tt.ptr<f32> -> tensor<2x!tt.ptr<f32>>
      %6 = tt.addptr %5, %0 : tensor<2x!tt.ptr<f32>>, tensor<2xi32>
      tt.store %6, %4#0 : tensor<2x!tt.ptr<f32>>
    } {tt.num_stages = 4 : i32, tt.warp_specialize}
    tt.return
  }
}
'''
TARGET = ("cuda", 100, 32)
STAGE = "ttir"
OPTIONS = {"enable_fp_fusion": json.loads("true"), "num_warps": 1}
CRASH = "Assertion `reduceOp.getResults().size() == 1' failed"


def compile_with_triton() -> tuple[dict[str, Any], dict[str, Any]]:
    """Runs Triton's own steps from STAGE on; triton.compile takes only some stages."""
    from triton._C.libtriton import ir
    from triton.compiler import compiler

    target = compiler.GPUTarget(*TARGET)
    backend = compiler.make_backend(target)
    options = backend.parse_options(OPTIONS)
    steps: dict[str, Any] = {}
    if "language" in inspect.signature(backend.add_stages).parameters:
        is_gluon = STAGE == "source" and "num-warps" in TEXT
        backend.add_stages(steps, options, compiler.Language["GLUON" if is_gluon else "TRITON"])
    else:
        backend.add_stages(steps, options)

    current: Any = TEXT
    if STAGE not in ("llir", "ptx"):
        context = ir.context()
        ir.load_dialects(context)
        backend.load_dialects(context)
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "kernel.mlir").write_text(TEXT)
            current = ir.parse_mlir_module(os.path.join(folder, "kernel.mlir"), context)
        current.context = context

    made = {STAGE: current}
    metadata = {"target": target, **vars(options)}
    order = ["source", *steps]
    for name in order[order.index(STAGE) + 1 :]:
        current = made[name] = steps[name](current, metadata)
    return made, metadata


def watch_for_crash() -> None:
    """Runs the rest of the script in another process, which the compiler may well abort."""
    if sys.argv[1:] == ["compile"]:
        sys.excepthook = sys.__excepthook__
        # MLIR's crash handler would swallow these.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE})
        return
    try:
        command = [sys.executable, __file__, "compile"]
        ran = subprocess.run(command, capture_output=True, errors="replace", timeout=120)
    except subprocess.TimeoutExpired:
        end(1 if CRASH == "timed out" else 125, "The compiler hangs.")
    if ran.returncode == 0:
        end(0, "It compiled.")
    said = ran.stderr + (signal.Signals(-ran.returncode).name if ran.returncode < 0 else "")
    if CRASH in said:
        end(1, f"{said}\nBUG: the compiler failed")
    end(125, "Can't tell: it failed in another way: " + said.strip().rpartition("\n")[2])


watch_for_crash()
made, metadata = compile_with_triton()
