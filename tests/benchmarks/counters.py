"""Checks a GPU's energy against nvidia-smi, and CUPTI's counts against arithmetic. Needs CuPy.

Tutti sweeps a matrix product for time and energy. CuPy then launches some of those variants for many seconds, while
nvidia-smi reads the power.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from sweep_vs_kernel_tuner import SOURCES, write_project

SIZE = 2048
MULTIPLY_ADDS = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"


def answer(*words: str | Path) -> Any:
    return json.loads(subprocess.check_output([*words, "--json"]))


def long_run(config: dict[str, int], seconds: float) -> tuple[float, float]:
    """Milliseconds and joules for each launch."""
    import cupy

    macros = "".join(f"#define {name} {value}\n" for name, value in config.items())
    kernel = cupy.RawKernel(macros + (SOURCES / "kernel.h").read_text(), "product")
    a, b, c = cupy.random.uniform(-1, 1, (3, SIZE, SIZE), dtype=cupy.float32)
    block = (config["block_size_x"], config["block_size_y"])
    grid = (SIZE // config["tile_x"] // block[0], SIZE // config["tile_y"] // block[1])

    def launch_for(length: float) -> float:
        start, launches = time.perf_counter(), 0
        while time.perf_counter() - start < length:
            for _ in range(100):
                kernel(grid, block, (cupy.int32(SIZE), a, b, c))
            cupy.cuda.Device().synchronize()
            launches += 100
        return (time.perf_counter() - start) / launches

    launch_for(1.5)  # nvidia-smi gives the mean of the last second.
    query = ["nvidia-smi", "--id=0", "--query-gpu=power.draw", "--format=csv,noheader,nounits", "--loop-ms=200"]
    with subprocess.Popen(query, stdout=subprocess.PIPE, text=True) as meter:
        each = launch_for(seconds)
        meter.terminate()
        watts = statistics.mean(float(line) for line in meter.communicate()[0].split())
    return each * 1e3, each * watts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tutti", default="build/bin/tutti")
    parser.add_argument("--budget", type=int, default=60)
    parser.add_argument("--seconds", type=float, default=10, help="of each long run")
    parser.add_argument("--csv", help="keep the results here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        project = Path(name) / "project"
        write_project(project, "cuda", SIZE)
        tune = [options.tutti, "tune", project, "--device=cuda:0"]
        counted = answer(*tune, "--budget=2", f"--counter={MULTIPLY_ADDS}", f"--db={name}/counted.sqlite")["best"]
        print(f"Multiply-adds: {counted['metrics']} by CUPTI, {SIZE**3} by arithmetic")

        goal = ["--objective=time_ms", "--objective=energy_j"]
        answer(*tune, f"--budget={options.budget}", *goal)
        rows = Path(options.csv or f"{name}/rows.csv")
        front = answer(options.tutti, "results", project, *goal, "--analyze", f"--csv={rows}")["experiments"][0]
        slow = answer(options.tutti, "results", project, "--objective=max:energy_j")["best"]
    for row in front["pareto"]:
        print(
            f"On the front: {row['time_ms']:.3f} ms, {row['energy_j']:.4f} J, {row['power_w']:.0f} W, {row['config']}"
        )
    for row in [*front["pareto"][:2], slow]:
        milliseconds, joules = long_run(row["config"], options.seconds)
        print(
            f"{row['time_ms']:.3f} ms and {row['energy_j']:.4f} J by Tutti; {milliseconds:.3f} ms and {joules:.4f} J "
            f"by nvidia-smi: {row['energy_j'] / joules - 1:+.1%}"
        )


if __name__ == "__main__":
    main()
