"""Plants seeded faults in the example kernels, and counts those that Tutti would let win.

Each mutant is one edit: a dropped term, an index off by one, a missing barrier or reset, or an early return. Tutti gets
it as a variant beside the untouched kernel, with the default tolerances. A mutant that it accepts is then built apart
from Tutti, run on other inputs, and compared with NumPy in double precision, since some edits change nothing. Last,
the untouched kernels are swept over configurations that add up in other orders, and none may be refused.
Needs NumPy and PyOpenCL.
"""

import argparse
import ctypes
import json
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy

PROJECTS = Path(__file__).resolve().parents[2] / "projects"
Array = Any
Problem = tuple[list[Any], int, Array]  # The arguments, the place of the output, and its right answer.

EDITS = {
    "dropped term": [(r" [+-] [\w.]+(\[[^\]]*\])?( \* [\w.]+(\[[^\]]*\])?)*(?=[;)\] ])", ""), (r"\+=", "=")],
    "off by one": [(r"(?<=\w) < ", " + 1 < "), (r"(?<=\w) < ", " <= "), (r"= 0;", "= 1;"), (r"(?<=\w)\]", " + 1]")],
    "missing barrier": [(r"BARRIER\(\);|barrier\(\w+\);", ";"), (r"(?<=schedule\(dynamic, 16\))", " nowait")],
    "missing reset": [
        (r"\bfloat (?=\w+(\[\w+\])? = \{?0)", "static float "),
        (r"\w+(\[\w+\])+ = (0|\(Vector\)\{0\});", ";"),
    ],
    "early return": [(r"(?m)^(?= +for \()", "return;"), (r"(?m)^(?= +for \()", "if (EARLY) return;")],
}


def uniform(count: int, low: float = -1) -> Array:
    return numpy.random.default_rng(count).uniform(low, 1, count).astype(numpy.float32)


def stencil(image: Array, weights: Array) -> Array:
    windows = numpy.lib.stride_tricks.sliding_window_view(image.astype(float), weights.shape)
    return numpy.einsum("yxij,ij->yx", windows, weights)


def blank(count: int) -> Array:
    return numpy.full(count, numpy.nan, numpy.float32)


def gemm(m: int, n: int, k: int) -> Problem:
    a, b, c = uniform(m * k), uniform(k * n), uniform(m * n)
    right = 1.5 * a.reshape(m, k).astype(float) @ b.reshape(k, n) + 0.5 * c.reshape(m, n)
    return [*numpy.int32([m, n, k]), numpy.float32(1.5), a, b, numpy.float32(0.5), c], 7, right


def spmv(rows: int) -> Problem:
    starts = numpy.concatenate([[0], numpy.cumsum(numpy.arange(rows) % 64 + 1)]).astype(numpy.int32)
    columns = numpy.random.default_rng(1).integers(0, rows, starts[-1], numpy.int32)
    values, x = uniform(starts[-1]), uniform(rows)
    right = 0.5 * numpy.add.reduceat(values.astype(float) * x[columns], starts[:-1])
    # A struct of an int and a float travels as one 64-bit integer does.
    problem = numpy.frombuffer(numpy.int32(rows).tobytes() + numpy.float32(0.5).tobytes(), numpy.int64)[0]
    return [problem, starts, columns, values, x, blank(rows)], 5, right


def blur(side: int) -> Problem:
    image, taps = uniform((side + 10) ** 2, 0), numpy.array([1, 8, 28, 56, 70, 56, 28, 8, 1]) / 256
    right = stencil(image.reshape(side + 10, -1), numpy.outer(taps, taps))
    return [numpy.int32(side), image, blank(right.size)], 2, right


def edges(side: int) -> Problem:
    image, sobel = uniform((side + 2) ** 2, 0), numpy.outer([1, 2, 1], [-1, 0, 1])
    right = numpy.hypot(*(stencil(image.reshape(side + 2, -1), weights) for weights in (sobel, sobel.T)))
    return [numpy.int32(side), image, blank(right.size)], 2, right


def smooth(side: int) -> Problem:
    image = uniform(side**2, 0)
    right = 0.125 * image.reshape(side, side).astype(float)
    for row in range(1, side):
        right[row] += 0.875 * right[row - 1]
    return [numpy.int32(side), image, blank(right.size)], 2, right


def convolve(width: int, height: int) -> Problem:
    image, weights = uniform((width + 6) * (height + 6)), uniform(49)
    right = stencil(image.reshape(height + 6, -1), weights.reshape(7, 7))
    return [*numpy.int32([width, height]), image, blank(right.size), weights, 4 * 22 * 38], 3, right


def nbody(n: int) -> Problem:
    bodies = uniform(4 * n, 0)
    places, masses = bodies.reshape(n, 4)[:, :3].astype(float), bodies[3::4]
    gaps = places[None] - places[:, None]
    right = (gaps * (masses / (0.001 + (gaps**2).sum(2)) ** 1.5)[..., None]).sum(1) / n
    return [numpy.int32(n), bodies, blank(3 * n)], 2, right


