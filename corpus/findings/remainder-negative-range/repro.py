# Triton 3.9.0, sm_90: diverges at llir (value), in convert-triton-gpu-to-llvm
# output: 2 of 64 elements; output[17] is 49, expected 9
#
# The script needs a GPU. It exits with 1 if it sees the bug, with 0 if it doesn't,
# and with 125 if it can't tell.
from __future__ import annotations

import ctypes
import inspect
import json
import os
import re
import sys
import tempfile
import threading
from math import inf, nan
from pathlib import Path
from typing import Any, NoReturn


def end(status: int, why: str) -> NoReturn:
    print(why, file=sys.stderr, flush=True)
    sys.stdout.flush()
    os._exit(status)


# An error of the script's own, such as a missing package, is not the bug.
sys.excepthook = lambda kind, error, _: end(125, f"Can't tell: {kind.__name__}: {error}")


import numpy as np  # noqa: E402

TEXT = '''\
#blocked = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [2, 16], warpsPerCTA = [1, 1], order = [1, 0]}>
#blocked1 = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
#blocked2 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 1], order = [1, 0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32, "ttng.two-ctas" = false} {
  tt.func public @kernel(%output: !tt.ptr<f32>, %in0: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {noinline = false} {
    %cst = arith.constant dense<40> : tensor<2x32xi32, #blocked>
    %c48_i32 = arith.constant 48 : i32
    %cst_0 = arith.constant dense<-256> : tensor<2x32xi32, #blocked>
    %0 = tt.make_range {end = 64 : i32, start = 0 : i32} : tensor<64xi32, #blocked1>
    %1 = tt.reshape %0 : tensor<64xi32, #blocked1> -> tensor<2x32xi32, #blocked2>
    %2 = ttg.convert_layout %1 : tensor<2x32xi32, #blocked2> -> tensor<2x32xi32, #blocked>
    %3 = arith.addi %cst_0, %2 : tensor<2x32xi32, #blocked>
    %4 = arith.remsi %3, %cst : tensor<2x32xi32, #blocked>
    %5 = tt.addptr %in0, %c48_i32 : !tt.ptr<f32>, i32
    %6 = tt.splat %5 : !tt.ptr<f32> -> tensor<2x32x!tt.ptr<f32>, #blocked>
    %7 = tt.addptr %6, %4 : tensor<2x32x!tt.ptr<f32>, #blocked>, tensor<2x32xi32, #blocked>
    %8 = tt.load %7 : tensor<2x32x!tt.ptr<f32>, #blocked>
    %9 = ttg.convert_layout %8 : tensor<2x32xf32, #blocked> -> tensor<2x32xf32, #blocked2>
    %10 = tt.reshape %9 : tensor<2x32xf32, #blocked2> -> tensor<64xf32, #blocked1>
    %11 = tt.splat %output : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>, #blocked1>
    %12 = tt.addptr %11, %0 : tensor<64x!tt.ptr<f32>, #blocked1>, tensor<64xi32, #blocked1>
    tt.store %12, %10 : tensor<64x!tt.ptr<f32>, #blocked1>
    tt.return
  }
}
'''
TARGET = ("cuda", 90, 32)
STAGE = "ttgir"
OPTIONS = {"enable_fp_fusion": json.loads("true"), "num_warps": 1}
KERNEL = "kernel"
GRID = (1, 1, 1)
WARPS = 1
BUFFERS = {
    "output": np.zeros(64, "float32"),
    "in0": np.arange(64).astype("float32"),
}
# A pointer is a buffer and an offset in bytes.
ARGUMENTS = [("output", 0), ("in0", 0)]
SMALL_FLOATS = {}
# The least and the greatest that each element may be.
EXPECTED = {
    "output": (np.array([
        32, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 9, 10, 11, 12, 13, 14,
        15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37,
        38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 9, 10, 11, 12, 13, 14, 15,
    ], "float32"),) * 2,
}


def require_gpu() -> None:
    try:
        status = ctypes.CDLL("libcuda.so.1").cuInit(0)
    except OSError:
        status = -1
    if status:
        end(125, "Can't tell: this needs an NVIDIA GPU, and there is none.")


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


def cuda(name: str, *arguments: Any) -> None:
    driver = ctypes.CDLL("libcuda.so.1")
    if status := getattr(driver, name)(*arguments):
        text = ctypes.c_char_p()
        driver.cuGetErrorName(status, ctypes.byref(text))
        # Only these codes are a kernel's fault; the others are the GPU's or the driver's.
        is_fault = status in (700, 702, 710, *range(714, 720), 721)
        end(1 if is_fault else 125, f"{name}: {(text.value or b'failed').decode()}")


def give_up_after(seconds: int, is_the_bug: bool) -> None:
    timer = threading.Timer(seconds, end, (1 if is_the_bug else 125, "The launch hangs."))
    timer.daemon = True
    timer.start()


