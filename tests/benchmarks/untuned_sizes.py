#!/usr/bin/env python3
"""What the exported rule gets on GEMM shapes that were not tuned, beside tuning each of them.

    untuned_sizes.py TUTTI FOLDER [DEVICE]

It sweeps a part of projects/gemm's space exhaustively, at 12 shapes for the rule and at 20 others. A C program then
asks the exported header for each of the others. FOLDER keeps the results, so a second run only exports and scores.
"""

import json
import math
import random
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

TUTTI, FOLDER = sys.argv[1], Path(sys.argv[2]).resolve()
DEVICE = sys.argv[3] if len(sys.argv) > 3 else "cuda:0"
NARROWED = {"THREAD_M": "[4, 8]", "THREAD_N": "[4, 8]", "VECTOR": "[4]", "WARP_COLUMNS": "[8]", "MIN_BLOCKS": "[1]"}
TUNED = [(side, side, side) for side in (256, 512, 1024, 2048, 3072)] + [
    (128, 4096, 1024),
    (4096, 128, 1024),
    (512, 2048, 512),
    (2048, 512, 2048),
    (1024, 1024, 4096),
    (3072, 3072, 256),
    (1536, 1536, 1024),
]


def untuned_shapes() -> list[tuple[int, ...]]:
    """Multiples of 64, spread evenly over the logarithm."""
    draw = random.Random(0)
    return [tuple(64 * round(2 ** draw.uniform(1.6, 6)) for _ in range(3)) for _ in range(20)]


def sweep(name: str, shapes: list[tuple[int, ...]]) -> Path:
    folder = FOLDER / name
    if not folder.exists():
        shutil.copytree(Path(__file__).parents[2] / "projects/gemm", folder, ignore=shutil.ignore_patterns("*.sqlite*"))
        project = json.loads((folder / "gemm.tutti").read_text())
        project["kernels"][0]["sizes"] = [dict(zip("MNK", shape, strict=True)) for shape in shapes]
        project["kernels"][0]["implementations"][0]["default"].update(VECTOR=4, WARP_COLUMNS=8)
        (folder / "gemm.tutti").write_text(json.dumps(project))
        lines = (folder / "gpu.lanai").read_text().split("\n")
        names = [line.split(" = ")[0] for line in lines]
        narrowed = [f"{n} = {NARROWED[n]}" if n in NARROWED else line for n, line in zip(names, lines, strict=True)]
        (folder / "gpu.lanai").write_text("\n".join(narrowed))
        subprocess.run(
            [TUTTI, "tune", folder, "--device", DEVICE, "--strategy=exhaustive"], check=True, capture_output=True
        )
    return folder


def chosen_flags(folder: Path, shapes: list[tuple[int, ...]]) -> list[str]:
    subprocess.run([TUTTI, "export", folder, "-o", FOLDER / "tuned.h"], check=True)
    calls = "".join(f'puts(sgemm_choose(0, 0, {m}, {n}, {k}, &c) < 0 ? "" : c.flags);' for m, n, k in shapes)
    (FOLDER / "ask.c").write_text(f'#include "tuned.h"\n#include <stdio.h>\nint main() {{ sgemm_config c; {calls} }}\n')
    subprocess.run(["cc", FOLDER / "ask.c", "-o", FOLDER / "ask"], check=True)
    return subprocess.run([FOLDER / "ask"], check=True, capture_output=True, text=True).stdout.splitlines()


def main() -> None:
    shapes = untuned_shapes()
    tuned, untuned = sweep("tuned", list(TUNED)), sweep("untuned", shapes)
    database = sqlite3.connect(untuned / "results.sqlite")
    query = """SELECT json_extract(variant, '$.flags'), time_ns FROM results JOIN experiments ON experiments.id = experiment
               WHERE status = 'ok' AND size = ?"""
    chosen = chosen_flags(tuned, shapes)
    shares = []
    for shape, flags in zip(shapes, chosen, strict=True):
        size = json.dumps(dict(zip("MNK", shape, strict=True)), separators=(",", ":"))
        times = {" ".join(json.loads(own)): time for own, time in database.execute(query, (size,))}
        if flags not in times:
            print(f"{shape}: nothing is offered")
            continue
        shares.append(min(times.values()) / times[flags])
        print(f"{shape}: {shares[-1]:.1%} of the best of {len(times)}")
    mean = math.exp(sum(map(math.log, shares)) / len(shares))
    print(
        f"{len(set(chosen))} configurations on {len(shares)} shapes: {mean:.1%} in the geometric mean, {min(shares):.1%} at worst"
    )


main()
