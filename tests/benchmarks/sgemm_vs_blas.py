"""Tunes projects/gemm on a device, then times the vendor's SGEMM on the same problem.

The peer is cuBLAS, in FP32 without TF32, for a GPU (through CuPy), and Debian's OpenBLAS for the CPU. Like Tutti's, its
time is the median of launches on random data, with C restored before each.
"""

import argparse
import ctypes
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from array import array
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2] / "projects" / "gemm"
ALPHA, BETA = 1.5, 0.5
WARM_UP, SAMPLES = 20, 28


def time_cublas(size: int) -> float:
    import cupy

    a, b, start = (cupy.random.uniform(-1, 1, (size, size), dtype=cupy.float32) for _ in range(3))
    c = start.copy()
    handle = cupy.cuda.device.get_cublas_handle()
    blas = cupy.cuda.cublas
    blas.setMathMode(handle, blas.CUBLAS_DEFAULT_MATH)
    alpha, beta = ctypes.c_float(ALPHA), ctypes.c_float(BETA)
    times = []
    for _ in range(WARM_UP + SAMPLES):
        c[...] = start
        before, after = cupy.cuda.Event(), cupy.cuda.Event()
        before.record()
        operands = (b.data.ptr, size, a.data.ptr, size, ctypes.addressof(beta), c.data.ptr, size)
        blas.sgemm(handle, 0, 0, size, size, size, ctypes.addressof(alpha), *operands)
        after.record()
        after.synchronize()
        times.append(float(cupy.cuda.get_elapsed_time(before, after)))
    return statistics.median(times[WARM_UP:])


def time_openblas(size: int) -> float:
    blas = ctypes.CDLL("libopenblas.so.0")
    a, b, start = (array("f", (random.uniform(-1, 1) for _ in range(size * size))) for _ in range(3))
    row_major, no_transpose = 101, 111
    times = []
    for _ in range(WARM_UP + SAMPLES):
        c = start[:]
        pa, pb, pc = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in (a, b, c))
        operands = (ctypes.c_float(ALPHA), pa, size, pb, size, ctypes.c_float(BETA), pc, size)
        before = time.perf_counter()
        blas.cblas_sgemm(row_major, no_transpose, no_transpose, size, size, size, *operands)
        times.append(1e3 * (time.perf_counter() - before))
    return statistics.median(times[WARM_UP:])


def best_openblas(size: int) -> float:
    """OpenBLAS can mistake a new processor for an old one, so each of its kernels that runs is tried."""
    times = []
    for core in ("", "Haswell", "Zen", "SkylakeX"):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
        if core:
            environment["OPENBLAS_CORETYPE"] = core
        command = [sys.executable, __file__, "--as-peer", str(size)]
        finished = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if finished.returncode == 0:
            times.append(float(finished.stdout))
            print(f"OpenBLAS ({core or 'its own choice'}): {times[-1]:.3f} ms")
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="*", default=["openmp:0"])
    parser.add_argument("--tutti", default="build/bin/tutti")
    parser.add_argument("--as-peer", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_peer:
        print(time_openblas(options.as_peer))
        return
    devices = json.loads(subprocess.check_output([options.tutti, "devices", "--json"], stderr=subprocess.DEVNULL))
    for device in options.devices:
        with tempfile.TemporaryDirectory() as folder:
            command = [options.tutti, "tune", str(PROJECT), "--device", device, "--db", f"{folder}/db", "--json"]
            start = time.perf_counter()
            answer = json.loads(subprocess.check_output(command, env={**os.environ, "TUTTI_CACHE_DIR": folder}))
            seconds = time.perf_counter() - start
        best = answer["best"]
        size = answer["experiments"][0]["size"]["M"]
        on_cpu = any(found["id"] == best["device"] and found["type"] == "cpu" for found in devices)
        peer = best_openblas(size) if on_cpu else time_cublas(size)
        print(f"{device}: tuned in {seconds:.1f} s, {answer['counts']}\n  {best}")
        print(f"  Tutti {best['time_ms']:.3f} ms, peer {peer:.3f} ms: {100 * peer / best['time_ms']:.1f}% of its speed")


if __name__ == "__main__":
    main()
