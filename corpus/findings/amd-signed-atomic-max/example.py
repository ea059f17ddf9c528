# `convert-triton-amdgpu-to-llvm` miscompiles a kernel: 0 instead of 25
# Seen with Triton 3.9.0, gfx942.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(in0, in1, sums3):
    x1 = tl.load(in0 + tl.arange(0, 2)[:, None] * 8 + tl.arange(0, 8))
    x2 = tl.sum(x1, 1)
    mask3 = 0 >= 1
    x4 = tl.load(in1 + tl.arange(0, 2), mask=mask3, other=1)
    tl.atomic_max(sums3 + x4, x2)


in0 = torch.zeros(16, dtype=torch.int32, device="cuda")
in0[12] = -44
in0[7] = 25
in1 = torch.zeros(1, dtype=torch.int32, device="cuda")
sums3 = torch.zeros(2, dtype=torch.int32, device="cuda")
kernel[(1,)](in0, in1, sums3, num_warps=1)
got = sums3.tolist()  # It is [0, 0].
assert got == [0, 25], got
