"""Measures every configuration of the kernels in kernels/ on a GPU, and writes the files that search_carry_over reads."""

import argparse
import csv
import gzip
import json
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE / "kernels" / "kernels.tutti"
RESOURCES = ["registers", "spill_bytes", "shared_bytes", "occupancy"]


def compact(full: Path) -> bytes:
    """Keeps the parameters, the time and the compiler's figures. A configuration that failed has no time."""
    with full.open(newline="") as file:
        rows = list(csv.DictReader(file))
    columns = list(rows[0])
    parameters = columns[: columns.index("time_ms")]
    lines = [[*parameters, "time_ms", *RESOURCES]]
    for row in sorted(rows, key=lambda row: [int(row[name]) for name in parameters]):
        time = f"{float(row['time_ms']):.5g}" if row["status"] == "ok" else ""
        resources = [f"{float(row[name]):g}" if row.get(name) else "" for name in RESOURCES]
        lines.append([*(row[name] for name in parameters), time, *resources])
    return gzip.compress("".join(",".join(line) + "\n" for line in lines).encode(), mtime=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpu", help="the GPU's name in the files' names, such as H200")
    parser.add_argument("kernels", nargs="*", help="default: all")
    parser.add_argument("--tutti", default="tutti", help="the program")
    parser.add_argument("--output", type=Path, default=HERE / "recorded", help="the folder to write to")
    parser.add_argument("--time-limit", default="600", help="for each kernel, in seconds")
    options = parser.parse_args()
    options.output.mkdir(parents=True, exist_ok=True)
    for kernel in options.kernels or [kernel["name"] for kernel in json.loads(PROJECT.read_text())["kernels"]]:
        with tempfile.TemporaryDirectory() as folder:
            database, full = Path(folder, "results.sqlite"), Path(folder, "results.csv")
            sweep = ["--kernel", kernel, "--strategy", "exhaustive", "--time-limit", options.time_limit]
            subprocess.run([options.tutti, "tune", PROJECT, "--db", database, *sweep], check=True)
            subprocess.run([options.tutti, "results", database, "--csv", full], check=True, capture_output=True)
            (options.output / f"{kernel}_{options.gpu}.csv.gz").write_bytes(compact(full))


if __name__ == "__main__":
    main()
