"""Workgroups a second, and peak memory, of `tutti simulate` at two sizes of several kinds of scenario."""

import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

TUTTI = Path(__file__).resolve().parents[2] / "build/bin/tutti"


def scenario(kind: str, workgroups: int) -> dict[str, Any]:
    """Four kernels whose times share no factor, so that few workgroups end together."""
    kernels = [
        {
            "name": f"k{number}",
            "queue": number,
            "arrival_us": 3.3 * number,
            "workgroups": workgroups // 4,
            "workgroup_size": 64 << number % 3,
            "registers": 32,
            "workgroup_us": length,
            "cu_share": 0.3,
            "workgroup_bytes": 90_000 * number,
        }
        for number, length in enumerate([10.007, 7.001, 13.009, 3.011])
    ]
    gpu: dict[str, Any] = {"preset": "h100"}
    whole: dict[str, Any] = {"gpu": gpu, "kernels": kernels}
    if kind == "one workgroup a CU":
        gpu["max_workgroups_per_cu"] = 1
    elif kind == "left-over":
        whole["policy"] = "leftover"
    elif kind == "shared memory bandwidth":
        gpu.update(memory_gb_s=300, memory_knee=8)
    elif kind == "pipes":
        pipe = {"type": "int32", "capacity": 256, "packets": workgroups}
        whole["pipes"] = [{"name": f"p{n}", "from": f"k{n}", "to": f"k{n + 1}", **pipe} for n in range(3)]
        whole["policy"] = "fixed"
    return whole


def main() -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        for kind in ["adaptive", "left-over", "one workgroup a CU", "shared memory bandwidth", "pipes"]:
            for workgroups in [1_000_000, 50_000_000]:
                Path(file.name).write_text(json.dumps(scenario(kind, workgroups)))
                start = time.perf_counter()
                words = ["/usr/bin/time", "-f%M", str(TUTTI), "simulate", file.name]
                kilobytes = subprocess.run(words, capture_output=True, text=True, check=True).stderr.split()[-1]
                rate = workgroups / (time.perf_counter() - start) / 1e6
                print(f"{kind}, {workgroups:,} workgroups: {rate:.1f} million a second, {int(kilobytes) / 1e3:.1f} MB")


if __name__ == "__main__":
    main()
