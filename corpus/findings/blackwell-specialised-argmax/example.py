# `tritongpu-automatic-warp-specialization` fails the assertion `reduceOp.getResults().size() == 1`
# Seen with Triton 3.9.0, sm_100.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(in3, out6):
    for k3 in tl.range(0, 2, 1, warp_specialize=True):
        x4 = tl.load(in3 + tl.arange(0, 2)[:, None])
        x5 = tl.argmin(x4, 1)
        tl.store(out6 + tl.arange(0, 2), x5)


in3 = torch.zeros(2, dtype=torch.float64, device="cuda")
out6 = torch.zeros(2, dtype=torch.int32, device="cuda")
kernel[(1,)](in3, out6, num_warps=1)
