"""Compares Tutti's times for short kernels with CUPTI's, on an NVIDIA GPU, with warm and with cold caches.

One element-wise kernel is swept as CUDA, HIP and OpenCL. CUPTI sees only CUDA, so the CUDA build of each variant is the
yardstick for all three. Needs CuPy, and PyTorch for its profiler.
"""

import argparse
import csv
import itertools
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

import cupy
import torch

KERNEL = """
#ifdef __OPENCL_VERSION__
#define GROUP (int)get_group_id(0)
#define MEMBER (int)get_local_id(0)
__kernel void square(__global const float* restrict x, __global float* restrict y)
#else
#define GROUP (int)blockIdx.x
#define MEMBER (int)threadIdx.x
extern "C" __global__ void square(const float* __restrict__ x, float* __restrict__ y)
#endif
{
#pragma unroll
    for (int item = 0; item < ITEMS; ++item) {
        const int i = (GROUP * ITEMS + item) * THREADS + MEMBER;
        y[i] = x[i] * x[i];
    }
}
"""
SPACE = {"THREADS": [64, 256, 1024], "ITEMS": [1, 2, 4, 8]}
VARIANTS = list(itertools.product(*SPACE.values()))
LAUNCHES = 51
Times = dict[tuple[int, ...], float]  # In microseconds, by variant.


def write_project(folder: Path, length: int) -> None:
    (folder / "square.h").write_text(KERNEL)
    (folder / "square.lanai").write_text("".join(f"{name} = {values}\n" for name, values in SPACE.items()))
    common: dict[str, object] = {
        "source": "square.h",
        "space": "square.lanai",
        "block": ["THREADS"],
        "global": ["n // ITEMS"],
        "reference": "default",
        "default": {"THREADS": 256, "ITEMS": 1},
    }
    kernel = {
        "name": "square",
        "size": {"n": length},
        "arguments": [
            {"name": "x", "type": "float32", "length": "n"},
            {"name": "y", "type": "float32", "length": "n", "access": "write"},
        ],
        "implementations": [common | {"language": language} for language in ("cuda", "hip", "opencl")],
    }
    (folder / "square.tutti").write_text(json.dumps({"tutti": 1, "kernels": [kernel]}))


def times_by_tutti(program: str, device: str, length: int, cold: bool) -> Times:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_project(folder, length)
        caches = "--flush-cache" if cold else "--warm-cache"
        tune = [program, "tune", name, "--device", device, "--strategy", "exhaustive", caches]
        subprocess.run(tune, check=True, capture_output=True)
        subprocess.run([program, "results", name, "--csv", folder / "all.csv"], check=True, stdout=subprocess.DEVNULL)
        rows = csv.DictReader((folder / "all.csv").read_text().splitlines())
        return {tuple(int(row[parameter]) for parameter in SPACE): float(row["time_ms"]) * 1e3 for row in rows}


def times_by_cupti(length: int, cold: bool) -> Times:
    x = cupy.random.uniform(-1, 1, length, dtype=cupy.float32)
    y = cupy.empty_like(x)
    ballast = cupy.empty(256 << 20, dtype=cupy.uint8)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        for threads, items in VARIANTS:
            kernel = cupy.RawKernel(KERNEL, "square", (f"-DTHREADS={threads}", f"-DITEMS={items}"))
            for _ in range(LAUNCHES):
                if cold:
                    ballast.fill(1)
                kernel((length // threads // items,), (threads,), (x, y))
        cupy.cuda.runtime.deviceSynchronize()
    spans = sorted((one.time_range.start, one.time_range.end) for one in profiler.events() if one.name == "square")
    assert len(spans) == LAUNCHES * len(VARIANTS), "CUPTI lost records"
    return {
        variant: statistics.median(end - start for start, end in spans[index * LAUNCHES :][:LAUNCHES])
        for index, variant in enumerate(VARIANTS)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="+", help="such as cuda:0 hip:0 opencl:1")
    parser.add_argument("--tutti", default="build/bin/tutti")
    options = parser.parse_args()
    for length, cold in itertools.product([1 << 17, 1 << 21, 1 << 26], [False, True]):
        truth = times_by_cupti(length, cold)
        print(f"{8 * length >> 20} MiB, {'cold' if cold else 'warm'}: the fastest takes {min(truth.values()):.2f} µs")
        for device in options.devices:
            times = times_by_tutti(options.tutti, device, length, cold)
            offset = statistics.median(times[variant] - truth[variant] for variant in VARIANTS)
            error = statistics.median(abs(times[variant] / truth[variant] - 1) for variant in VARIANTS)
            regret = truth[min(times, key=times.__getitem__)] / min(truth.values()) - 1
            print(f"  {device}: median error {error:.1%}, offset {offset:+.2f} µs; regret {regret:.1%}", flush=True)


if __name__ == "__main__":
    main()
