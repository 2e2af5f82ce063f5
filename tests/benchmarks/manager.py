"""How well the manager of `tutti tune --mpi` keeps ranks busy whose kernels only sleep, and its greatest rate."""

import json
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

TUTTI = Path(__file__).resolve().parents[2] / "build/bin/tutti"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--mca", "oob_tcp_if_include", "lo"]

# Every launch notes when it began.
KERNEL = r"""
#include <fcntl.h>
#include <time.h>
#include <unistd.h>
#include <stdio.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + t.tv_nsec / 1e9; }
void nap(int microseconds, float* out) {
    static int log;
    if (!log) log = open("naps", O_WRONLY | O_APPEND | O_CREAT, 0666);
    dprintf(log, "%d %.6f\n", x, now());
    if (microseconds) usleep(microseconds);
    *out = x;
}
"""


def stage(folder: Path, count: int, seconds: float) -> None:
    """A configuration is one untimed launch and one sample, which together sleep that long."""
    arguments = [
        {"name": "microseconds", "type": "int32", "value": round(seconds * 1e6 / 2)},
        {"name": "out", "type": "float32", "length": 1, "access": "write"},
    ]
    kernel = {
        "name": "nap",
        "samples": 1,
        "arguments": arguments,
        "implementations": [{"source": "nap.c", "space": "nap.lanai"}],
    }
    (folder / "nap.tutti").write_text(json.dumps({"tutti": 1, "kernels": [kernel]}))
    (folder / "nap.c").write_text(KERNEL)
    (folder / "nap.lanai").write_text(f"x = range({count})\n")
    subprocess.run(
        [TUTTI, "stage", folder, "--device", "openmp:0", "-o", folder / "staged"], check=True, capture_output=True
    )


def sweep(ranks: int, count: int, seconds: float) -> tuple[float, float]:
    """The seconds from the first configuration's start to the last one's end, and those of the whole job."""
    with tempfile.TemporaryDirectory() as name:
        staged = Path(name) / "staged"
        stage(Path(name), count, seconds)
        start = time.monotonic()
        command = [*MPIRUN, "-n", str(ranks), str(TUTTI), "tune", str(staged), "--mpi", "--strategy", "exhaustive"]
        subprocess.run(command, check=True, capture_output=True)
        whole = time.monotonic() - start
        with closing(sqlite3.connect(staged / "results.sqlite")) as database:
            assert database.execute("SELECT count(*) FROM results WHERE status = 'ok'").fetchone() == (count,)
        firsts: dict[str, float] = {}
        for line in (staged / "naps").read_text().splitlines():
            configuration, begun = line.split()
            firsts.setdefault(configuration, float(begun))
        return max(firsts.values()) + seconds - min(firsts.values()), whole


def main() -> None:
    ranks, count = 32, 4800
    for seconds in (0.05, 0.5):
        span, whole = sweep(ranks, count, seconds)
        ideal = count * seconds / ranks
        print(
            f"{ranks} ranks, {seconds} s a configuration: {ideal / span:.1%} busy; {ideal / whole:.1%} of the whole job"
        )
    span, _ = sweep(ranks, count, 0)
    print(f"{ranks} ranks that do not sleep: {count / span:.0f} configurations a second")


if __name__ == "__main__":
    main()
