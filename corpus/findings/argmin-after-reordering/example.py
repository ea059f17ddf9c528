# `tritongpu-remove-layout-conversions` miscompiles a kernel: 1 instead of 2
# Seen with Triton 3.9.0, sm_90.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(in1, out4):
    i1 = tl.arange(0, 256)
    x2 = tl.load(in1 + i1)
    x6 = tl.reshape(tl.join(x2, x2), (512,))
    x7 = tl.argmin(x6, 0, keep_dims=True)
    x8 = tl.xor_sum(x7, 0)
    tl.store(out4, x8)


in1 = torch.zeros(256, dtype=torch.int64, device="cuda")
in1[0] = 1
in1 = in1.view(torch.uint64)
out4 = torch.zeros(1, dtype=torch.int32, device="cuda")
kernel[(1,)](in1, out4, num_warps=1)
got = out4.tolist()  # It is [1].
assert got == [2], got