def launch(ptx: str, cubin: bytes | None, shared: int, scratch: int) -> dict[str, Any]:
    """Returns the buffers after one launch, through the CUDA driver."""
    ref, address, size = ctypes.byref, ctypes.c_uint64, ctypes.c_size_t
    context, module, function = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    major = ctypes.c_int()
    cuda("cuDevicePrimaryCtxRetain", ref(context), 0)
    cuda("cuCtxSetCurrent", context)
    cuda("cuDeviceGetAttribute", ref(major), 75, 0)
    # A cubin runs only on its own generation; the driver assembles PTX for a later one.
    image = cubin if cubin and major.value == TARGET[1] // 10 else ptx.encode()
    cuda("cuModuleLoadData", ref(module), image)
    cuda("cuModuleGetFunction", ref(function), module, KERNEL.encode())
    cuda("cuFuncSetAttribute", function, 8, shared)  # the most dynamic shared memory

    margin = np.full(4096, 0xA5, np.uint8)  # on each side of a buffer, to catch a stray write
    hosts = {name: np.r_[margin, array.view(np.uint8), margin] for name, array in BUFFERS.items()}
    hosts[""] = np.zeros(2 * margin.size + scratch * int(np.prod(GRID)), np.uint8)
    devices = {name: address() for name in hosts}
    for name, host in hosts.items():
        cuda("cuMemAlloc_v2", ref(devices[name]), size(host.size))
        cuda("cuMemcpyHtoD_v2", devices[name], ctypes.c_void_p(host.ctypes.data), size(host.size))

    # Triton appends up to two pointers of its own. The driver reads no more than there are.
    values = [
        np.array(devices[a[0]].value + margin.size + a[1] if isinstance(a, tuple) else a)
        for a in [*ARGUMENTS, ("", 0), ("", 0)]
    ]
    pointers = (ctypes.c_void_p * len(values))(*(value.ctypes.data for value in values))
    cuda("cuLaunchKernel", function, *GRID, WARPS * 32, 1, 1, shared, None, pointers, None)
    cuda("cuCtxSynchronize")

    results = {}
    for name, array in BUFFERS.items():
        host = hosts[name]
        cuda("cuMemcpyDtoH_v2", ctypes.c_void_p(host.ctypes.data), devices[name], size(host.size))
        if (host[: margin.size] != margin).any() or (host[-margin.size :] != margin).any():
            sys.exit(f"BUG: the kernel wrote outside {name}")
        results[name] = host[margin.size : -margin.size].view(array.dtype)
    return results


def numbers(name: str, array: Any) -> Any:
    """NumPy has no bf16 or fp8, so those are held as their bits."""
    if name not in SMALL_FLOATS:
        return array.astype(np.float64) if array.dtype.kind == "f" else array
    fraction_bits, bias, largest = SMALL_FLOATS[name]
    sign, rest = np.divmod(array.astype(np.int64), 1 << (8 * array.itemsize - 1))
    exponent, fraction = np.divmod(rest, 1 << fraction_bits)
    fraction += np.where(exponent > 0, 1 << fraction_bits, 0)
    value = np.ldexp(fraction.astype(np.float64), np.maximum(exponent, 1) - bias - fraction_bits)
    value = np.where(rest <= largest, value, np.where(rest % (1 << fraction_bits), nan, inf))
    return np.where(sign, -value, value)


def ordered(array: Any) -> Any:
    """Integers in the order of the numbers, with -0 below +0."""
    if array.dtype.kind != "f":
        return array
    bits = array.view(np.int64)
    return bits ^ (bits >> 63 & 2**63 - 1)


def check(results: dict[str, Any]) -> None:
    wrong = 0
    for name, ends in EXPECTED.items():
        got, low, high = (numbers(name, array) for array in (results[name], *ends))
        is_right = (ordered(low) <= ordered(got)) & (ordered(got) <= ordered(high))
        is_right |= np.isnan(got) & np.isnan(low) | (low == -inf) & (high == inf)
        places = np.flatnonzero(~is_right)
        wrong += len(places)
        for i in places[:8]:
            expected = f"{low[i]} to {high[i]}" if low[i] < high[i] else low[i]
            print(f"{name}[{i}] is {got[i]}, expected {expected}")
    if wrong:
        sys.exit(f"BUG: {wrong} wrong element{'s' * (wrong > 1)}")


require_gpu()
made, metadata = compile_with_triton()
ptx, cubin = made["ptx"], made["cubin"]
give_up_after(60, is_the_bug=False)
for _ in range(20):  # in case it fails only sometimes
    check(launch(ptx, cubin, metadata.get("shared", 0), metadata.get("global_scratch_size", 0)))
print("Every output is as expected.")
