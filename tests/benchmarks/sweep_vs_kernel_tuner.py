"""Times one exhaustive sweep in Tutti and in Kernel Tuner: the same kernel, space, size, tolerance and samples.

Every run has empty caches. Tutti is timed as a whole process. Kernel Tuner is timed over its tune_kernel() call alone,
without Python's start, its imports or the reference answer. Needs kernel-tuner, and CuPy or PyOpenCL.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCES = Path(__file__).parent / "sweep"
SAMPLES = 7
TOLERANCE = 2e-3
PARAMETERS = {
    "block_size_x": [8, 16, 32],
    "block_size_y": [8, 16],
    "tile_x": [1, 2, 4, 8],
    "tile_y": [2, 4, 8],
    "depth": [8, 16, 32],
}
# On the GPU, those tiles need at most 48 KiB of shared memory.
RESTRICTION = "4 * depth * (block_size_x * tile_x + block_size_y * tile_y + 1) <= 49152"


def cold_environment(folder: Path) -> dict[str, str]:
    caches = ("TUTTI_CACHE_DIR", "POCL_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME")
    return {**os.environ, **{name: str(folder / name) for name in caches}}


def write_project(folder: Path, language: str, size: int) -> None:
    shutil.copytree(SOURCES, folder)
    lines = [f"{name} = {values}" for name, values in PARAMETERS.items()]
    lines += ["@condition", f"def too_large({', '.join(PARAMETERS)}):", f"    return not {RESTRICTION}"]
    (folder / "space.lanai").write_text("\n".join(lines) + "\n")
    matrix = {"type": "float32", "length": "n * n"}
    kernel = {
        "name": "product",
        "size": {"n": size},
        "samples": SAMPLES,
        "tolerance": {"absolute": TOLERANCE, "relative": 1e-5},
        "arguments": [
            {"name": "n", "type": "int32", "value": "n"},
            {"name": "a", **matrix},
            {"name": "b", **matrix},
            {"name": "c", "access": "write", **matrix},
        ],
        "implementations": [
            {
                "source": "kernel.h",
                "language": language,
                "space": "space.lanai",
                "block": ["block_size_x", "block_size_y"],
                "global": ["n // tile_x", "n // tile_y"],
                "reference": {"source": "reference.h", "block": [16, 16], "global": ["n", "n"]},
            }
        ],
    }
    (folder / "sweep.tutti").write_text(json.dumps({"tutti": 1, "kernels": [kernel]}))


def run_tutti(program: str, language: str, size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_project(folder / "project", language, size)
        command = [program, "tune", str(folder / "project"), "--device", language, "--strategy", "exhaustive", "--json"]
        start = time.perf_counter()
        finished = subprocess.run(command, env=cold_environment(folder), capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
    if finished.returncode != 0:
        sys.exit(finished.stderr)
    answer = json.loads(finished.stdout)
    return {"seconds": seconds, "ok": answer["counts"]["ok"], "best_ms": answer["best"]["time_ms"]}


def run_kernel_tuner(language: str, size: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        command = [sys.executable, __file__, language, "--size", str(size), "--as-peer"]
        output = subprocess.check_output(command, env=cold_environment(Path(name)), text=True)
    answer: dict[str, float] = json.loads(output.splitlines()[-1])
    return answer


def be_kernel_tuner(language: str, size: int) -> None:
    import kernel_tuner
    import numpy

    a, b = numpy.random.default_rng(0).uniform(-1, 1, (2, size, size)).astype(numpy.float32)
    answer = [None, None, None, a @ b]
    # Kernel Tuner looks for the entry point in the text, so the macro that declares it is expanded first.
    prefix = "__kernel void" if language == "opencl" else 'extern "C" __global__ void'
    source = (SOURCES / "kernel.h").read_text().replace("KERNEL void", prefix)
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        "product",
        source,
        (size, size),
        [numpy.int32(size), a, b, numpy.zeros_like(a)],
        PARAMETERS,
        grid_div_x=["block_size_x", "tile_x"],
        grid_div_y=["block_size_y", "tile_y"],
        restrictions=[RESTRICTION],
        answer=answer,
        atol=TOLERANCE,
        iterations=SAMPLES,
        lang="OpenCL" if language == "opencl" else "cupy",
        quiet=True,
    )
    seconds = time.perf_counter() - start
    good = [result for result in results if isinstance(result.get("time"), float)]
    parts = {key: sum(r[f"{key}_time"] for r in good) / 1e3 for key in ("compile", "verification", "benchmark")}
    print(json.dumps({"seconds": seconds, "ok": len(good), "best_ms": min(r["time"] for r in good), **parts}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["cuda", "opencl"])
    parser.add_argument("--tutti", default="build/bin/tutti")
    parser.add_argument("--size", type=int, help="default: 2048 for CUDA, 256 for OpenCL")
    parser.add_argument("--repeats", type=int, default=3, help="runs of Tutti")
    parser.add_argument("--peer-repeats", type=int, default=1, help="runs of Kernel Tuner")
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    size = options.size or (2048 if options.language == "cuda" else 256)
    if options.as_peer:
        be_kernel_tuner(options.language, size)
        return

    seconds: dict[str, list[float]] = {"Tutti": [], "Kernel Tuner": []}
    for name in ["Tutti"] * options.repeats + ["Kernel Tuner"] * options.peer_repeats:
        ours = name == "Tutti"
        run = run_tutti(options.tutti, options.language, size) if ours else run_kernel_tuner(options.language, size)
        print(name, {key: round(value, 3) for key, value in run.items()}, flush=True)
        seconds[name].append(run["seconds"])
    if all(seconds.values()):
        print(
            f"Tutti is {statistics.median(seconds['Kernel Tuner']) / statistics.median(seconds['Tutti']):.2f}x faster"
        )


if __name__ == "__main__":
    main()
