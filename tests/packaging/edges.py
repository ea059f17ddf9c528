"""Launches whose values are where processors differ: NaNs, infinities, and casts that overflow."""

import numpy as np
import triton
import triton.language as tl


@triton.jit
def arithmetic(x, out, TYPE: tl.constexpr):
    i = tl.arange(0, 256)
    a, b = tl.load(x + i // 16).to(TYPE), tl.load(x + i % 16).to(TYPE)
    tl.store(out + i, a + b)
    tl.store(out + 256 + i, a - b)
    tl.store(out + 512 + i, a * b)
    tl.store(out + 768 + i, a / b)
    tl.store(out + 1024 + i, tl.fma(a, b, a))
    tl.store(out + 1280 + i, tl.maximum(a, b))
    tl.store(out + 1536 + i, tl.minimum(a, b, tl.PropagateNan.ALL))
    tl.store(out + 1792 + i, tl.cumsum(a * b, 0))


@triton.jit
def functions(x, out):
    i = tl.arange(0, 16)
    a = tl.load(x + i)
    tl.store(out + i, tl.sqrt(a))
    tl.store(out + 16 + i, tl.log(a))
    tl.store(out + 32 + i, tl.exp(a))
    tl.store(out + 48 + i, tl.sin(a))
    tl.store(out + 64 + i, tl.floor(a))


@triton.jit
def cast(x, out):
    i = tl.arange(0, 16)
    tl.store(out + i, tl.load(x + i).to(out.dtype.element_ty))


numbers = [0, -0.0, 1, -1.5, 200, -200, 7e4, 3e9, -3e9, 2e19, 1e-40, np.inf, -np.inf]
nans = np.array([0x7FC00000, 0xFFC12345, 0x7F812345], np.uint32).view(np.float32)
singles = np.concatenate([np.array(numbers, np.float32), nans])
with np.errstate(all="ignore"):
    halves, doubles = singles.astype(np.float16), singles.astype(np.float64)

for x, kind in (halves, tl.float16), (singles, tl.float32), (doubles, tl.float64):
    arithmetic[(1,)](x, np.zeros(2048, x.dtype), kind)
    for result in ("i1", "u1", "i4", "u4", "i8", "u8", "f2", "f4", "f8"):
        cast[(1,)](x, np.zeros(16, result))
arithmetic[(1,)](singles, np.zeros(2048, np.float32), tl.bfloat16)
for x in (singles, doubles):
    functions[(1,)](x, np.zeros(80, x.dtype))

integers = np.array([0, 1, -1, 2**24 + 1, 2**53 + 1, 2**63 - 1, -(2**63), 2**62 + 2**38 + 1] * 2)
for x in (integers, integers.astype(np.uint64), integers.astype(np.int8)):
    for result in ("f2", "f4", "f8"):
        cast[(1,)](x, np.zeros(16, result))
