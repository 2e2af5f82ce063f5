"""Finds the program `tutti`, has it tune a project, and reads the results."""

import codecs
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

STATUSES = {
    "correct": "ok",
    "compile": "compile_error",
    "runtime": "runtime_error",
    "timeout": "timeout",
    "correctness": "wrong_result",
}


class Error(Exception):
    """Tutti refused the job, or no configuration worked."""


class TuningWarning(UserWarning):
    """Tuning went on, but not quite as it was asked to."""


class Results(list[dict[str, Any]]):
    """A record for each configuration, with the fastest first: its parameters, `status`, `time_ms` and resources.

    `pandas.DataFrame(results)` makes a table of them.
    """

    project: Path  # It opens in the window.
    best: dict[str, Any]  # The winner's parameters.
    time_ms: float
    verified: bool
    notes: str  # What the program warned of.

    def count_of(self, status: str) -> int:
        return sum(record["status"] == status for record in self)


def is_machine_code(path: Path) -> bool:
    """The `tutti` that pip puts on the PATH is a script, which only leads back here."""
    try:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"
    except OSError:
        return False


def find_program() -> Path:
    if named := os.environ.get("TUTTI_PROGRAM"):
        if not shutil.which(named):
            raise Error(f"TUTTI_PROGRAM is {named}, which is not a program")
        return Path(named)
    package = Path(__file__).resolve().parent
    folders = [package / "program/bin", package / "../../../build/bin", *map(Path, os.get_exec_path())]
    for folder in folders:
        if is_machine_code(folder / "tutti"):
            return (folder / "tutti").resolve()
    raise Error("the program tutti was not found; install this package from a wheel, or set TUTTI_PROGRAM")


def lines_from(descriptor: int) -> Iterator[str]:
    """A progress bar's lines end in a carriage return."""
    decoder, rest = codecs.getincrementaldecoder("utf-8")("replace"), ""
    while True:
        try:
            block = os.read(descriptor, 1 << 16)
        except OSError:  # A terminal's other end has closed.
            block = b""
        *lines, rest = re.split(r"[\r\n]", rest + decoder.decode(block))
        yield from (re.sub(r"\033\[\??\d*[A-Za-z]", "", line) for line in (lines if block else [*lines, rest]))
        if not block:
            return


def relay(descriptor: int, title: str | None) -> str:
    """Draws the progress on Python's own standard error, which a notebook shows too. Returns all else."""
    notes, width = [], 0
    redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
    shown = ""
    for line in lines_from(descriptor):
        if not re.match(r"\[[#.]+\] ", line):
            notes += [line] if line else []
        elif title is not None and (redraws or line.partition("]")[0] != shown.partition("]")[0]):
            shown = line
            text = f"{title} {line}"[: shutil.get_terminal_size().columns - 1] if redraws else f"{title} {line}"
            print("\r" + text.ljust(width) if redraws else text + "\n", end="", file=sys.stderr, flush=True)
            width = len(text)
    if width and redraws:
        print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)
    return "\n".join(notes)


def run(words: Sequence[str | Path], title: str | None = None) -> tuple[Any, str]:
    """Returns the command's answer and its notes. With a `title`, it shows its progress."""
    ours, theirs = os.openpty() if title is not None else os.pipe()
    # A program is waiting, and is told no share of the limit. `tutti explain` measures the ceilings if it needs them.
    environment = {"TUTTI_PYTHON": sys.executable, "TUTTI_CEILINGS": "off", **os.environ}
    with tempfile.TemporaryFile() as output, open(ours, "rb"):
        with open(theirs, "wb"):
            command = [find_program(), *words, "--json"]
            process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=theirs, env=environment)
        try:
            notes = relay(ours, title)
        except BaseException:
            process.send_signal(signal.SIGINT)  # It stores what it has measured.
            relay(ours, None)
            raise
        finally:
            process.wait()
        output.seek(0)
        answer = json.loads(output.read() or "{}")
    if not answer or "error" in answer:
        raise Error(notes or f"tutti ended with status {process.returncode}")
    return answer, notes


def tune_project(project: Path, options: Sequence[str], title: str | None) -> Results:
    """`best` is empty if no configuration worked."""
    answer, notes = run(["tune", project, *options], title)
    if answer["stopped"]:
        raise Error("the tuning was stopped")
    experiment = answer["experiments"][0]
    subject = {"device": experiment["device"], "size": " ".join(f"{k}={v}" for k, v in experiment["size"].items())}
    with tempfile.TemporaryDirectory() as folder:
        run(["results", project, "--t4", Path(folder, "results.json")])
        rows = json.loads(Path(folder, "results.json").read_bytes())["results"]
    results = Results()
    for row in rows:
        if subject.items() <= row.get("experiment", subject).items():
            figures = {one["name"]: one["value"] for one in row["measurements"] if not isinstance(one["value"], str)}
            status = STATUSES[row["invalidity"]]
            results.append({**row["configuration"], "status": status, "time_ms": figures.pop("time", None), **figures})
    results.sort(key=lambda record: (record["status"] != "ok", record["time_ms"] or 0))
    best = answer["best"] or {}
    results.project, results.notes, results.best = project, notes, best.get("config", {})
    results.time_ms, results.verified = best.get("time_ms", float("nan")), best.get("verified", False)
    return results
