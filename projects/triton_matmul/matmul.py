"""C = A B, for dense matrices of any size that are stored by rows."""

import triton
import triton.language as tl


@triton.jit
def tile_position(rows: tl.tensor, columns: tl.tensor, STRIP: tl.constexpr) -> tuple[tl.tensor, tl.tensor]:
    """Programs go down a strip of STRIP rows of tiles before they move right, so neighbours share slices in L2."""
    number = tl.program_id(0)
    top = number // (STRIP * columns) * STRIP
    height = tl.minimum(rows - top, STRIP)
    within = number - top * columns
    return top + within % height, within // height


@triton.heuristics({"WHOLE_STEPS": lambda given: given["K"] % given["TILE_K"] == 0})
@triton.jit
def matmul(
    A: tl.tensor,
    B: tl.tensor,
    C: tl.tensor,
    M: tl.tensor,
    N: tl.tensor,
    K: tl.tensor,
    TILE_M: tl.constexpr,
    TILE_N: tl.constexpr,
    TILE_K: tl.constexpr,
    STRIP: tl.constexpr,
    WHOLE_STEPS: tl.constexpr,
) -> None:
    row, column = tile_position(tl.cdiv(M, TILE_M), tl.cdiv(N, TILE_N), STRIP)
    rows = row * TILE_M + tl.arange(0, TILE_M)[:, None]
    columns = column * TILE_N + tl.arange(0, TILE_N)[None, :]
    depths = tl.arange(0, TILE_K)
    left = A + rows * K + depths[None, :]
    right = B + depths[:, None] * N + columns
    sums = tl.zeros((TILE_M, TILE_N), tl.float32)
    for start in range(0, K, TILE_K):
        in_a = rows < M
        in_b = columns < N
        if not WHOLE_STEPS:
            in_a &= start + depths[None, :] < K
            in_b &= start + depths[:, None] < K
        sums = tl.dot(tl.load(left, in_a, 0.0), tl.load(right, in_b, 0.0), sums)
        left += TILE_K
        right += TILE_K * N
    tl.store(C + rows * N + columns, sums, (rows < M) & (columns < N))
