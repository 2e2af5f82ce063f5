"""Runs clang-tidy on each source file that has not already passed with the same text, headers, flags and checks."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tutti-tidy"
TIDY = "clang-tidy-16"
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def own_texts(source: Path) -> list[str]:
    """The texts of a source file and of the project's headers that it includes."""
    files = [source]
    texts = []
    for file in files:
        texts.append(file.read_text())
        for name in INCLUDE.findall(texts[-1]):
            headers = (ROOT / folder / name for folder in ("engine", "app", "tests"))
            files += [header for header in headers if header.exists() and header not in files]
    return texts


def flags_of(command: str) -> list[str]:
    """What decides how the file is parsed. The precompiled header is GCC's, and is left out."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std=", "-fPIC"))]
    return flags + ["-isystem" + words[i + 1] for i, word in enumerate(words) if word == "-isystem"]


def check(source: Path, flags: list[str], setup: str) -> bool:
    everything = "\0".join([setup, *flags, *own_texts(source)]).replace(str(ROOT), "")
    mark = PASSED / hashlib.sha256(everything.encode()).hexdigest()
    if not mark.exists():
        finished = subprocess.run([TIDY, "--quiet", source, "--", *flags], capture_output=True, text=True, check=False)
        if finished.returncode != 0:
            print(finished.stdout or finished.stderr, flush=True)
            return False
        mark.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    setup = subprocess.check_output([TIDY, "--version"], text=True) + (ROOT / ".clang-tidy").read_text()
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    own = [entry for entry in entries if not Path(entry["file"]).resolve().is_relative_to(BUILD)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda entry: check(Path(entry["file"]), flags_of(entry["command"]), setup), own))
    print(f"clang-tidy: {results.count(True)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
