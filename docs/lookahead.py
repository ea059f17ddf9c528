"""Keeps each row's scores up to its limit. Triton 3.6.0 keeps a few too many: see triage.md."""

import numpy as np
import triton
import triton.language as tl


@triton.jit
def keep_visible(scores: tl.tensor, out: tl.tensor, lookahead: tl.tensor) -> None:
    row = tl.arange(0, 32)
    column = tl.arange(0, 64)
    limit = tl.where(row % 4 == 3, row, row + lookahead)
    at = row[:, None] * 64 + column[None, :]
    tl.store(out + at, tl.load(scores + at), column[None, :] < limit[:, None])


scores = np.arange(1, 32 * 64 + 1, dtype=np.float32).reshape(32, 64)
out = np.zeros_like(scores)
keep_visible[(1,)](scores, out, 16)

row, column = np.indices(scores.shape)
expected = np.where(column < np.where(row % 4 == 3, row, row + 16), scores, 0)
print((out != expected).sum(), "elements are wrong")
