"""Tutti beside triton.autotune, on the example's bfloat16 matrix product. It needs a GPU, Triton and PyTorch.

Every tuning starts with empty caches, in a process of its own. Winners are then timed here, in turns, as a program
launches them through Triton.
"""

import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import triton

ROOT = Path(__file__).resolve().parents[2]
EXAMPLE = ROOT / "projects/triton_matmul"
sys.path += [str(EXAMPLE), str(ROOT / "app/python")]

Config = dict[str, int]
Shape = tuple[int, int, int]

NAMES = ["TILE_M", "TILE_N", "TILE_K", "STRIP", "num_warps", "num_stages"]
GRID = dict(zip(NAMES, [[64, 128, 256], [64, 128, 256], [32, 64], [8], [4, 8], [3, 4, 5]]))
NINETY_SIX = [dict(zip(NAMES, one)) for one in itertools.product(*GRID.values()) if one[0] * one[1] <= 128 * 256]
# The values that Triton's matrix-multiplication tutorial lists for CUDA.
SIXTEEN = [
    dict(zip(NAMES, (m, n, k, 8, warps, stages)))
    for warps, stages, tiles in [
        (8, 3, [(128, 256, 64), (128, 256, 128), (256, 128, 128)]),
        (4, 4, [(64, 256, 32), (128, 128, 32), (128, 64, 32), (64, 128, 32), (128, 32, 32), (256, 64, 128)]),
        (4, 4, [(64, 256, 128), (128, 128, 128), (128, 64, 64), (64, 128, 64), (128, 32, 64)]),
        (2, 5, [(64, 32, 32), (32, 64, 32)]),
    ]
    for m, n, k in tiles
]
SHAPES = [(4096, 4096, 4096), (1024, 11008, 4096), (16, 8192, 4096)]


