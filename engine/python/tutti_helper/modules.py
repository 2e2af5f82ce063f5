"""Loads a function from a user's file."""

import ast
import functools
import importlib.machinery
import os
import re
import sys
from types import CodeType, ModuleType
from typing import Any

from .failures import Refusal, is_installed, short_path
from .needed_statements import needed_statements

read_code_or_bytecode = importlib.machinery.SourceFileLoader.get_code


def read_code(loader: Any, name: str) -> CodeType | None:
    """Python's bytecode goes by the second of an edit, so it could be stale. It would also litter the project."""
    if is_installed(loader.path):
        return read_code_or_bytecode(loader, name)
    code: CodeType = loader.source_to_code(loader.get_data(loader.path), loader.path)
    return code


setattr(importlib.machinery.SourceFileLoader, "get_code", read_code)  # noqa: B010 - mypy forbids assigning a method.


def parse(file: str) -> ast.Module:
    with open(file, "rb") as source:
        return ast.parse(source.read(), file)


def make_module(file: str, includes: tuple[str, ...]) -> ModuleType:
    """It imports from the file's folder as a script does, and from its package as a member does."""
    folder = root = os.path.dirname(file)
    package: list[str] = []
    while os.path.exists(os.path.join(root, "__init__.py")) and root != "/":
        root, name = os.path.split(root)
        package.insert(0, name)
    # A package's own modules may have the names of Python's.
    sys.path[:0] = [root, *(os.path.abspath(one) for one in includes)]
    sys.path += [folder, os.getcwd()]
    # Only part of the file runs in it, so it must not answer an import of the whole.
    module = ModuleType("tutti_" + re.sub(r"\W", "_", os.path.basename(file)[:-3], flags=re.ASCII))
    module.__file__, module.__package__ = file, ".".join(package)
    sys.modules[module.__name__] = module
    sys.argv[:] = [file]
    return module


def drop_tuners(tree: ast.Module) -> None:
    """A project has its own space, and a list of configurations often needs a GPU to be made."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = [
                decorator
                for decorator in node.decorator_list
                if not (isinstance(decorator, ast.Call) and ast.unparse(decorator.func).split(".")[-1] == "autotune")
            ]


@functools.cache
def load_function(file: str, name: str, includes: tuple[str, ...]) -> Any:
    tree = parse(file)
    functions = [node.name for node in tree.body if isinstance(node, ast.FunctionDef)]
    drop_tuners(tree)
    tree.body = needed_statements(tree, name.partition(".")[0], file)
    module = make_module(file, includes)
    exec(compile(tree, file, "exec", dont_inherit=True), module.__dict__)  # noqa: S102
    try:
        return functools.reduce(getattr, name.split("."), module)
    except AttributeError:
        raise Refusal(f"it has no function '{name}', only {', '.join(functions) or 'other things'}") from None


def function_of(request: dict[str, Any]) -> Any:
    return load_function(os.path.abspath(request["file"]), request["function"], tuple(request["includes"]))


def imported_files() -> list[str]:
    """Those of the user's own modules, and of installed ones from which Triton's compiler may take functions."""
    kernel = sys.modules["triton.runtime.jit"].JITCallable
    files = set()
    for name, module in list(sys.modules.items()):
        members = getattr(module, "__dict__", {}) if isinstance(module, ModuleType) else {}
        file = members.get("__file__") or ""
        if not os.path.isabs(file) or name.partition(".")[0] in ("triton", "torch", "numpy"):
            continue
        if not is_installed(file) or any(issubclass(type(one), kernel) for one in list(members.values())):
            files.add(short_path(file))
    return sorted(files)
