# `tritongpu-accelerate-matmul` fails with `'ttng.tc_gen5_mma' op RHS CTASplit along K should be 1, but got 2`
# Seen with Triton 3.9.0, sm_100.
import torch
import triton
import triton.language as tl


@triton.jit
def kernel(output):
    value = tl.full([], 1, tl.uint8).to(tl.float8e5, bitcast=True)
    product = tl.dot_scaled(tl.full([128, 128], value, tl.float8e5), tl.full([128, 4], 1, tl.int8), 'e5m2', tl.full([128, 8], value, tl.float8e4nv), tl.full([8, 4], 1, tl.int8), 'e4m3')
    tl.store(output + tl.arange(0, 1024), product.reshape([1024]))


output = torch.zeros(1024, dtype=torch.float32, device="cuda")
kernel[(1,)](output, num_ctas=2)
