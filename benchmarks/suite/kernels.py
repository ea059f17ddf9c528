"""The kernels that the mutation tests and the speed benchmark launch."""

import triton
import triton.language as tl


@triton.jit
def pointwise(a: tl.tensor, b: tl.tensor, y: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    at = tl.program_id(0) * block + tl.arange(0, block)
    left = tl.load(a + at, at < n).to(tl.float32)
    right = tl.load(b + at, at < n).to(tl.float32)
    tl.store(y + at, tl.maximum(left * 2.5 + right, 0.0).to(tl.float16), at < n)


@triton.jit
def softmax(x: tl.tensor, y: tl.tensor, n: tl.tensor, block: tl.constexpr) -> None:
    column = tl.arange(0, block)
    at = tl.program_id(0) * n + column
    row = tl.load(x + at, column < n, other=float("-inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(y + at, weights / tl.sum(weights, 0), column < n)


@triton.jit
def matmul(
    a: tl.tensor, b: tl.tensor, y: tl.tensor, n: tl.tensor, side: tl.constexpr, step: tl.constexpr
) -> None:
    rows = tl.program_id(0) * side + tl.arange(0, side)[:, None]
    columns = tl.program_id(1) * side + tl.arange(0, side)[None, :]
    k = tl.arange(0, step)
    left = a + rows * n + k[None, :]
    right = b + k[:, None] * n + columns
    total = tl.zeros((side, side), tl.float32)
    for _ in range(0, n, step):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += step
        right += step * n
    tl.store(y + rows * n + columns, total.to(tl.float16))


@triton.jit
def described_matmul(
    a: tl.tensor, b: tl.tensor, y: tl.tensor, n: tl.tensor, side: tl.constexpr, step: tl.constexpr
) -> None:
    left = tl.make_tensor_descriptor(a, [n, n], [n, 1], [side, step])
    right = tl.make_tensor_descriptor(b, [n, n], [n, 1], [step, side])
    out = tl.make_tensor_descriptor(y, [n, n], [n, 1], [side, side])
    row, column = tl.program_id(0) * side, tl.program_id(1) * side
    total = tl.zeros((side, side), tl.float32)
    for k in range(0, n, step):
        total = tl.dot(left.load([row, k]), right.load([k, column]), total)
    out.store([row, column], total.to(tl.float16))


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    y: tl.tensor,
    n: tl.tensor,
    width: tl.constexpr,
    block: tl.constexpr,
) -> None:
    head = tl.program_id(1) * n * width
    tile = tl.arange(0, block)[:, None] * width + tl.arange(0, width)[None, :]
    mine = head + tl.program_id(0) * block * width + tile
    queries = tl.load(q + mine)
    peak = tl.full((block,), float("-inf"), tl.float32)
    mass = tl.zeros((block,), tl.float32)
    total = tl.zeros((block, width), tl.float32)
    for start in range(0, n, block):
        theirs = head + start * width + tile
        scores = tl.dot(queries, tl.trans(tl.load(k + theirs))) * 0.125
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp(scores - higher[:, None])
        fade = tl.exp(peak - higher)
        mass = mass * fade + tl.sum(weights, 1)
        total = tl.dot(weights.to(tl.float16), tl.load(v + theirs), total * fade[:, None])
        peak = higher
    tl.store(y + mine, (total / mass[:, None]).to(tl.float16))


@triton.jit
def attention_backward(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    gradient: tl.tensor,
    log_mass: tl.tensor,
    delta: tl.tensor,
    y: tl.tensor,
    n: tl.tensor,
    width: tl.constexpr,
    block: tl.constexpr,
) -> None:
    """For each head, `y` gets the gradient of the keys, and then that of the values."""
    head = tl.program_id(1) * n
    rows = tl.arange(0, block)
    tile = rows[:, None] * width + tl.arange(0, width)[None, :]
    mine = (head + tl.program_id(0) * block) * width + tile
    keys, values = tl.load(k + mine), tl.load(v + mine)
    for_keys = tl.zeros((block, width), tl.float32)
    for_values = tl.zeros((block, width), tl.float32)
    for start in range(0, n, block):
        queries = tl.load(q + (head + start) * width + tile)
        incoming = tl.load(gradient + (head + start) * width + tile)
        scores = tl.dot(keys, tl.trans(queries)) * 0.125
        weights = tl.exp(scores - tl.load(log_mass + head + start + rows)[None, :])
        for_values = tl.dot(weights.to(tl.float16), incoming, for_values)
        pull = tl.dot(values, tl.trans(incoming)) - tl.load(delta + head + start + rows)[None, :]
        for_keys = tl.dot((weights * pull).to(tl.float16), queries, for_keys)
    tl.store(y + head * width + mine, (for_keys * 0.125).to(tl.float16))
    tl.store(y + (head + n) * width + mine, for_values.to(tl.float16))


@triton.jit
def linear_attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    gate: tl.tensor,
    y: tl.tensor,
    n: tl.tensor,
    width: tl.constexpr,
    chunk: tl.constexpr,
) -> None:
    """Attention within each chunk, and a state that fades by the gates for all that came before."""
    head = tl.program_id(0) * n
    rows = tl.arange(0, chunk)
    tile = rows[:, None] * width + tl.arange(0, width)[None, :]
    state = tl.zeros((width, width), tl.float32)
    for start in range(0, n, chunk):
        at = (head + start) * width + tile
        queries, keys, values = tl.load(q + at), tl.load(k + at), tl.load(v + at)
        gates = tl.load(gate + head + start + rows)
        fade, whole = tl.cumsum(gates, 0), tl.sum(gates, 0)
        scores = tl.dot(queries, tl.trans(keys)) * tl.exp(fade[:, None] - fade[None, :])
        scores = tl.where(rows[:, None] >= rows[None, :], scores, 0.0)
        past = tl.dot(queries, state.to(tl.float16)) * tl.exp(fade)[:, None]
        tl.store(y + at, (tl.dot(scores.to(tl.float16), values, past) * 0.125).to(tl.float16))
        faded = (values * tl.exp(whole - fade)[:, None]).to(tl.float16)
        state = tl.dot(tl.trans(keys), faded, state * tl.exp(whole))


@triton.jit
def transposed_prefixes(x: tl.tensor, y: tl.tensor, side: tl.constexpr) -> None:
    at = tl.arange(0, side)[:, None] * side + tl.arange(0, side)[None, :]
    tl.store(y + at, tl.trans(tl.cumsum(tl.load(x + at), 0)))


@triton.jit
def standardise(x: tl.tensor, y: tl.tensor, rows: tl.constexpr, columns: tl.constexpr) -> None:
    at = tl.arange(0, rows)[:, None] * columns + tl.arange(0, columns)[None, :]
    values = tl.load(x + at)
    centred = values - tl.sum(values, 0)[None, :] / rows
    tl.store(y + at, centred * tl.rsqrt(tl.sum(centred * centred, 0) / rows)[None, :])
