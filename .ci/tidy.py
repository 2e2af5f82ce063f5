"""Runs clang-tidy on each source file that has not already passed with the same text, headers, flags and checks.

Most of its time would go into libraries' headers, so it is given neighbouring files as one translation unit, and a
module that keeps its checks out of those headers. The hashes of the files that have passed are kept in the user's cache
folder, so a second run checks only what has changed.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tutti-lint/passed"
TIDY = "clang-tidy-16"
MODULE_SOURCE = ROOT / ".ci/own_code_only.cpp"
MODULE_FLAGS = ["-std=c++17", "-isystem/usr/lib/llvm-16/include"]
MODULE = BUILD / "own_code_only.so"
INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)
DOES_NOT_COMPILE = re.compile(r"^(/[^:]+):.*\[clang-diagnostic-error\]$", re.MULTILINE)
BATCH = 40
# The analyzer follows paths through included .cpp files only if the including file has this in its name.
UNIT_PREFIX = "UnifiedSource"
# The shallow mode follows calls into small functions only, which keeps a run from cold short enough for CI.
ANALYZER = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow,max-nodes=10000"]


@dataclass
class Source:
    path: Path
    flags: list[str]
    mark: str
    clean: bool = False


def own_texts(source: Path) -> list[str]:
    """The texts of a source file and of the project's headers that it includes."""
    files = [source]
    texts = []
    for file in files:
        texts.append(file.read_text())
        for name in INCLUDE.findall(texts[-1]):
            headers = (ROOT / folder / name for folder in ("engine", "engine/include", "app", "tests"))
            files += [header for header in headers if header.is_file() and header not in files]
    return texts


def flags_of(command: str) -> list[str]:
    """What decides how the file is parsed. The precompiled header is GCC's, and is left out."""
    words = shlex.split(command)
    flags = [word for word in words if word.startswith(("-D", "-I", "-std=", "-fPIC"))]
    return flags + ["-isystem" + words[i + 1] for i, word in enumerate(words) if word == "-isystem"]


def files_of(entry: dict[str, str]) -> list[Path]:
    """The project's own sources that a command compiles, which may be several as one unit."""
    file = Path(entry["file"])
    files = [Path(name) for name in INCLUDE.findall(file.read_text())] if file.parent.name == "Unity" else [file]
    return [file for file in files if not file.resolve().is_relative_to(BUILD)]


def source_of(path: Path, flags: list[str], setup: str) -> Source:
    everything = "\0".join([setup, *flags, *own_texts(path)]).replace(str(ROOT), "")
    return Source(path, flags, hashlib.sha256(everything.encode()).hexdigest()[:20])


def check(batch: list[Source]) -> None:
    """Marks the files if all are clean. Those whose names clash with others' are tried apart from them."""
    with tempfile.NamedTemporaryFile("w", prefix=UNIT_PREFIX, suffix=".cpp", dir=BUILD) as unit:
        for number, source in enumerate(batch):
            unit.write(f'#define main main{number}\n#include "{source.path}" // NOLINT\n#undef main\n')
        unit.flush()
        flags = dict.fromkeys(flag for source in batch for flag in source.flags)
        words = [TIDY, "--quiet", f"--config-file={ROOT}/.clang-tidy", f"--load={MODULE}", unit.name]
        if batch[0].path.resolve().is_relative_to(ROOT / "tests"):
            words.append("--checks=-concurrency-mt-unsafe")  # Tests set the environment, on their one main thread.
        words += ["--", *flags, *ANALYZER]
        words += ["-ferror-limit=0", "-Wno-return-type"]  # A renamed main() needs no return. GCC checks the others.
        finished = subprocess.run(words, capture_output=True, text=True, check=False)
    broken = DOES_NOT_COMPILE.findall(finished.stdout)
    if finished.returncode == 0:
        for source in batch:
            source.clean = True
    elif broken and len(batch) > 1:
        clashing = [source for source in batch[1:] if str(source.path) in broken] or batch[len(batch) // 2 :]
        check([source for source in batch if source not in clashing])
        check(clashing)
    else:
        print(finished.stdout or finished.stderr, flush=True)


def main() -> int:
    passed = set(PASSED.read_text().split()) if PASSED.exists() else set()
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]  # The rest names the processor.
    setup = version + (ROOT / ".clang-tidy").read_text() + MODULE_SOURCE.read_text()
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    sources = [source_of(file, flags_of(entry["command"]), setup) for entry in entries for file in files_of(entry)]
    sources.append(source_of(MODULE_SOURCE, MODULE_FLAGS, setup))
    folders: dict[tuple[str, ...], list[Source]] = {}
    sources.sort(key=lambda source: source.path)
    for source in sources:
        source.clean = source.mark in passed
        if not source.clean:
            folders.setdefault(source.path.resolve().relative_to(ROOT).parts[:2], []).append(source)
    batches = [own[first : first + BATCH] for own in folders.values() for first in range(0, len(own), BATCH)]
    if batches:
        subprocess.run(["c++", *MODULE_FLAGS, "-shared", "-fPIC", MODULE_SOURCE, "-o", MODULE], check=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(check, sorted(batches, key=len, reverse=True)))
    PASSED.parent.mkdir(parents=True, exist_ok=True)
    PASSED.write_text("".join(source.mark + "\n" for source in sources if source.clean))
    clean = sum(source.clean for source in sources)
    print(f"clang-tidy: {clean} of {len(sources)} files are clean")
    return 0 if clean == len(sources) else 1


if __name__ == "__main__":
    sys.exit(main())