def launcher(kernel: Any, shape: Shape, config: Config) -> Any:
    m, n, k = shape
    a, b, c = (torch.randn(*size, device="cuda", dtype=torch.bfloat16) for size in [(m, k), (k, n), (m, n)])
    return lambda: kernel[lambda meta: (-(-m // meta["TILE_M"]) * -(-n // meta["TILE_N"]),)](a, b, c, m, n, k, **config)


def example_kernel() -> Any:
    return __import__("matmul").matmul


def decorated(tuner: str, configs: list[Config]) -> Any:
    listed = [
        triton.Config({name: one[name] for name in NAMES[:4]}, one["num_warps"], one["num_stages"]) for one in configs
    ]
    return __import__(tuner).autotune(listed, ["M", "N", "K"])(example_kernel())


def tune_here(tuner: str, configs: list[Config], shape: Shape) -> None:
    kernel = decorated(tuner, configs)
    launch = launcher(kernel, shape, {})
    start = time.perf_counter()
    launch()
    torch.cuda.synchronize()
    winner = {name: kernel.best_config.all_kwargs()[name] for name in NAMES}
    print(json.dumps({"call": time.perf_counter() - start, "best": {"config": winner}}))


def run_cold(command: list[Any]) -> tuple[Any, float]:
    with tempfile.TemporaryDirectory() as folder:
        caches = {name: f"{folder}/{name}" for name in ("TUTTI_CACHE_DIR", "TRITON_CACHE_DIR", "CUDA_CACHE_PATH")}
        start = time.perf_counter()
        output = subprocess.check_output(command, env={**os.environ, **caches, "TUTTI_PYTHON": sys.executable})
        return json.loads(output), time.perf_counter() - start


def by_decorator(tuner: str, configs: list[Config], shape: Shape) -> tuple[Any, float]:
    return run_cold([sys.executable, __file__, "--child", json.dumps([tuner, configs, shape])])


def by_project(shape: Shape, space: str | None, changes: dict[str, Any], options: list[str]) -> tuple[Any, float]:
    """It is verified, against PyTorch unless `changes` say otherwise."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(EXAMPLE, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.sqlite*"))
        project = json.loads((EXAMPLE / "triton_matmul.tutti").read_text())
        kernel = project["kernels"][0]
        kernel.update(sizes=[dict(zip("MNK", shape))], budget=10_000)
        kernel["implementations"][0].update(changes, baseline="none")
        Path(folder, "triton_matmul.tutti").write_text(json.dumps(project))
        if space:
            Path(folder, "matmul.lanai").write_text(space)
        program = os.environ.get("TUTTI_PROGRAM", ROOT / "build/bin/tutti")
        answer, seconds = run_cold([program, "tune", folder, "--json", *options])
    assert answer["best"]["verified"]
    return answer, seconds


def median_run(run: Callable[[], tuple[Any, float]]) -> tuple[Any, float]:
    runs = sorted((run() for _ in range(3)), key=lambda one: float(one[1]))
    print("Three runs:", ", ".join(f"{seconds:.1f} s" for _, seconds in runs))
    return runs[1]


def times_of(answers: list[Any], shape: Shape) -> list[float]:
    """In milliseconds, by the GPU's own record of each kernel, with cold caches."""
    launches = [launcher(example_kernel(), shape, answer["best"]["config"]) for answer in answers]
    ballast = torch.empty(256 << 20, dtype=torch.uint8, device="cuda")
    for launch in launches:
        launch()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for launch in launches * 100:
            ballast.zero_()
            launch()
            torch.cuda.synchronize()
    events = sorted(
        (one for one in profile.events() if one.name == "matmul"), key=lambda one: float(one.time_range.start)
    )
    times = [event.time_range.elapsed_us() / 1000 for event in events]
    return [statistics.median(times[place :: len(launches)]) for place in range(len(launches))]


def compare_ninety_six() -> None:
    space = "".join(f"{name} = {values}\n" for name, values in GRID.items())
    space += "tiles = M // TILE_M * (N // TILE_N)\n@condition\ndef too_large(TILE_M, TILE_N):\n"
    space += "    return TILE_M * TILE_N > 128 * 256\n"
    runs = {
        "triton.autotune": by_decorator("triton", NINETY_SIX, SHAPES[0]),
        "tutti tune": median_run(lambda: by_project(SHAPES[0], space, {}, [])),
        "tutti tune, against its default": median_run(
            lambda: by_project(SHAPES[0], space, {"reference": "default"}, [])
        ),
        "tutti.autotune": median_run(lambda: by_decorator("tutti", NINETY_SIX, SHAPES[0])),
    }
    peer = runs["triton.autotune"][1]
    for (name, (answer, seconds)), ms in zip(runs.items(), times_of([run[0] for run in runs.values()], SHAPES[0])):
        call = f", of which the call {answer['call']:.1f} s" if "call" in answer else ""
        print(f"96 variants, {name}: {seconds:.1f} s{call}, {peer / seconds:.1f}x; its winner takes {ms:.4f} ms")


def compare_wide_space() -> None:
    for shape in SHAPES:
        peer, _ = by_decorator("triton", SIXTEEN, shape)
        limit = [f"--time-limit={peer['call']}"]
        runs = {
            "alone": by_project(shape, None, {}, limit),
            "from the 16": by_project(shape, None, {"try_first": SIXTEEN}, limit),
        }
        theirs, *ours = times_of([peer, *(answer for answer, _ in runs.values())], shape)
        print(f"{shape}: Triton's call took {peer['call']:.1f} s, and its winner {theirs:.4f} ms")
        for (name, (answer, seconds)), ms in zip(runs.items(), ours):
            stated = answer["best"]["time_ms"]
            print(
                f"  Tutti, {name}: {answer['measured']} measured in {seconds:.1f} s; its winner takes {ms:.4f} ms, "
                f"{theirs / ms:.2f}x as fast; Tutti said {stated:.4f} ms, {100 * (stated / ms - 1):+.1f}%"
            )


def compare_calls() -> None:
    shape = (128, 256, 64)
    launches = {tuner: launcher(decorated(tuner, SIXTEEN[3:5]), shape, {}) for tuner in ("triton", "tutti")}
    seconds: dict[str, list[float]] = {tuner: [] for tuner in launches}
    for _ in range(21):
        for tuner, launch in launches.items():
            start = time.perf_counter()
            for _ in range(1000):
                launch()
            seconds[tuner].append(time.perf_counter() - start)
            torch.cuda.synchronize()
    print("A call:", ", ".join(f"{tuner} {1000 * statistics.median(one):.1f} µs" for tuner, one in seconds.items()))


def main() -> None:
    parts = {"96": compare_ninety_six, "wide": compare_wide_space, "call": compare_calls}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--child", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.child:
        tune_here(*json.loads(arguments.child))
        return
    print(torch.cuda.get_device_name(), "and Triton", triton.__version__)
    for part in arguments.parts:
        parts[part]()


if __name__ == "__main__":
    main()
