#!/usr/bin/env python3
"""Tutti's ceilings, shares of the limit, diagnoses and regression checks, each beside an independent answer.

limits.py TUTTI ceilings [DEVICE]     beside a plain copy and a BLAS, through PyTorch on a GPU and else NumPy
limits.py TUTTI planted               whether `explain` names a planted cause first; needs an NVIDIA GPU
limits.py TUTTI nsight PROJECT...     the bound and the share beside Nsight Compute's; PROJECT may end in :KERNEL
limits.py TUTTI regress [DEVICE] [N]  N checks each of unchanged code and of code with a tenth more work
"""

import csv
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TUTTI = sys.argv[1]
HERE = Path(__file__).parent


def tutti(*arguments: str | Path) -> Any:
    done = subprocess.run([TUTTI, *arguments, "--json"], capture_output=True, text=True, check=False)
    answer = json.loads(done.stdout or "{}")
    if not answer or "error" in answer:
        raise RuntimeError(done.stderr)
    return answer


def best_seconds(work: Callable[[], object], wait: Callable[[], None], repeats: int) -> float:
    times = []
    for _ in range(8):
        wait()
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        wait()
        times.append((time.perf_counter() - start) / repeats)
    return min(times)


def peers_on_gpu() -> dict[tuple[str, str], float]:
    import torch

    def product_rate(dtype: Any, tf32: bool = False) -> float:
        torch.backends.cuda.matmul.allow_tf32 = tf32
        a = torch.randn(8192, 8192, device="cuda").to(dtype)
        return 2 * 8192**3 / best_seconds(lambda: a @ a, torch.cuda.synchronize, 2) / 1e9

    source = torch.ones(2**28, device="cuda")
    target = torch.empty_like(source)
    return {
        ("memory_gb_per_s", ""): 2**31 / best_seconds(lambda: target.copy_(source), torch.cuda.synchronize, 10) / 1e9,
        ("gflop_per_s", "float32"): product_rate(torch.float32),
        ("tensor_gflop_per_s", "float32"): product_rate(torch.float32, tf32=True),
        ("tensor_gflop_per_s", "float64"): product_rate(torch.float64),
        ("tensor_gflop_per_s", "float16"): product_rate(torch.float16),
        ("tensor_gflop_per_s", "bfloat16"): product_rate(torch.bfloat16),
    }


