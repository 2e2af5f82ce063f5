"""Times the Cholesky and audio graphs under heft, beside each device alone and beside roundrobin; and what
`tutti run` costs for each task of a graph that computes next to nothing."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GRAPHS = [("cholesky",), ("cholesky", "tiles=16", "tile=512"), ("audio",)]


def measure(tutti: str, devices: list[str], repeats: int, project: str, *sizes: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        words = [tutti, "compare", str(ROOT / "projects" / project), "--json", f"--repeats={repeats}"]
        words += [f"--history={folder}/history.sqlite", *(f"--set={size}" for size in sizes)]
        words += [f"--device={device}" for device in devices]
        words += [f"--policy={policy}" for policy in ["heft", "roundrobin", *devices]]
        answer = json.loads(subprocess.run(words, capture_output=True, text=True, check=True).stdout)
    times = {run["policy"]: run["makespan_ms"] for run in answer["policies"]}
    print(project, *sizes)
    for run in answer["policies"]:
        spread = f"{min(run['makespans_ms']):.2f} to {max(run['makespans_ms']):.2f}"
        print(f"  {run['policy']}: {run['makespan_ms']:.2f} ms ({spread}), {run['tasks_per_device']}")
    single, heft = min(times[device] for device in devices), times["heft"]
    print(f"  heft is {single / heft:.2f}x the best device, and {times['roundrobin'] / heft:.2f}x roundrobin")
    if baseline := answer["policies"][0].get("baseline"):
        print(f"  {baseline['name']} takes {baseline['time_ms']:.2f} ms on {baseline['device']}")


def cost_of_a_task(tutti: str, device: str) -> None:
    """Sixteen chains of kernels that add 1. The whole command is timed, less its time for one task in each chain."""
    argument = {"name": "x", "type": "int32", "length": 1, "access": "read_write"}
    implementations = [{"source": "step.c"}, {"source": "step.cu", "block": [1], "grid": [1]}]
    project = {
        "tutti": 1,
        "graph": {
            "size": {"steps": 1},
            "buffers": [{"name": "X", "for": {"b": "range(16)"}, "type": "int32", "length": 1, "expected": "steps"}],
            "tasks": [{"for": {"t": "range(steps)", "b": "range(16)"}, "kernel": "step", "arguments": {"x": "X[b]"}}],
        },
        "kernels": [{"name": "step", "arguments": [argument], "implementations": implementations}],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "many.tutti").write_text(json.dumps(project))
        Path(folder, "step.c").write_text("void step(int* x) { ++*x; }")
        Path(folder, "step.cu").write_text('extern "C" __global__ void step(int* x) { ++*x; }')

        def seconds(steps: int) -> float:
            start = time.perf_counter()
            words = [tutti, "run", folder, f"--device={device}", f"--set=steps={steps}"]
            subprocess.run(words, capture_output=True, check=True)
            return time.perf_counter() - start

        few, many = (statistics.median(seconds(steps) for _ in range(3)) for steps in (1, 6001))
    print(f"tutti run on {device}: {1e6 * (many - few) / (16 * 6000):.1f} µs for each of 96,000 tasks")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="+")
    parser.add_argument("--tutti", default=str(ROOT / "build/bin/tutti"))
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    for device in options.devices:
        cost_of_a_task(options.tutti, device)
    for graph in GRAPHS:
        measure(options.tutti, options.devices, options.repeats, *graph)


if __name__ == "__main__":
    main()
