"""The references of the Triton kernels."""

import numpy as np
from numpy.typing import NDArray


def softmax(X: NDArray[np.float32], Y: NDArray[np.float32]) -> None:
    powers = np.exp(X - X.max(axis=1, keepdims=True))
    Y[:] = powers / powers.sum(axis=1, keepdims=True)


def matmul(A: NDArray[np.float16], B: NDArray[np.float16], C: NDArray[np.float16], M: int, N: int, K: int) -> None:
    C[:] = A.astype(np.float32) @ B.astype(np.float32)


def manhattan(A: NDArray[np.float32], B: NDArray[np.float32], C: NDArray[np.float32]) -> None:
    C[:] = sum(np.abs(a[:, None] - b) for a, b in zip(A, B, strict=True))
