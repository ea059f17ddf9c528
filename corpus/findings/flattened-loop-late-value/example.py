# `tritongpu-fuse-nested-loops` miscompiles a kernel: 0 instead of 1
# Seen with Triton 3.9.0, sm_90.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(value: tl.bfloat16, n1, out4):
    acc = value
    for k in tl.range(1, n1, 1, flatten=True):
        acc2 = acc
        for k2 in range(1, 3, 1):
            acc2 = acc - acc2
        tl.store(out4, acc)
        acc = acc2


out4 = torch.zeros(1, dtype=torch.float32, device="cuda")
kernel[(1,)](1.0, 2, out4, num_warps=1)
got = out4.tolist()  # It is [0.0].
assert got == [1.0], got
