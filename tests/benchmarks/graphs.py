"""Times the Cholesky and audio graphs under heft, beside each device alone and beside roundrobin."""

import argparse
import json
import subprocess
import tempfile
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("devices", nargs="+")
    parser.add_argument("--tutti", default=str(ROOT / "build/bin/tutti"))
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    for graph in GRAPHS:
        measure(options.tutti, options.devices, options.repeats, *graph)


if __name__ == "__main__":
    main()
