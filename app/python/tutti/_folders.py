"""The projects that the package writes. They hold users' data, so only the user may read them."""

import contextlib
import ctypes
import fcntl
import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ._program import Error

MOST_BYTES = 4 << 30
SIGNATURE = "Written by Tutti's Python package."
TYPES = {
    *["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "bool"],
    *["float8_e4m3", "float8_e5m2", "float16", "bfloat16", "float32", "float64"],
}


def cache_folder(name: str) -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tutti")
    folder = Path(os.environ.get("TUTTI_CACHE_DIR") or usual, name).absolute()
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder


def name_for(kernel: str, identity: object) -> str:
    return re.sub(r"\W", "_", kernel)[:60] + "-" + hashlib.sha256(repr(identity).encode()).hexdigest()[:20]


def save(path: Path, content: Any) -> None:
    """Text or bytes, all at once or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        Path(folder, "new").write_bytes(content.encode() if isinstance(content, str) else content)
        Path(folder, "new").replace(path)


def save_tensor(path: Path, tensor: Any) -> None:
    tensor = tensor.detach().contiguous().cpu()
    save(path, (ctypes.c_char * (tensor.numel() * tensor.element_size())).from_address(tensor.data_ptr()))


def type_name(dtype: Any) -> str | None:
    name = str(dtype).removeprefix("torch.").removesuffix("fn")
    return name if name in TYPES else None


def save_project(path: Path, kernel: dict[str, Any], tolerance: float | Mapping[str, float] | None) -> None:
    if tolerance is not None:
        both = {"absolute": tolerance, "relative": tolerance}
        kernel = {**kernel, "tolerance": dict(tolerance) if isinstance(tolerance, Mapping) else both}
    text = json.dumps({"tutti": 1, "name": kernel["name"], "description": SIGNATURE, "kernels": [kernel]}, indent=2)
    # What holds no list or object goes on one line.
    save(path, re.sub(r"[\[{]\n[^\[\]{}]*\n *[\]}]", lambda part: re.sub(r"(,?)\n *", r"\1 ", part[0]), text) + "\n")


def check_is_ours(folder: Path) -> None:
    is_ours = any(SIGNATURE in project.read_text(errors="replace") for project in folder.glob("*.tutti"))
    if folder.exists() and any(folder.iterdir()) and not is_ours:
        raise Error(f"{folder} holds files that this package did not write; choose an empty folder")


@contextlib.contextmanager
def locked(folder: Path, waits: bool = True) -> Iterator[None]:
    """Of the ranks of a job, one tunes, and the others wait for its winner."""
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
            if folder.exists() and os.path.samestat(os.fstat(descriptor), folder.stat()):  # It may have been pruned.
                os.utime(folder)
                yield
                return
        finally:
            os.close(descriptor)


def prune_projects(in_use: Path) -> None:
    """Removes those that were tuned longest ago, until the rest are within the limit."""
    with contextlib.suppress(OSError):
        total = 0
        for folder in sorted(cache_folder("projects").iterdir(), key=lambda one: one.stat().st_mtime, reverse=True):
            total += sum(file.stat().st_size for file in folder.rglob("*"))
            if total > MOST_BYTES and folder != in_use:
                with contextlib.suppress(OSError), locked(folder, waits=False):
                    shutil.rmtree(folder)
