"""A kernel with a heuristic, an imported helper, and faults that some configurations have."""

import os
import time

import triton
import triton.language as tl
from scale_helper import scaled


def is_whole(given):
    if given["BLOCK"] == 8:
        os.abort()
    if given["BLOCK"] == 16:
        time.sleep(1000)
    return given["n"] % given["BLOCK"] == 0


@triton.autotune([this_is_never_evaluated], ["n"])  # noqa: F821
@triton.heuristics({"WHOLE": is_whole})
@triton.jit
def scale(x, y, n, step, by, BLOCK: tl.constexpr, WHOLE: tl.constexpr):
    tl.static_assert(BLOCK != 4, "too small")
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = None if WHOLE else places < n
    tl.store(y + places, scaled(tl.load(x + places * step, inside), by), inside)
