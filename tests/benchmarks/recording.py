"""What `tutti record` sees of a PyTorch training step, and what it costs, beside PyTorch's own profiler.

    python3 tests/benchmarks/recording.py [--tutti PATH] [--rounds 3]

It needs an NVIDIA GPU. The model is small, so that the host's time for each launch decides the step's time.
"""

import argparse
import collections
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

STEPS = 60


def train(profile_file: str | None) -> None:
    """Prints the median time of a step."""
    import torch

    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(256, 4, batch_first=True)
    model = torch.nn.TransformerEncoder(layer, 6).cuda()
    optimizer = torch.optim.AdamW(model.parameters())
    batch = torch.randn(8, 128, 256, device="cuda")

    def step() -> float:
        start = time.perf_counter()
        optimizer.zero_grad()
        model(batch).square().mean().backward()
        optimizer.step()
        torch.cuda.synchronize()
        return time.perf_counter() - start

    for _ in range(5):
        step()
    # With the GPU's activity alone, PyTorch's profiler is at its lightest.
    profiler = torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) if profile_file else None
    with profiler or contextlib.nullcontext(), torch.cuda.nvtx.range("measured"):
        times = [step() for _ in range(STEPS)]
    if profiler:
        profiler.export_chrome_trace(profile_file)
    print(statistics.median(times))


def kernels_in(trace: Path) -> collections.Counter[str]:
    """Within the range "measured", if the trace has it."""
    events = [event for event in json.loads(trace.read_text())["traceEvents"] if event.get("ph") == "X"]
    start = min((event["ts"] for event in events if event["name"] == "measured"), default=0)
    return collections.Counter(
        event["name"] for event in events if event.get("cat") == "kernel" and event["ts"] >= start
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tutti", default="build/bin/tutti")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--train", nargs="?", const="", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.train is not None:
        train(options.train or None)
        return
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "tutti.json"), Path(folder, "torch.json")
        program = [sys.executable, __file__, "--train"]
        commands = {
            "alone": program,
            "PyTorch's profiler": [*program, str(theirs)],
            "tutti record": [options.tutti, "record", "-o", str(ours), "--", *program],
        }
        times = collections.defaultdict(list)
        for _ in range(options.rounds):
            for name, command in commands.items():
                printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
                times[name].append(1000 * float(printed))
        for name, own in times.items():
            print(f"{name:20} {statistics.median(own):6.2f} ms a step ({min(own):.2f} to {max(own):.2f})")
        recorded, profiled = kernels_in(ours), kernels_in(theirs)
        print(f"kernels: {recorded.total()} recorded, {profiled.total()} in PyTorch's profiler")
        print(f"names whose counts differ: {list((recorded - profiled) + (profiled - recorded))}")


if __name__ == "__main__":
    main()
