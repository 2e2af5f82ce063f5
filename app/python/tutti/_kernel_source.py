"""Writes a live Triton kernel down as a file of its own, with all that it refers to.

The file in which it was defined may be a script, a notebook's cell or a function, which no compile job could import.
"""

import ast
import enum
import functools
import math
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import triton
import triton.language as tl


class Unsupported(Exception):
    """A project cannot express this launch."""


class NameClash(Unsupported):
    pass


def free_names(function: Any) -> list[str]:
    tree = function.parse()
    own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    return list(dict.fromkeys(node.id for node in names if node.id not in own))


def is_same(one: Any, other: Any) -> bool:
    return one is other or (isinstance(one, (int, float, str, tl.constexpr)) and repr(one) == repr(other))


class KernelSource:
    def __init__(self, kernel: Any, copies_helpers: bool) -> None:
        """With `copies_helpers`, it takes in the functions of the user's other modules too, and needs no import."""
        self.kernel, self.copies_helpers = kernel, copies_helpers
        self.bound: dict[str, Any] = {"triton": triton}
        self.imports = ["import triton"]
        self.definitions: list[str] = []
        self.folders: list[str] = []  # From which its imports come.
        self.bound[kernel.__name__] = kernel
        self.kernel_text = self.function_text(kernel)

    def text(self, decorators: list[str]) -> str:
        parts = ["\n".join(self.imports) + "\n", *self.definitions, "".join(decorators) + self.kernel_text]
        return "\n\n".join(parts)

    def function_text(self, function: Any) -> str:
        scope = function.get_capture_scope()
        assigned = {
            n.id for n in ast.walk(function.parse()) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        }
        for name in free_names(function):
            # A script's own variables often have the names of a kernel's.
            if name in scope and (name not in assigned or isinstance(scope[name], tl.constexpr)):
                self.bind(name, scope[name])
        if not isinstance(function, triton.runtime.JITFunction):
            return "@triton.constexpr_function\n" + str(function.src)
        if function.is_gluon():
            raise Unsupported("it is written in Gluon")
        keys = ("do_not_specialize", "do_not_specialize_on_alignment", "noinline", "debug")
        options = ", ".join(f"{key}={getattr(function, key)!r}" for key in keys if getattr(function, key))
        return (f"@triton.jit({options})\n" if options else "@triton.jit\n") + str(function.src)

    def is_copied(self, value: Any) -> bool:
        if not isinstance(value, triton.runtime.jit.JITCallable) or value.fn.__module__.startswith("triton."):
            return False
        has_no_home = value.fn.__module__ == "__main__" or "<locals>" in value.fn.__qualname__
        return self.copies_helpers or has_no_home or value.fn.__globals__ is self.kernel.fn.__globals__

    def bind(self, name: str, value: Any) -> None:
        if name in self.bound:
            if not is_same(self.bound[name], value):
                raise NameClash(f"its functions have two things called {name}")
            return
        self.bound[name] = value
        if isinstance(value, ModuleType):
            self.imports.append(f"import {self.importable(value.__name__)} as {name}")
        elif self.is_copied(value) and value.__name__ == name:
            self.definitions.append(self.function_text(value))
        else:
            self.definitions.append(f"{name} = {self.expression(value)}\n")

    def importable(self, name: str) -> str:
        file = getattr(sys.modules.get(name), "__file__", None)
        if name == "__main__" or not (file or name in sys.builtin_module_names):
            raise Unsupported(f"it uses something of the module {name}, which another process cannot import")
        if file and name.partition(".")[0] not in {"triton", "torch", *sys.stdlib_module_names}:
            root = Path(file).absolute().parents[name.count(".") + (Path(file).stem == "__init__")]
            if root.name not in ("site-packages", "dist-packages") and str(root) not in self.folders:
                self.folders.append(str(root))
        return name

    def imported(self, module: str, path: str) -> str:
        line = f"import {self.importable(module)}"
        self.imports += [] if line in self.imports else [line]
        return f"{module}.{path}"

    def expression(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return f"{self.expression(type(value))}.{value.name}"
        if value is None or type(value) in (bool, int, str):
            return repr(value)
        if isinstance(value, float):
            return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
        if isinstance(value, tl.constexpr):
            return f"triton.language.constexpr({self.expression(value.value)})"
        if isinstance(value, tl.dtype):
            return repr(value)
        if isinstance(value, (tuple, list)) and not hasattr(value, "_fields"):
            items = "".join(self.expression(item) + ", " for item in value)
            return f"[{items}]" if isinstance(value, list) else f"({items})"
        if self.is_copied(value):
            self.bind(name := str(getattr(value, "__name__", "")), value)
            return name
        module, path = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
        if (
            path
            and functools.reduce(lambda at, name: getattr(at, name, None), path.split("."), sys.modules.get(module))
            is value
        ):
            return self.imported(module, path)
        raise Unsupported(f"it uses a {type(value).__name__}, which cannot be written down")
