"""Measures `tutti trace` on the traces of a job's ranks, beside Holistic Trace Analysis and plain Python.

usage: ranks.py [FOLDER]...

With no folder, it generates 8 ranks, and then 64 with 50 million slices, which take 14 GB of disk. Each program is
timed as a whole process, and its memory is the largest sum over that process and its children. Run it with a Python
that has HolisticTraceAnalysis from PyPI; without that, it compares with plain Python alone.
"""

import gzip
import importlib.util
import json
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from make_job import make_job

TUTTI = Path(__file__).resolve().parents[2] / "build/bin/tutti"
PEER = """
import json, os, sys
os.environ["HTA_DISABLE_NS_ROUNDING"] = "1"
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1], include_last_profiler_step=True)
times = analysis.get_temporal_breakdown(visualize=False)
overlap = analysis.get_comm_comp_overlap(visualize=False)
analysis.get_gpu_kernel_breakdown(visualize=False)
print(times.merge(overlap).to_json(orient="records"))
"""


def kilobytes_of(process: int) -> int:
    """With its children. Pages that they share count once."""
    try:
        lines = Path(f"/proc/{process}/smaps_rollup").read_text().splitlines()
        lists = Path(f"/proc/{process}/task").glob("*/children")
        children = [int(child) for path in lists for child in path.read_text().split()]
    except OSError:
        return 0
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) + sum(map(kilobytes_of, children))


def measure(command: list[object]) -> tuple[float, float, str]:
    """Seconds, megabytes and what it printed. Watching slows a program, so the time comes from a run of its own."""
    words = [str(word) for word in command]
    peak = 0
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as watched:
        while watched.poll() is None:
            peak = max(peak, kilobytes_of(watched.pid))
            time.sleep(0.01)
    start = time.perf_counter()
    printed = subprocess.run(words, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, peak * 1024 / 1e6, printed


def union_of(events: list[dict[str, Any]]) -> float:
    total, reached = 0.0, float("-inf")
    for event in sorted(events, key=lambda event: float(event["ts"])):
        end = event["ts"] + event["dur"]
        total += max(0, end - max(event["ts"], reached))
        reached = max(reached, end)
    return total


def add_operators(events: list[dict[str, Any]], operators: dict[str, float]) -> None:
    """Gives the time of each kernel and copy to the innermost operator round its launch."""
    work: dict[int, float] = defaultdict(float)
    threads = defaultdict(list)
    for event in events:
        if event["cat"] in ("kernel", "gpu_memcpy", "gpu_memset"):
            work[event["args"].get("correlation")] += event["dur"]
        elif event["cat"] in ("cpu_op", "cuda_runtime", "cuda_driver"):
            threads[event["pid"], event["tid"]].append(event)
    for thread in threads.values():
        stack: list[dict[str, Any]] = []
        for event in sorted(thread, key=lambda event: (event["ts"], event["cat"] != "cpu_op", -event["dur"])):
            stack = [outer for outer in stack if outer["ts"] + outer["dur"] > event["ts"]]
            if event["cat"] == "cpu_op":
                stack.append(event)
            elif stack:
                operators[stack[-1]["name"]] += work.pop(event["args"].get("correlation"), 0)


def difference(ours: float, theirs: float) -> float:
    return abs(ours - theirs) / max(theirs, 1)


def compare_with_python(folder: Path, analysis: dict[str, Any]) -> None:
    operators: dict[str, float] = defaultdict(float)
    worst = 0.0
    for path in folder.glob("*.json*"):
        trace = json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
        events = [event for event in trace["traceEvents"] if event.get("ph") == "X" and "cat" in event]
        add_operators(events, operators)
        kernels = [event for event in events if event["cat"] == "kernel"]
        collectives = [kernel for kernel in kernels if "nccl" in kernel["name"].split("(")[0]]
        compute = union_of([kernel for kernel in kernels if "nccl" not in kernel["name"].split("(")[0]])
        rank = trace.get("distributedInfo", {}).get("rank", 0)
        device = next(device for device in analysis["devices"] if device["rank"] == rank)
        wanted = {"compute": compute, "communication": union_of(collectives)}
        wanted["exposed_communication"] = union_of(kernels) - compute
        worst = max(worst, *(difference(device[f"{key}_ns"] / 1000, value) for key, value in wanted.items()))
    ours: dict[str, float] = defaultdict(float)
    for row in analysis["operators"]:
        ours[row["name"]] += row["self_ns"] / 1000
    worst_operator = max((difference(ours[name], value) for name, value in operators.items()), default=0)
    print(f"  against plain Python: devices within {worst:.4%}, {len(operators)} operators within {worst_operator:.4%}")


def compare_with_peer(folder: Path, analysis: dict[str, Any], seconds: float, megabytes: float) -> None:
    peer_seconds, peer_megabytes, printed = measure([sys.executable, "-c", PEER, folder])
    print(f"  HTA: {peer_seconds:.2f} s, {peer_seconds / seconds:.1f}x;", end=" ")
    print(f"{peer_megabytes:.0f} MB, {peer_megabytes / megabytes:.1f}x")
    compute, overlap = 0.0, 0.0
    for row in json.loads(printed.splitlines()[-1]):
        device = next(device for device in analysis["devices"] if device["rank"] == row["rank"])
        compute = max(compute, difference(device["compute_ns"] / 1000, row["compute_time(us)"]))
        if device["communication_ns"] > 0:
            hidden = 100 * (1 - device["exposed_communication_ns"] / device["communication_ns"])
            overlap = max(overlap, abs(hidden - row["comp_comm_overlap_pctg"]))
    print(f"  against HTA: compute within {compute:.4%}, overlap within {overlap:.2f} points")


def run(folder: Path, with_peers: bool = True) -> None:
    seconds, megabytes, printed = measure([TUTTI, "trace", folder, "--analyze", "--json"])
    answer = json.loads(printed)
    print(f"{folder.name}: {answer['slices']:,} slices\n  tutti: {seconds:.2f} s; {megabytes:.0f} MB", flush=True)
    if with_peers:
        compare_with_python(folder, answer["analysis"])
        if importlib.util.find_spec("hta"):
            compare_with_peer(folder, answer["analysis"], seconds, megabytes)


def main() -> None:
    for folder in sys.argv[1:]:
        run(Path(folder))
    for ranks, slices in [] if sys.argv[1:] else [(8, 200_000), (64, 790_000)]:
        with tempfile.TemporaryDirectory() as name:
            job = Path(name) / f"{ranks} ranks"
            make_job(job, ranks, slices)
            run(job, with_peers=ranks == 8)


if __name__ == "__main__":
    main()
