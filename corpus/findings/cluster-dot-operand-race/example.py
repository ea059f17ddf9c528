# `convert-triton-gpu-to-llvm` causes a race in `ttg.local_alloc`
# Seen with Triton 3.9.0, sm_90.
# The values may come out right by chance. compute-sanitizer may then see the fault.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(in0, out6):
    x3 = tl.load(in0 + 256 + (-2 * 16 + tl.arange(0, 16)) * 8 + tl.arange(0, 8)[:, None])
    mask5 = tl.arange(0, 16)[:, None] < 1
    x1 = tl.dot(x3, mask5.to(tl.float32), input_precision='tf32x3')
    tl.store(out6 + tl.arange(0, 8)[:, None], x1)


in0 = torch.zeros(128, dtype=torch.float32, device="cuda")
out6 = torch.zeros(8, dtype=torch.float32, device="cuda")
kernel[(1,)](in0, out6, num_ctas=2, num_warps=1)
torch.cuda.synchronize()
got = out6.tolist()
assert got == [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], got
