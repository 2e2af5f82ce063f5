"""The time and the peak memory of jobs whose cost could grow faster than they do."""

import argparse
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

RESULTS = 1_000_000
TASKS = 50_000

KERNELS = """
void work(float* out) { *out = 1; }
void put(int* cell) { *cell = 1; }
void get(const int* all, int* cell) { *cell = all[0]; }
"""


class Jobs:
    def __init__(self, tutti: Path, folder: Path) -> None:
        self.tutti = tutti
        self.folder = folder
        (folder / "k.c").write_text(KERNELS)

    def run(self, title: str, *arguments: str) -> None:
        start = time.monotonic()
        process = subprocess.Popen([str(self.tutti), *arguments], cwd=self.folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{title} failed")
        print(f"{title}: {time.monotonic() - start:.2f} s, {usage.ru_maxrss / 1000:.0f} MB", flush=True)

    def traces(self) -> None:
        for slices, depth in (900_000, 1), (900_000, 100), (90_000, 9_000):
            with (self.folder / "deep.json").open("w") as file:
                for number in range(slices):
                    stack, level = divmod(number, depth)
                    times = f'"ts":{stack * 3 * depth + level},"dur":{2 * (depth - level)}'
                    file.write(f'{"," if number else "["}{{"ph":"X","pid":1,"tid":1,"name":"f{level % 40}",{times}}}\n')
                file.write("]")
            self.run(f"trace --analyze, {slices:,} slices {depth:,} deep", "trace", "deep.json", "--analyze")

    def write_graph(self, name: str, read: str, length: int) -> None:
        """Half the tasks each write a cell. Each of the others reads `length` cells from `read`."""
        half = TASKS // 2
        cell = {"name": "cell", "type": "int32", "length": 1, "access": "write"}
        kernels = {"put": [cell], "get": [{"name": "all", "type": "int32", "length": length}, cell]}
        each = {"i": f"range({half})"}
        project = {
            "tutti": 1,
            "kernels": [
                {"name": kernel, "arguments": arguments, "implementations": [{"source": "k.c"}]}
                for kernel, arguments in kernels.items()
            ],
            "graph": {
                "buffers": [{"name": buffer, "type": "int32", "length": half, "expected": 1} for buffer in "xy"],
                "tasks": [
                    {"for": each, "kernel": "put", "arguments": {"cell": "x + i"}},
                    {"for": each, "kernel": "get", "arguments": {"all": read, "cell": "y + i"}},
                ],
            },
        }
        (self.folder / name).write_text(json.dumps(project))

    def graphs(self) -> None:
        self.write_graph("pairs.tutti", "x + i", 1)
        self.write_graph("fan.tutti", "x", TASKS // 2)
        for command in "run", "compare":
            for name in "pairs", "fan":
                self.run(f"{command}, {TASKS:,} tasks as {name}", command, f"{name}.tutti", "--device", "openmp:0")

    def results(self) -> None:
        """One real result is copied to every other configuration of its space."""
        kernel = {
            "name": "work",
            "arguments": [{"name": "out", "type": "float32", "length": 1, "access": "write"}],
            "implementations": [{"source": "k.c", "space": "work.lanai"}],
        }
        (self.folder / "work.tutti").write_text(json.dumps({"tutti": 1, "kernels": [kernel]}))
        (self.folder / "work.lanai").write_text(f"a = range({RESULTS // 1000})\nb = range(1000)\n")
        self.run("One result", "tune", "work.tutti", "--device", "openmp:0", "--budget", "1", "--db", "one.sqlite")
        with closing(sqlite3.connect(self.folder / "one.sqlite")) as database, database:
            values = {row[1]: row[1] for row in database.execute("PRAGMA table_info(results)")}
            values |= {
                "id": "NULL",
                "configuration": "json_object('a', i / 1000, 'b', i % 1000)",
                "time_ns": "1000 + i * 7919 % 100003",
                "revision": "i",
            }
            database.execute(
                f"WITH RECURSIVE numbers(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM numbers LIMIT {RESULTS}) "
                f"INSERT OR IGNORE INTO results SELECT {', '.join(values.values())} "
                "FROM numbers, (SELECT * FROM results LIMIT 1)"
            )
        self.run(f"export, {RESULTS:,} results", "export", "work.tutti", "--db", "one.sqlite")
        self.run(f"merge, {RESULTS:,} new results", "merge", "one.sqlite", "-o", "all.sqlite")
        self.run(f"merge, {RESULTS:,} known results", "merge", "one.sqlite", "-o", "all.sqlite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tutti", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/tutti")
    parser.add_argument("--only", choices=["traces", "graphs", "results"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        os.environ["TUTTI_CACHE_DIR"] = f"{name}/cache"
        jobs = Jobs(options.tutti.resolve(), Path(name))
        for job in jobs.traces, jobs.graphs, jobs.results:
            if options.only in (None, job.__name__):
                job()


if __name__ == "__main__":
    main()
