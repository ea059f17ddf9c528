# Triton 3.9.0, sm_100: crash at ttgir, in tritongpu-accelerate-matmul
# 'ttng.tc_gen5_mma' op RHS CTASplit along K should be 1, but got 2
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
  tt.func public @kernel(%output: !tt.ptr<f32>) attributes {noinline = false} {
    %cst = arith.constant dense<1.000000e+00> : tensor<128x128xf8E5M2>
    %cst_0 = arith.constant dense<1> : tensor<128x4xi8>
    %cst_1 = arith.constant dense<1.000000e+00> : tensor<128x8xf8E4M3FN>
    %cst_2 = arith.constant dense<1> : tensor<8x4xi8>
    %cst_3 = arith.constant dense<1.000000e+00> : tensor<128x8xf32>
    %0 = tt.dot_scaled %cst scale %cst_0, %cst_1 scale %cst_2, %cst_3 lhs = e5m2 rhs = e4m3 {fastMath = false} : tensor<128x128xf8E5M2>, tensor<128x4xi8> * tensor<128x8xf8E4M3FN>, tensor<8x4xi8> -> tensor<128x8xf32>
    %1 = tt.reshape %0 : tensor<128x8xf32> -> tensor<1024xf32>
    %2 = tt.make_range {end = 1024 : i32, start = 0 : i32} : tensor<1024xi32>
    %3 = tt.splat %output : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
    %4 = tt.addptr %3, %2 : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
    tt.store %4, %1 : tensor<1024x!tt.ptr<f32>>
    tt.return
  }
}
'''
TARGET = ("cuda", 100, 32)
STAGE = "ttir"
OPTIONS = {"enable_fp_fusion": json.loads("true"), "num_ctas": 2, "num_warps": 4}
CRASH = "but got"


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
