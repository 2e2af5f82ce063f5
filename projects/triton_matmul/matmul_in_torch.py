"""The reference and the baseline."""

import torch


def exact(A: torch.Tensor, B: torch.Tensor, C: torch.Tensor, M: int, N: int, K: int) -> None:
    C.copy_(A.float() @ B.float())


def usual(A: torch.Tensor, B: torch.Tensor, C: torch.Tensor, M: int, N: int, K: int) -> None:
    torch.matmul(A, B, out=C)
