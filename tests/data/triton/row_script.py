"""A script as people write them, which needs a GPU from its first lines."""

import matplotlib.pyplot
import torch
import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()
configs = []
for block, warps in [(128, 2), (256, 4)]:
    configs.append(triton.Config({"BLOCK": block}, num_warps=warps if torch.cuda.is_available() else 1))


@triton.jit
def put(pointer, value, mask):
    tl.store(pointer, value, mask)


@triton.autotune(configs, key=["columns"], reset_to_zero=["sums"])
@triton.jit
def weigh_rows(x, weights, bias, out, sums, stride, columns, BLOCK: tl.constexpr, ACTIVATION: tl.constexpr):
    places = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    row = tl.program_id(0) * stride + places
    values = tl.load(x + row, places < columns, 0) * tl.load(weights + places, places < columns, 0)
    put(out + row, values, places < columns)
    tl.atomic_add(sums + tl.program_id(0), tl.sum(values.to(tl.float32)))


def weigh(x, weights):
    flat = x.reshape(-1, x.shape[-1])
    rows, width = flat.shape
    assert weights.shape[0] == width
    out, sums = torch.empty_like(flat), torch.empty(rows, device=x.device)
    weigh_rows[lambda meta: (rows, triton.cdiv(width, meta["BLOCK"]))](
        flat, weights, None, out, sums, flat.stride(0), width, ACTIVATION="none"
    )
    return out


batch, tokens = 4, 32
weigh(torch.randn(batch, tokens, 1000, dtype=torch.bfloat16, device=DEVICE), torch.rand(1000).cuda())
configs = matplotlib.pyplot.show()
