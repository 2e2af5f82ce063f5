"""The inputs, the reference and the baseline."""

import torch


def make_lengths(lengths: torch.Tensor, tokens: int) -> None:
    """One sequence is full, and the others have at least half its length."""
    lengths.copy_(torch.randint(tokens // 2, tokens + 1, lengths.shape))
    lengths[0] = tokens


def exact(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, out: torch.Tensor, lengths: torch.Tensor, heads: int, tokens: int
) -> None:
    places = torch.arange(tokens, device=q.device)
    for sequence, length in enumerate(lengths):
        hidden = (places[None, :] > places[:, None]) | (places[None, :] >= length)
        scores = q[sequence].float() @ k[sequence].float().mT / q.shape[-1] ** 0.5
        out[sequence] = scores.masked_fill(hidden, -torch.inf).softmax(-1) @ v[sequence].float()


def usual(
    q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, out: torch.Tensor, lengths: torch.Tensor, heads: int, tokens: int
) -> torch.Tensor:
    """It returns the output, so that no copy is timed."""
    places = torch.arange(tokens, device=q.device)
    seen = (places[None, :] <= places[:, None]) & (places[None, :] < lengths[:, None, None, None])
    return torch.nn.functional.scaled_dot_product_attention(q, k, v, seen)
