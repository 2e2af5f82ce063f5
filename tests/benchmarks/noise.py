"""Whether a CPU sweep finds the true best beside busy neighbours, and whether it calls identical variants a tie.

The kernel's work is in proportion to a table's entry for its parameter, so the best is known without any timing. Four
busy loops run during the first half of the sweep or, every other time, from its middle to its end.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

VARIANTS = 16
SOURCE = """
void churn(int n, const float* x, float* y) {
#pragma omp parallel for if (THREADED)
    for (int i = 0; i < n; ++i) {
        unsigned long state = i;
        for (long step = 0; step < 1000L * STEPS; ++step) state = state * state + 12345;
        y[i] = 2 * x[i] + (state == 42);
    }
}
"""


def start(tutti: str, folder: Path, steps: list[int], length: int, threaded: bool) -> "subprocess.Popen[bytes]":
    (folder / "churn.c").write_text(SOURCE)
    (folder / "churn.lanai").write_text(f"V = range({len(steps)})\nSTEPS = {steps}[V]\nTHREADED = {threaded}\n")
    buffer: dict[str, Any] = {"type": "float32", "length": length}
    arguments: list[dict[str, Any]] = [
        {"name": "n", "type": "int32", "value": length},
        {"name": "x", **buffer},
        {"name": "y", "access": "write", **buffer},
    ]
    implementation = {
        "source": "churn.c",
        "space": "churn.lanai",
        "macros": ["V", "STEPS", "THREADED"],
        "default": {"V": 0},
        "reference": "default",
    }
    kernel = {"name": "churn", "arguments": arguments, "implementations": [implementation]}
    (folder / "churn.tutti").write_text(json.dumps({"tutti": 1, "kernels": [kernel]}))
    command = [tutti, "tune", str(folder), "--device", "openmp", "--strategy", "exhaustive", "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def best_of(sweep: "subprocess.Popen[bytes]") -> dict[str, Any]:
    best: dict[str, Any] = json.loads(sweep.communicate()[0])["best"]
    return best


def wait_for_rows(tutti: str, folder: Path, rows: int, sweep: "subprocess.Popen[bytes]") -> None:
    while sweep.poll() is None:
        answer = subprocess.run([tutti, "results", str(folder), "--json"], capture_output=True, check=False)
        if answer.returncode == 0 and json.loads(answer.stdout)["rows"] >= rows:
            return
        time.sleep(0.03)


def finds_the_best(tutti: str, seed: int) -> bool:
    steps = [round(100 * 1.08**place) for place in range(VARIANTS)]  # Each has 8% more work than the last.
    random.Random(seed).shuffle(steps)
    loops: list[subprocess.Popen[bytes]] = []

    def toggle_loops() -> None:
        count = 0 if loops else 4
        while loops:
            loops[-1].kill()
            loops.pop().wait()
        loops.extend(subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count))

    with tempfile.TemporaryDirectory() as name:
        try:
            if seed % 2 == 0:
                toggle_loops()
            sweep = start(tutti, Path(name), steps, (4, 60)[seed // 2 % 2], threaded=seed // 4 % 2 == 1)
            wait_for_rows(tutti, Path(name), VARIANTS // 2, sweep)
            toggle_loops()
            return bool(steps[best_of(sweep)["config"]["V"]] == min(steps))
        finally:
            if loops:
                toggle_loops()


def calls_it_a_gain(tutti: str, seed: int) -> bool:
    with tempfile.TemporaryDirectory() as name:
        best = best_of(start(tutti, Path(name), [100] * 8, (2, 20)[seed % 2], threaded=seed // 2 % 2 == 1))
    return not best.get("tie", best["speedup"] == 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tutti", default="build/bin/tutti")
    parser.add_argument("--sweeps", type=int, default=20)
    options = parser.parse_args()
    missed = [seed for seed in range(options.sweeps) if not finds_the_best(options.tutti, seed)]
    print(f"The true best won in {options.sweeps - len(missed)} of {options.sweeps} sweeps. Missed seeds: {missed}")
    gains = [seed for seed in range(options.sweeps) if calls_it_a_gain(options.tutti, seed)]
    print(f"Identical variants were called different in {len(gains)} of {options.sweeps} sweeps. Seeds: {gains}")


if __name__ == "__main__":
    main()
