"""An exception as Tutti reports it: at the user's "file", "line" and "column", with the traceback in its "text".

Unless the "input" is at fault, no failure is stored against a variant.
"""

import gc
import importlib
import os
import sys
import traceback
from typing import Any

OWN_FOLDER = os.path.dirname(__file__)


class Refusal(Exception):
    """The project and the source do not agree. Its text is all there is to say."""

    def __init__(self, text: str, function: Any = None) -> None:
        super().__init__(text)
        self.code = getattr(function, "__code__", None)


class NotUnderstood(Exception):
    """Triton's insides are not as Tutti expects them. That is no fault of one variant."""


def is_installed(path: str) -> bool:
    """Whether a file belongs to Python, to an installed package or to Tutti, and so not to the user."""
    library = os.path.dirname(os.__file__)
    return path.startswith(("<", library + "/", OWN_FOLDER)) or "/site-packages/" in path or "/dist-packages/" in path


def short_path(path: str) -> str:
    relative = os.path.relpath(path) if path else path
    return path if relative.startswith("..") else relative


def place_in_kernel(error: Any) -> tuple[str, int, int] | None:
    """Triton counts lines from the function's "def", and names no file."""
    kind = sys.modules["triton.runtime.jit"].JITCallable
    for function in gc.get_objects():
        if issubclass(type(function), kind) and function.src == error.src and hasattr(error.node, "lineno"):
            start = next(i for i, line in enumerate(function.raw_src) if line.lstrip().startswith("def "))
            indentation = len(function.raw_src[start]) - len(function.raw_src[start].lstrip())
            line = function.starting_line_number + start + error.node.lineno - 1
            return function.fn.__code__.co_filename, line, error.node.col_offset + indentation + 1
    return None


def describe_compile_error(error: Any) -> tuple[tuple[str, int, int] | None, str]:
    """Each call of one kernel function from another adds an exception to the chain."""
    place, cause, excerpt = None, "", ""
    while error is not None:
        if hasattr(error, "node") and hasattr(error, "src"):
            found = place_in_kernel(error)
            if found and not (place and is_installed(found[0])):
                place, excerpt = found, error.message.partition("\n")[2].partition("^\n")[0].rstrip("^") + "^"
            cause = error.error_message or cause
            if type(error).__name__ == "CompileTimeAssertionFailure":
                cause = f"a static_assert is false. {error.error_message or ''}"
        else:
            cause = f"{type(error).__name__}: {error}"
        error = error.__cause__
    return place, f"{cause.strip() or 'Triton cannot compile this'}\n{excerpt}"


def describe_exception(error: BaseException, file: str) -> tuple[tuple[str, int, int] | None, str]:
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((OWN_FOLDER, "<frozen", os.path.dirname(importlib.__file__)))
    ]
    own = [frame for frame in frames if frame.filename == os.path.abspath(file) or not is_installed(frame.filename)]
    place = (own[-1].filename, own[-1].lineno or 0, 0) if own else None
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    if isinstance(error, SyntaxError) and error.filename and os.path.exists(error.filename):
        place, text = (error.filename, error.lineno or 0, error.offset or 0), f"{type(error).__name__}: {error.msg}"
    if isinstance(error, ModuleNotFoundError):
        text += f". Install it for {sys.executable}, or set TUTTI_PYTHON to a Python that has it"
    if frames:
        text += "\nTraceback (most recent call last):\n" + "".join(
            traceback.format_list(frames if own else frames[-2:])
        )
    return place, text


def describe(error: BaseException, file: str) -> dict[str, Any]:
    place: tuple[str, int, int] | None = None
    text = str(error)
    if isinstance(error, Refusal):
        place = error.code and (error.code.co_filename, error.code.co_firstlineno, 0)
    elif type(error).__module__ == "triton.compiler.errors":
        place, text = describe_compile_error(error)
    elif not isinstance(error, NotUnderstood):
        place, text = describe_exception(error, file)
    path, line, column = place or (file, 0, 0)
    is_input = not isinstance(error, (NotUnderstood, ImportError))  # A package may be there next time.
    return {"input": is_input, "file": short_path(path), "line": line, "column": column, "text": text.rstrip()}
