"""Times `tutti space` beside BONSAI's generated loops and Kernel Tuner's Searchspace, and weighs a large space.

Tutti is timed as a whole process, once counting and once writing every configuration as CSV. Kernel Tuner is timed
over its Searchspace constructor alone. Needs kernel-tuner, and the public data in $TUTTI_SHARED_DATA or ../shared/data.
"""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from kernel_tuner.searchspace import Searchspace

ROOT = Path(__file__).resolve().parents[2]
TUTTI = ROOT / "build/bin/tutti"
DATA = Path(os.environ.get("TUTTI_SHARED_DATA", ROOT / "../shared/data"))


def seconds(*command: object, repeats: int = 21) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([str(word) for word in command], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def peak_megabytes(*command: object) -> str:
    """GNU time starts the command, because a child of this process would begin with its size."""
    words = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    kilobytes = subprocess.run(words, check=True, capture_output=True, text=True).stderr.split()[-1]
    return f"{int(kilobytes) * 1024 / 1e6:.0f} MB"


def gemm(folder: Path) -> None:
    subprocess.run(["cc", "-O2", DATA / "../tools/gemm_loops.c", "-o", folder / "loops"], check=True)
    theirs = seconds(folder / "loops", 1024, 2, repeats=5)
    counted = seconds(TUTTI, "space", DATA / "lanai/gemm.lanai")
    listed = seconds(TUTTI, "space", DATA / "lanai/gemm.lanai", "--csv", folder / "out.csv")
    print(f"gemm.lanai: loops {theirs:.3f} s; count {counted:.3f} s, {theirs / counted:.0f}x; CSV {listed:.3f} s")


def t1(folder: Path) -> None:
    for row in csv.DictReader((DATA / "t1/expected.csv").read_text().splitlines()):
        if int(row["cartesian"]) <= 10**5:
            continue
        file = DATA / "t1" / row["file"]
        space = json.loads(file.read_text())["ConfigurationSpace"]
        values = {entry["Name"]: list(eval(str(entry["Values"]))) for entry in space["TuningParameters"]}
        times = []
        for _ in range(3):
            start = time.perf_counter()
            size = Searchspace(values, [entry["Expression"] for entry in space["Conditions"]], 10**9).size
            times.append(time.perf_counter() - start)
        theirs = statistics.median(times)
        counted = seconds(TUTTI, "space", file)
        net = counted - seconds(TUTTI, "--version")
        listed = seconds(TUTTI, "space", file, "--csv", folder / "out.csv")
        if size != int(row["valid"]) or len((folder / "out.csv").read_text().splitlines()) != size + 1:
            sys.exit(f"{file.name}: the counts differ")
        print(
            f"{file.name}: Kernel Tuner {theirs:.3f} s; count {counted:.4f} s, {theirs / counted:.0f}x; "
            f"less the start {net:.4f} s, {theirs / net:.0f}x; CSV {listed:.4f} s, {theirs / listed:.0f}x"
        )


def ten_million(folder: Path) -> None:
    names = [f"p{i}" for i in range(7)]
    lines = [f"{name} = range({20 if name == 'p0' else 10})" for name in names]
    lines += ["@condition", f"def odd({', '.join(names)}):", f"    return ({' + '.join(names)}) % 2"]
    (folder / "space.lanai").write_text("\n".join(lines))
    (folder / "k.c").write_text("void k(void) {}")
    kernel = {"name": "k", "implementations": [{"source": "k.c", "space": "space.lanai"}]}
    (folder / "k.tutti").write_text(json.dumps({"tutti": 1, "kernels": [kernel]}))
    os.environ["TUTTI_CACHE_DIR"] = str(folder / "cache")
    print("10 million, to CSV:", peak_megabytes(TUTTI, "space", folder / "space.lanai", "--csv", folder / "out.csv"))
    for strategy in ("auto", "pro", "random"):
        print(f"10 million, {strategy}:", peak_megabytes(TUTTI, "tune", folder, "--strategy", strategy))


if __name__ == "__main__":
    warnings.simplefilter("ignore", SyntaxWarning)  # From Kernel Tuner's rewriting of conditions.
    with tempfile.TemporaryDirectory() as scratch:
        for part in (gemm, t1, ten_million):
            part(Path(scratch))
