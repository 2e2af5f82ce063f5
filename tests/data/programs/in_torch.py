"""A PyTorch script with a Triton kernel, whose tensors are small parts of the allocator's segments."""

import torch
import triton
import triton.language as tl


@triton.jit
def gate(x, y, out, n, scale, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n
    tl.store(out + at, tl.load(x + at, inside) * tl.sigmoid(tl.load(y + at, inside)) * scale, inside)


torch.empty(1 << 28, device="cuda")  # It leaves a segment of 1 GiB, from which all the rest is cut.
x, y = (torch.randn(3_000_001, device="cuda") for _ in range(2))
for turn in range(50):
    out = torch.empty_like(x)
    gate[lambda meta: (triton.cdiv(x.numel(), meta["BLOCK"]),)](x, y, out, x.numel(), 1.0 + turn, BLOCK=64)
    torch.testing.assert_close(out, x * torch.sigmoid(y) * (1.0 + turn))
print("right")
