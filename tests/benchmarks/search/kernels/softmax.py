"""The softmax of each row, in two passes over chunks of it."""

import triton
import triton.language as tl


@triton.jit
def softmax(
    X: tl.tensor, Y: tl.tensor, WIDTH: tl.constexpr, ROWS: tl.constexpr, CHUNK: tl.constexpr, STAGES: tl.constexpr
) -> None:
    starts = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None] * WIDTH
    columns = tl.arange(0, CHUNK)[None, :]
    highest = tl.full((ROWS,), -1e30, tl.float32)
    sums = tl.zeros((ROWS,), tl.float32)
    for start in tl.range(0, WIDTH, CHUNK, num_stages=STAGES):
        x = tl.load(X + starts + start + columns, start + columns < WIDTH, -1e30)
        higher = tl.maximum(highest, tl.max(x, 1))
        sums = sums * tl.exp(highest - higher) + tl.sum(tl.exp(x - higher[:, None]), 1)
        highest = higher
    for start in tl.range(0, WIDTH, CHUNK, num_stages=STAGES):
        inside = start + columns < WIDTH
        x = tl.load(X + starts + start + columns, inside)
        tl.store(Y + starts + start + columns, tl.exp(x - highest[:, None]) / sums[:, None], inside)
