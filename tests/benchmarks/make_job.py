"""Writes the traces of a data-parallel job, one for each rank, as PyTorch's profiler does.

Each operator makes five slices: three on the host, a launch and a kernel. Every hundredth launches an all-reduce, which
ends on all ranks at once. Rank 3 computes more slowly than the others, and each host's clock is a little off.

usage: make_job.py FOLDER RANKS SLICES_OF_EACH
"""

import random
import sys
from pathlib import Path
from typing import TextIO

STEP = 2000
ROUND = 100
ROUND_NS = 4_800_000
SLOW_RANK = 3
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
GROUP = ', "Collective name": "allreduce", "Process Group Name": "0", "Process Group Description": "default_pg"'


def write_operator(out: TextIO, rank: int, number: int, start: int, kernel: tuple[str, int, int]) -> None:
    name, begin, length = kernel
    kind, stream = number % 40, 20 if name == ALL_REDUCE else 7
    host, gpu = f'"pid": {1000 + rank}, "tid": {1000 + rank}', f'"pid": {rank % 8}, "tid": {stream}'
    dims = f'"Input type": ["c10::Half", "c10::Half"], "Input Dims": [[512, 768], [768, {64 * (kind + 1)}]]'
    outer, view, inner, call, at = (
        f"{ns // 1000}.{ns % 1000:03}" for ns in (start, start + 1000, start + 4000, start + 6000, begin)
    )
    first = 3 * number + 1
    out.write(
        f'{{"ph": "X", "cat": "cpu_op", "name": "aten::op_{kind}", {host}, "ts": {outer}, "dur": 21.512,\n'
        f' "args": {{"External id": {first}, {dims}, "Ev Idx": {first - 1}}}}},\n'
        f'{{"ph": "X", "cat": "cpu_op", "name": "aten::t", {host}, "ts": {view}, "dur": 2.25,\n'
        f' "args": {{"External id": {first + 1}, "Ev Idx": {first}}}}},\n'
        f'{{"ph": "X", "cat": "cpu_op", "name": "aten::mm", {host}, "ts": {inner}, "dur": 15.125,\n'
        f' "args": {{"External id": {first + 2}, {dims}, "Ev Idx": {first + 1}}}}},\n'
        f'{{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", {host}, "ts": {call}, "dur": 6.25,\n'
        f' "args": {{"External id": {first + 2}, "cbid": 211, "correlation": {number + 1}}}}},\n'
        f'{{"ph": "s", "id": {number + 1}, {host}, "ts": {call}, "cat": "ac2g", "name": "ac2g"}},\n'
        f'{{"ph": "X", "cat": "kernel", "name": "{name}", {gpu}, "ts": {at}, "dur": {length / 1000},\n'
        f' "args": {{"External id": {first + 2}, "device": {rank % 8}, "stream": {stream}, "correlation": {number + 1},'
        f' "registers per thread": 32, "grid": [{kind + 1}, 1, 1], "block": [128, 1, 1]{GROUP * (stream == 20)}}}}},\n'
        f'{{"ph": "f", "id": {number + 1}, {gpu}, "ts": {at}, "cat": "ac2g", "name": "ac2g", "bp": "e"}},\n'
    )


def write_rank(path: Path, rank: int, ranks: int, slices: int) -> None:
    own, shared = random.Random(rank), random.Random(-1)
    now = 4_458_677_000_000_000 + own.randrange(-900_000, 900_000)
    with path.open("w") as out:
        out.write(f'{{"schemaVersion": 1, "distributedInfo": {{"rank": {rank}, "world_size": {ranks}}},\n')
        out.write('"traceEvents": [\n')
        for step in range(max(1, slices // (5 * STEP))):
            began = now
            for first in range(step * STEP, (step + 1) * STEP, ROUND):
                free, end = now, now + ROUND_NS + shared.randrange(200_000)
                for place, number in enumerate(range(first, first + ROUND)):
                    start = now + 1000 + 24_000 * place
                    begin = max(free, start + 14_000) + 1000
                    length = own.randrange(20_000, 40_000) + (8_000 if rank == SLOW_RANK else 0)
                    name = f"void at::native::elementwise_kernel<{number % 40}, c10::Half>(int, float*)"
                    if place == ROUND - 1:
                        name, length = ALL_REDUCE, end - begin + own.randrange(2000)
                    write_operator(out, rank, number, start, (name, begin, length))
                    free = begin + length
                now = end + 5000
            out.write(
                f'{{"ph": "X", "cat": "user_annotation", "name": "ProfilerStep#{step}", "pid": {1000 + rank},'
                f' "tid": {1000 + rank}, "ts": {began // 1000}.{began % 1000:03}, "dur": {(now - began) / 1000},'
                ' "args": {"External id": 0}},\n'
            )
        out.write(
            f'{{"ph": "M", "name": "process_name", "pid": {rank % 8}, "args": {{"name": "GPU {rank % 8}"}}}}]}}\n'
        )


def make_job(folder: Path, ranks: int, slices: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for rank in range(ranks):
        write_rank(folder / f"rank{rank}.json", rank, ranks, slices)


if __name__ == "__main__":
    make_job(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
