import triton


@triton.jit
def scaled(value, by):
    return value * by
