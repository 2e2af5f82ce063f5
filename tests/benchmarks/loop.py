"""Takes a copy of projects/pipeline round the loop, and times the untuned, tuned and planned runs in turns."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("--tutti", default=str(ROOT / "build/bin/tutti"))
    parser.add_argument("--set", action="append", default=[], help="one of the graph's sizes")
    parser.add_argument("--keep", type=Path, help="a new folder for the project, the traces and the plan")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = options.keep or Path(name) / "pipeline"
        shutil.copytree(ROOT / "projects/pipeline", folder, ignore=shutil.ignore_patterns("*.sqlite*"))

        def tutti(*words: str) -> Any:
            command = [str(Path(options.tutti).resolve()), *words, "--json"]
            environment = {**os.environ, "TUTTI_CACHE_DIR": f"{name}/cache"}
            return json.loads(subprocess.check_output(command, cwd=folder, env=environment))

        graph = [".", f"--device={options.device}", *(f"--set={size}" for size in options.set)]
        run = ["run", *graph, "--repeats=21"]
        tutti("tune", *graph, "--graph", "--budget=12")
        tutti(*run, "--trace=tuned.json")
        tutti("trace", "tuned.json", "--scenario=shared.json")
        tutti("plan", "shared.json", "--output=plan.json")
        steps: dict[str, list[str]] = {"untuned": ["--untuned"], "tuned": [], "planned": ["--plan=plan.json"]}
        rounds = [
            {step: tutti(*run, *words, f"--trace={step}.json") for step, words in steps.items()} for _ in range(3)
        ]
    for step in steps:
        times = [runs[step]["makespan_ms"] for runs in rounds]
        verified = all(runs[step]["verified"] for runs in rounds)
        print(f"{step}: {statistics.median(times):.3f} ms ({min(times):.3f} to {max(times):.3f}), verified: {verified}")
    print(rounds[-1]["planned"]["plan"])


if __name__ == "__main__":
    main()
