# `tritonamdgpu-pipeline` miscompiles a kernel: an element is written that should not be
# Seen with Triton 3.9.0, gfx942.
import torch
import triton
import triton.language as tl


@triton.jit(do_not_specialize=['n0'])
def kernel(n0, n1, out8, in10, out13):
    acc = 1
    for k in tl.range(n0, 1, num_stages=3):
        if 1 < n1:
            pass
        else:
            tl.store(out8, acc)
        x = tl.load(in10)
        value = tl.minimum(acc, x)
        acc = value
    tl.store(out13, acc)


out8 = torch.zeros(1, dtype=torch.int32, device="cuda")
in10 = torch.zeros(1, dtype=torch.int32, device="cuda")
out13 = torch.zeros(1, dtype=torch.int32, device="cuda")
kernel[(1,)](1, 0, out8, in10, out13, num_warps=1)
got = out8.tolist()  # It is [1].
assert got == [0], got