def peers_on_cpu() -> dict[tuple[str, str], float]:
    import os
    from concurrent.futures import ThreadPoolExecutor

    import numpy as np

    def product_rate(dtype: Any) -> float:
        a = np.random.default_rng(0).random((3072, 3072)).astype(dtype)
        return 2 * 3072**3 / best_seconds(lambda: a @ a, lambda: None, 1) / 1e9

    cores = len(os.sched_getaffinity(0))
    source = np.ones((cores, 2**28 // cores), np.float32)
    target = np.ones_like(source)
    with ThreadPoolExecutor(cores) as threads:
        copying = best_seconds(lambda: list(threads.map(np.copyto, target, source)), lambda: None, 1)
    return {
        ("memory_gb_per_s", ""): 2 * source.nbytes / copying / 1e9,
        ("gflop_per_s", "float32"): product_rate(np.float32),
        ("gflop_per_s", "float64"): product_rate(np.float64),
    }


def ceilings(device: str = "openmp:0") -> None:
    start = time.perf_counter()
    own = tutti("ceilings", "--device", device, "--remeasure")
    print(f"{own['device_name']}: measured in {time.perf_counter() - start:.1f} s")
    for (key, kind), peer in (peers_on_gpu() if device.startswith("cuda") else peers_on_cpu()).items():
        ceiling = own[key][kind] if kind else own[key]
        print(f"{key} {kind}: {ceiling:,.0f}, peer {peer:,.0f}, ratio {ceiling / peer:.2f}")


def kernel_entry(name: str, length: int, work: dict[str, str], **implementation: Any) -> dict[str, Any]:
    """Of a kernel that takes n, an input and an output, and is checked against its default variant."""
    arguments = [
        {"name": "n", "type": "int32", "value": "n"},
        {"name": "in", "type": "float32", "length": "n"},
        {"name": "out", "type": "float32", "length": "n", "access": "write"},
    ]
    implementations = [{"reference": "default", **implementation}]
    return {"name": name, "size": {"n": length}, "arguments": arguments, "implementations": implementations, **work}


def planted_project(folder: Path) -> dict[str, str]:
    """Returns the cause of each kernel."""
    shutil.copytree(HERE / "planted", folder)
    moved = {"bytes": "8 * n"}
    kernels: dict[str, tuple[str, int, dict[str, str], list[int], list[Any]]] = {
        "strided_scale": ("uncoalesced_access", 2**26, moved, [256], ["n // 256"]),
        "stretch_scale": ("uncoalesced_access", 2**26, {}, [256], ["n // 256 // 32"]),
        "transpose": ("bank_conflicts", 2**26, moved, [32, 8], [256, 256]),
        "window_sum": ("bank_conflicts", 2**24, {}, [256], ["n // 256"]),
        "many_sums": ("spills", 2**22, {"flops": "2 * 64 * 17 * n"}, [256], ["n // 256"]),
        "running_sums": ("spills", 2**22, {}, [256], ["n // 256"]),
        "sparse_grid": ("too_few_blocks", 2**24, moved, [256], ["24 if PLANTED else 4096"]),
        "polynomial": ("too_few_blocks", 2**22, {}, [1024], ["64 if PLANTED else 4096"]),
    }
    common = {"source": "planted.cu", "space": "planted.lanai", "default": {"PLANTED": 0}}
    entries = [
        kernel_entry(name, length, work, block=block, grid=grid, **common)
        for name, (_, length, work, block, grid) in kernels.items()
    ]
    (folder / "planted.tutti").write_text(json.dumps({"tutti": 1, "kernels": entries}))
    return {name: entry[0] for name, entry in kernels.items()}


def planted() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "planted")
        for name, cause in planted_project(folder).items():
            tutti("tune", folder, "--kernel", name, "--set", "PLANTED=1")
            slow = tutti("explain", folder, "--kernel", name)
            tutti("tune", folder, "--kernel", name)
            mended = tutti("explain", folder, "--kernel", name)
            neighbour = mended["neighbours"][0]
            print(f"{name} ({cause}): next steps {[step['cause'] for step in slow['next_steps']]}", end="; ")
            print(f"as a neighbour '{neighbour['cause']}', {neighbour['time_lost']:+.0%}", end="; ")
            print(f"without it {[step['cause'] for step in mended['next_steps']]}", flush=True)


def nsight_throughputs(project: str, choice: list[str], explained: Any) -> tuple[float, float]:
    """The shares of the peak of the compute units and of the memory system, in the winner's longest kernel."""
    names = ["sm__throughput", "gpu__compute_memory_throughput"]
    metrics = [name + ".avg.pct_of_peak_sustained_elapsed" for name in names] + ["gpu__time_duration.sum"]
    settings = [f"--set={name}={value}" for name, value in explained["size"].items()]
    config = " ".join(f"{name}={value!r}" for name, value in explained["config"].items())
    inspect = [project, *choice, *settings, *(["--config", config] if config else [])]
    function = tutti("inspect", *inspect)["variant"]["function"].split("<")[0].split("::")[-1]
    with tempfile.NamedTemporaryFile("r") as log:
        options = ["--csv", "--page=raw", "--print-units=base", "--clock-control=none", f"--log-file={log.name}"]
        options += [
            f"--kernel-name={function}",
            "--launch-skip=2",
            "--launch-count=1",
            "--metrics=" + ",".join(metrics),
        ]
        subprocess.run(["ncu", *options, TUTTI, "inspect", *inspect, "--run"], capture_output=True, check=False)
        row = list(csv.DictReader(line for line in log if line.startswith('"')))[-1]
    return float(row[metrics[0]]) / 100, float(row[metrics[1]]) / 100


def nsight(*projects: str) -> None:
    for named in projects:
        project, _, kernel = named.partition(":")
        choice = ["--kernel", kernel] if kernel else []
        try:
            tutti("tune", project, *choice, "--budget", "8", "--flush-cache")  # Nsight Compute empties the caches too.
            explained = tutti("explain", project, *choice)
            compute, memory = nsight_throughputs(project, choice, explained)
        except (RuntimeError, IndexError) as error:
            print(f"{named}: {error!r}"[:600], flush=True)
            continue
        bound = "latency" if max(compute, memory) < 0.6 else "compute" if compute > memory else "memory"
        print(f"{named}: {explained['bound']} {explained['share_of_limit']:.0%} of {explained['limit']}", end="; ")
        print(f"Nsight Compute {bound} {max(compute, memory):.0%} ({compute:.0%}, {memory:.0%})", flush=True)


REGRESS_BODY = """float value = in[i];
    for (int turn = 0; turn < TURNS; ++turn) value = value * 0.25f + in[i];
    out[i] = value;"""


def regress(device: str = "openmp:0", repeats: str = "20") -> None:
    """Each check has a baseline of its own, from a sweep of its own."""
    if device.startswith("cuda"):
        name, length, launch = "work.cu", 2**22, {"block": [256], "global": ["n"]}
        head = 'extern "C" __global__ void work(int n, const float* in, float* out) {\nint i = blockIdx.x * 256 + threadIdx.x; {'
    else:
        name, length, launch = "work.c", 2**12, {}
        head = (
            "void work(int n, const float* in, float* out) {\n#pragma omp parallel for\nfor (int i = 0; i < n; ++i) {"
        )
    failed = {1000: 0, 1100: 0}
    for _ in range(int(repeats)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            project = {"tutti": 1, "kernels": [kernel_entry("work", length, {}, source=name, **launch)]}
            (folder / "work.tutti").write_text(json.dumps(project))
            for turns in failed:
                (folder / name).write_text(f"#define TURNS {turns}\n{head}\n{REGRESS_BODY}\n}}}}\n")
                if turns == 1000:
                    tutti("tune", folder, "--device", device)
                    tutti("export", folder, "-o", folder / "winners.json")
                answer = tutti("regress", folder, "--baseline", folder / "winners.json")
                failed[turns] += answer["regressed"]
                print(f"{answer['winners'][0]['change']:+.1%}", end=" ", flush=True)
    print(f"\nOf {repeats}: {int(repeats) - failed[1000]} unchanged passed, {failed[1100]} slow-downs caught")


if __name__ == "__main__":
    jobs: dict[str, Callable[..., None]] = {
        "ceilings": ceilings,
        "planted": planted,
        "nsight": nsight,
        "regress": regress,
    }
    jobs[sys.argv[2]](*sys.argv[3:])
