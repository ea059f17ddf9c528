# `convert-triton-gpu-to-llvm` miscompiles `arith.remsi`: 7 instead of 5
# Seen with Triton 3.9.0, sm_90.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(in0, out6):
    i2 = -2
    i3 = (i2 + tl.arange(0, 64)) % 2
    x4 = tl.load(in0 + 6 + i3)
    tl.store(out6 + tl.arange(0, 64), x4)


in0 = torch.arange(8, dtype=torch.float16, device="cuda")
out6 = torch.zeros(64, dtype=torch.float16, device="cuda")
kernel[(1,)](in0, out6, num_warps=1)
got = out6[:8].tolist()  # It is [6.0, 7.0, 6.0, 7.0, 6.0, 7.0, 6.0, 7.0].
assert got == [6.0, 5.0, 6.0, 7.0, 6.0, 7.0, 6.0, 7.0], got
