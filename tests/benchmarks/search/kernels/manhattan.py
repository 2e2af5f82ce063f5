"""The Manhattan distance between each point of one set and each of another. Both are stored by dimension."""

import triton
import triton.language as tl


@triton.jit
def manhattan(
    A: tl.tensor,
    B: tl.tensor,
    C: tl.tensor,
    N: tl.constexpr,
    DIMENSIONS: tl.constexpr,
    TILE_M: tl.constexpr,
    TILE_N: tl.constexpr,
    UNROLL: tl.constexpr,
    STAGES: tl.constexpr,
) -> None:
    rows = tl.program_id(0) * TILE_M + tl.arange(0, TILE_M)[:, None]
    columns = tl.program_id(1) * TILE_N + tl.arange(0, TILE_N)[None, :]
    sums = tl.zeros((TILE_M, TILE_N), tl.float32)
    for dimension in tl.range(0, DIMENSIONS, num_stages=STAGES, loop_unroll_factor=UNROLL):
        sums += tl.abs(tl.load(A + dimension * N + rows) - tl.load(B + dimension * N + columns))
    tl.store(C + rows * N + columns, sums)
