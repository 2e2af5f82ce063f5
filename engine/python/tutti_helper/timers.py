"""Takes one sample of a baseline, in the way that Tutti takes a variant's."""

import functools
import statistics
import time
from collections.abc import Callable
from typing import Any

BALLAST_BYTES = 256 << 20  # No last cache is larger.
Work = Callable[[], Any]


@functools.cache
def host_ballast() -> bytearray:
    return bytearray(b"\1") * BALLAST_BYTES


def time_on_host(run: Work, restore: Work, cold: bool) -> int:
    if not cold:  # Tutti has used the caches since the last sample.
        restore()
        run()
    restore()
    if cold:
        host_ballast().find(0)
    start = time.perf_counter_ns()
    run()
    return time.perf_counter_ns() - start


class GpuTimer:
    """A gate keeps the GPU busy until Python has queued all the work, and the timer's own cost is taken off."""

    def __init__(self) -> None:
        import torch

        self.cuda = torch.cuda
        self.ballast = torch.empty(BALLAST_BYTES, dtype=torch.uint8, device="cuda")

        def empty_kernels(count: int) -> float:
            def launch() -> None:
                for _ in range(count):
                    torch.cuda._sleep(0)

            return statistics.median(self.behind_gate(launch, 500_000) for _ in range(5))

        one, many = empty_kernels(1), empty_kernels(21)
        self.cost = max(one - (many - one) / 20, 0)

    def behind_gate(self, run: Work, gate_nanoseconds: int) -> float:
        start, end = self.cuda.Event(enable_timing=True), self.cuda.Event(enable_timing=True)
        self.cuda._sleep(3 * gate_nanoseconds)  # In cycles.
        start.record()
        run()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) * 1e6

    def time(self, run: Work, restore: Work, cold: bool) -> int:
        restore()
        start = time.perf_counter_ns()
        run()
        queueing = time.perf_counter_ns() - start
        restore()
        if cold:
            self.ballast.zero_()
        return max(round(self.behind_gate(run, min(queueing, 20_000_000) + 200_000) - self.cost), 1)