@dataclass
class Subject:
    project: str
    kernel: str
    source: str  # That of the implementation.
    size: dict[str, int]
    problem: Callable[..., Problem]
    configuration: dict[str, Any] = field(default_factory=dict)  # Beside the default.
    header: str = ""  # Where the code is, if not in the source.
    launch: tuple[tuple[int, ...], tuple[int, ...]] = ((), ())  # The threads and the block, in OpenCL.


SUBJECTS = [
    Subject("gemm", "sgemm", "gemm.c", {"M": 150, "N": 300, "K": 410}, gemm),
    Subject("gemm", "sgemm", "gemm.cl", {"M": 128, "N": 192, "K": 64}, gemm, {}, "tiled.h", ((768, 2), (256, 1))),
    Subject("spmv", "spmv", "spmv.c", {"rows": 4096}, spmv),
    Subject("pipeline", "blur", "cpu.c", {"side": 300}, blur, {"SEPARATE": True}),
    Subject("pipeline", "edges", "cpu.c", {"side": 300}, edges),
    Subject("pipeline", "smooth", "cpu.c", {"side": 300}, smooth),
    Subject(
        "convolution",
        "convolve",
        "convolve.cl",
        {"width": 100, "height": 75},
        convolve,
        {"STAGED": True, "ROWS": 2},
        launch=((112, 48), (16, 16)),
    ),
    Subject(
        "nbody",
        "accelerate",
        "nbody.cl",
        {"n": 1000},
        nbody,
        {"SPLIT": 2, "SUM": "tiled"},
        "nbody.h",
        ((2048,), (256,)),
    ),
]


