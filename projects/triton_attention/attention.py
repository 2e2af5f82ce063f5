"""Causal attention in one launch, for sequences that are padded to one length.

Q, K, V and the output are descriptors of (sequence × head × token) rows of WIDTH numbers. A query sees the keys up to
itself, and none past its sequence's length. The softmax is kept up to date as the keys go by, so that no matrix of
scores is ever stored.
"""

import triton
import triton.language as tl

LOG2_E = tl.constexpr(1.4426950408889634)


@triton.jit
def take_in(
    scores: tl.tensor, values: tl.tensor, peak: tl.tensor, total: tl.tensor, blend: tl.tensor
) -> tuple[tl.tensor, tl.tensor, tl.tensor]:
    """Weights are relative to the highest score so far. When that rises, all that has been gathered fades."""
    new_peak = tl.maximum(peak, tl.max(scores, 1))
    fade = tl.exp2(peak - new_peak)
    weights = tl.exp2(scores - new_peak[:, None])
    blend = tl.dot(weights.to(values.dtype), values, blend * fade[:, None])
    return new_peak, total * fade + tl.sum(weights, 1), blend


@triton.jit
def attention(
    Q: tl.tensor_descriptor,
    K: tl.tensor_descriptor,
    V: tl.tensor_descriptor,
    Out: tl.tensor_descriptor,
    lengths: tl.tensor,
    heads: tl.tensor,
    tokens: tl.tensor,
    WIDTH: tl.constexpr,
    QUERIES: tl.constexpr,
    KEYS: tl.constexpr,
) -> None:
    first = (tl.num_programs(1) - 1 - tl.program_id(1)) * QUERIES  # The last queries have most to do, so they go first.
    origin = tl.program_id(0) * tokens
    length = tl.load(lengths + tl.program_id(0) // heads)
    queries = Q.load([origin + first, 0])
    last_seen = tl.minimum(first + tl.arange(0, QUERIES), length - 1)
    scale: tl.constexpr = LOG2_E / WIDTH**0.5

    peak = tl.full((QUERIES,), float("-inf"), tl.float32)
    total = tl.zeros((QUERIES,), tl.float32)
    blend = tl.zeros((QUERIES, WIDTH), tl.float32)
    seen_by_all = tl.minimum(first, length) // KEYS * KEYS
    for start in range(0, seen_by_all, KEYS):
        scores = tl.dot(queries, K.load([origin + start, 0]).T) * scale
        peak, total, blend = take_in(scores, V.load([origin + start, 0]), peak, total, blend)
    for start in range(seen_by_all, tl.minimum(first + QUERIES, length), KEYS):
        scores = tl.dot(queries, K.load([origin + start, 0]).T) * scale
        scores = tl.where(start + tl.arange(0, KEYS)[None, :] <= last_seen[:, None], scores, float("-inf"))
        peak, total, blend = take_in(scores, V.load([origin + start, 0]), peak, total, blend)
    Out.store([origin + first, 0], (blend / total[:, None]).to(Out.dtype))
