"""Times `tutti trace` beside pj_dump and Python's json.load, and then the timeline over 10 million slices.

Each program is timed as a whole process, in turns. Needs a display, and make_paje.py from beside the public data in
$TUTTI_SHARED_DATA or ../shared/data.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TUTTI = ROOT / "build/bin/tutti"
MAKE_PAJE = Path(os.environ.get("TUTTI_SHARED_DATA", ROOT / "../shared/data")) / "../tools/make_paje.py"


def compare(folder: Path, commands: dict[str, list[object]], repeats: int) -> None:
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            start = time.perf_counter()
            words = ["/usr/bin/time", "-f", "%M", *map(str, command)]
            errors = subprocess.run(words, check=True, capture_output=True, text=True, cwd=folder).stderr
            runs[name].append((time.perf_counter() - start, int(errors.split()[-1]) * 1024 / 1e6))
    ours = statistics.median(seconds for seconds, _ in runs["tutti"])
    for name, own in runs.items():
        seconds, megabytes = (statistics.median(column) for column in zip(*own, strict=True))
        print(f"  {name}: {seconds:.3f} s, {seconds / ours:.1f}x; {megabytes:.0f} MB", flush=True)


def make_chrome(path: Path, size: int) -> None:
    """As PyTorch writes it: operators that launch kernels, each with its arguments and a flow."""
    chance = random.Random(1)
    with path.open("w") as out:
        out.write('{"traceEvents": [\n')
        now = 1_712_195_495_519_689_047
        for number in range(size // 1000):
            now += chance.randrange(40_000, 90_000)
            op, call, kernel = (f"{(now + after) // 1000}.{(now + after) % 1000:03}" for after in (0, 5_000, 30_000))
            host, gpu, name = f'"pid": 11, "tid": {11 + number % 2}', '"pid": 0, "tid": 7', chance.randrange(80)
            out.write(
                f'{{"ph": "X", "cat": "cpu_op", "name": "aten::op_{name}", {host}, "ts": {op}, "dur": 21.512,\n'
                f' "args": {{"External id": {number}, "Record function id": 0, "Ev Idx": {number}}}}},\n'
                f'{{"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", {host}, "ts": {call}, "dur": 6.25,\n'
                f' "args": {{"External id": {number}, "cbid": 211, "correlation": {number}}}}},\n'
                f'{{"ph": "s", "id": {number}, {host}, "ts": {call}, "cat": "ac2g", "name": "ac2g"}},\n'
                f'{{"ph": "X", "cat": "kernel", "name": "void at::native::elementwise_kernel<{name}, float>(int)",'
                f' {gpu}, "ts": {kernel}, "dur": {chance.randrange(2_000, 38_000) / 1000},\n'
                f' "args": {{"External id": {number}, "stream": 7, "correlation": {number},'
                f' "registers per thread": 32, "shared memory": 0, "grid": [{name}, 1, 1], "block": [128, 1, 1]}}}},\n'
                f'{{"ph": "f", "id": {number}, {gpu}, "ts": {kernel}, "cat": "ac2g", "name": "ac2g", "bp": "e"}},\n'
            )
        out.write("{}]}\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paje, chrome = folder / "states.trace", folder / "pytorch.json"
        subprocess.run([sys.executable, MAKE_PAJE, "1000000", paje], check=True)
        print("1 million Paje states")
        compare(folder, {"tutti": [TUTTI, "trace", paje], "pj_dump": ["pj_dump", "-q", paje]}, 5)

        make_chrome(chrome, 540_000_000)
        print(f"{chrome.stat().st_size / 1e6:.0f} MB of Chrome JSON")
        load = [sys.executable, "-c", "import json, sys; json.load(open(sys.argv[1]))", chrome]
        compare(folder, {"tutti": [TUTTI, "trace", chrome], "json.load": load}, 3)

        subprocess.run([sys.executable, MAKE_PAJE, "10000000", paje], check=True)
        subprocess.run([ROOT / "build/tests/timeline_frames", paje], check=True)


if __name__ == "__main__":
    main()