def copy_project(subject: Subject, folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the project's kernel, at the subject's size and with no tolerance, and its one implementation."""
    shutil.copytree(PROJECTS / subject.project, folder, ignore=shutil.ignore_patterns("*.sqlite*", "*.tutti"))
    text = re.sub(r"(?m)^ *//.*", "", next((PROJECTS / subject.project).glob("*.tutti")).read_text())
    kernel = next(one for one in json.loads(text)["kernels"] if one["name"] == subject.kernel)
    implementation = next(one for one in kernel["implementations"] if one["source"] == subject.source)
    for key in ("tolerance", "sizes", "record", "objectives"):
        kernel.pop(key, None)
    implementation["size"] = subject.size
    implementation["default"].update(subject.configuration)
    kernel.update(samples=3, timeout=2, implementations=[implementation])
    return kernel, implementation


def sweep(tutti: str, folder: Path, kernel: dict[str, Any], options: list[str]) -> list[tuple[dict[str, Any], str]]:
    (folder / "project.tutti").write_text(json.dumps({"tutti": 1, "kernels": [kernel]}))
    device = "opencl" if kernel["implementations"][0]["source"].endswith(".cl") else "openmp"
    subprocess.run([tutti, "tune", str(folder), "--device", device, *options], check=True, capture_output=True)
    rows = sqlite3.connect(folder / "results.sqlite").execute("SELECT configuration, status FROM results")
    return [(json.loads(configuration), status) for configuration, status in rows]


def mutants_of(subject: Subject) -> list[tuple[str, str]]:
    """Every edit of the code that the subject runs, with its kind."""
    text = (PROJECTS / subject.project / (subject.header or subject.source)).read_text()
    text = re.sub(r"//.*", "", text)
    ends = {"spmv": "void plain", "accelerate": "KERNEL void reference", "blur": "void edges", "edges": "void smooth"}
    first = text.index(f"void {subject.kernel}") if subject.project == "pipeline" else 0
    last = text.index(ends[subject.kernel]) if subject.kernel in ends else len(text)
    # In C, it works on its first call only. OpenCL has no static variables, so there a whole group leaves.
    early = "get_group_id(0) == 1" if subject.source.endswith(".cl") else "({ static int calls; calls++ > 0; })"
    return [
        (kind, text[: match.start()] + replacement.replace("EARLY", early) + text[match.end() :])
        for kind, edits in EDITS.items()
        for pattern, replacement in edits
        for match in re.finditer(pattern, text)
        if first <= match.start() < last
    ]


def run_apart(subject: Subject, folder: Path, macros: list[str]) -> bool:
    """Whether three calls in a row are right."""
    source = folder / ("chosen" + Path(subject.source).suffix)
    if subject.launch[0]:
        import pyopencl as cl

        queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        program = cl.Program(queue.context, source.read_text()).build([f"-I{folder}", *macros], cache_dir=False)
        function = getattr(program, subject.kernel)
    else:
        library = folder / "apart.so"
        subprocess.run(["cc", "-O2", "-fopenmp", "-shared", "-fPIC", *macros, source, "-o", library, "-lm"], check=True)
        function = getattr(ctypes.CDLL(str(library)), subject.kernel)
    for _ in range(3):
        arguments, output, right = subject.problem(*subject.size.values())
        passed = []
        for one in arguments:
            if not subject.launch[0]:
                kind = numpy.ctypeslib.as_ctypes_type(one.dtype)
                passed.append(one.ctypes.data_as(ctypes.c_void_p) if one.shape else kind(one))
            elif isinstance(one, int):
                passed.append(cl.LocalMemory(one))
            else:
                passed.append(cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=one) if one.shape else one)
        if subject.launch[0]:
            function(queue, *subject.launch, *passed)
            cl.enqueue_copy(queue, arguments[output], passed[output])
        else:
            function(*passed)
        if not numpy.allclose(arguments[output], right.ravel(), 2e-5, 2e-5 * numpy.abs(right).mean()):
            return False
    return True


def is_right(index: int, folder: Path, configuration: dict[str, Any]) -> bool:
    macros = [f"-D{name}={int(value) if isinstance(value, bool) else value}" for name, value in configuration.items()]
    command = [sys.executable, __file__, "--apart", json.dumps([index, str(folder), macros])]
    try:
        return subprocess.run(command, capture_output=True, timeout=60, check=False).returncode == 0
    except subprocess.TimeoutExpired:
        return False


def try_mutants(tutti: str, index: int, mutants: list[tuple[str, str]], folder: Path) -> list[tuple[str, str]]:
    """Each mutant's kind and fate."""
    subject = SUBJECTS[index]
    kernel, implementation = copy_project(subject, folder)
    source = (folder / subject.source).read_text()
    texts = [(folder / (subject.header or subject.source)).read_text(), *(text for _, text in mutants)]
    chosen = folder / ("chosen" + Path(subject.source).suffix)
    with chosen.open("w") as file:
        for number, text in enumerate(texts):
            whole = source.replace(f'#include "{subject.header}"', text) if subject.header else text
            file.write(f"#if MUTANT == {number}\n{whole}\n#endif\n")
    with (folder / implementation["space"]).open("a") as space:
        space.write(f"\nMUTANT = range({len(texts)})\n")
    pins = [f"--set={name}={value!r}" for name, value in implementation["default"].items()]
    implementation["source"] = chosen.name
    implementation["default"]["MUTANT"] = 0
    implementation.get("macros", []).append("MUTANT")
    fates = []
    for configuration, status in sweep(tutti, folder, kernel, ["--strategy=exhaustive", *pins]):
        number = configuration["MUTANT"]
        right = status == "ok" and is_right(index, folder, configuration)
        if number == 0:
            assert right, f"the untouched {subject.source} is not right"
            continue
        fate = status if status != "ok" else "harmless" if right else "WRONG, BUT ACCEPTED"
        fates.append((mutants[number - 1][0], fate))
        if status == "ok" and not right:
            print(*(line for line in texts[number].splitlines() if line not in re.sub(r"//.*", "", texts[0])))
    return fates


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tutti", default="build/bin/tutti")
    parser.add_argument("--count", type=int, default=240, help="of mutants, some of which will not compile")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--apart", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.apart:
        index, name, macros = json.loads(options.apart)
        sys.exit(0 if run_apart(SUBJECTS[index], Path(name), macros) else 1)

    everything = [(index, mutant) for index, subject in enumerate(SUBJECTS) for mutant in mutants_of(subject)]
    random.Random(options.seed).shuffle(everything)
    # The kinds take turns, so that the rare ones are all there.
    by_kind = [[one for one in everything if one[1][0] == kind] for kind in EDITS]
    drawn = [ones[turn] for turn in range(options.count) for ones in by_kind if turn < len(ones)][: options.count]
    fates: list[tuple[str, str]] = []
    refused = reordered = 0
    with tempfile.TemporaryDirectory() as scratch:
        for index, subject in enumerate(SUBJECTS):
            own = [mutant for owner, mutant in drawn if owner == index]
            fates += try_mutants(options.tutti, index, own, Path(scratch) / str(index))
            folder = Path(scratch) / f"{index} untouched"
            results = sweep(
                options.tutti, folder, copy_project(subject, folder)[0], ["--strategy=random", "--budget=10"]
            )
            reordered += len(results)
            refused += sum(status != "ok" for _, status in results)
    for kind in EDITS:
        own_fates = [fate for one, fate in fates if one == kind]
        print(f"{kind}:", ", ".join(f"{own_fates.count(fate)} {fate}" for fate in sorted(set(own_fates))))
    built = sum(fate != "compile_error" for _, fate in fates)
    print(f"Wrong variants accepted: {sum(fate.isupper() for _, fate in fates)} of {built} mutants that compile")
    print(f"Right configurations refused: {refused} of {reordered}")


if __name__ == "__main__":
    main()
