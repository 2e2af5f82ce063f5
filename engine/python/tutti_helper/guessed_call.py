"""Calls the function that launches a kernel, with guessed arguments, where importing the file launched nothing."""

import ast
import inspect
import operator
import re
from typing import Any

from .modules import parse
from .rehearsal import Rehearsal
from .stand_in_torch import DTYPES, Context, Dtype, Tensor
from .terms import dimension

SHAPES = {1: [1 << 24], 2: [4096, 4096], 3: [16, 1024, 1024], 4: [4, 16, 1024, 64], 5: [2, 2, 16, 1024, 64]}
INDICES = re.compile(r"(^|_)(idx|ids?|index|indices|indptr|offsets|labels?|targets?|lens?|table|positions?)(_|$)")
FRACTIONS = re.compile(r"(^|_)(eps|epsilon|alpha|beta\d?|scale|scaling|p|lr|rate|temperature|slope|decay)(_|$)")
SWITCHES = re.compile(r"^(is|has|use|return)_|^(causal|inplace|training)$")
VECTORS = re.compile(r"(^|_)(bias|weight|gamma|w|b)(_|$)")


def usual_type(kernel: Any, source: str) -> Dtype:
    """A type that the code names. Else products are mostly taken in half precision."""
    for name in ("bfloat16", "float16"):
        if re.search(rf"\b{name}\b", kernel.src + source):
            return Dtype(name)
    return Dtype("float16" if ".dot(" in kernel.src else "float32")


def guessed_tensor(name: str, shape: list[int], usual: Dtype) -> Tensor:
    name = name.lower()
    dtype = Dtype("int32") if INDICES.search(name) else Dtype("bool") if "mask" in name else usual
    return Tensor(shape, dtype, {})


def guessed_number(name: str) -> Any:
    name = name.lower()
    if SWITCHES.search(name):
        return False
    return 1e-5 if "eps" in name else 0.5 if FRACTIONS.search(name) else 1 if "stride" in name else 1024


def rank_in(function: ast.FunctionDef, name: str) -> int:
    """As its uses show it. Where they count only from the end, it is the negative of the least that they need."""
    whole = (f"{name}.shape", f"{name}.size()", f"{name}.stride()")
    for node in ast.walk(function):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple) and ast.unparse(node.value) in whole:
            return len(node.targets[0].elts)
    text = ast.unparse(function)
    if stated := re.search(rf"(?:\b{name}\.(?:ndim|dim\(\))|len\({name}\.shape\)) [=!]= (\d)", text):
        return int(stated[1])
    axes = list(map(int, re.findall(rf"\b{name}\.(?:shape\[|size\(|stride\()(-?\d)[\])]", text)))
    return 0 if not axes else min(*axes, -2) if max(axes) < 0 else max(max(axes) + 1, -min(axes))


def guessed_arguments(node: ast.FunctionDef, function: Any, kernel: Any, given: dict[str, Any]) -> dict[str, Any]:
    text, parameters = ast.unparse(node), inspect.signature(function).parameters
    ranks = {name: min(rank_in(node, name), 5) for name in parameters}
    main = [dimension(size) for size in SHAPES[min(max([1, *(abs(rank) for rank in ranks.values())]), 5)]]
    ranks = {name: max(rank, 0) for name, rank in ranks.items()}
    arguments: dict[str, Any] = {}
    for name, parameter in parameters.items():
        annotation = getattr(parameter.annotation, "__name__", str(parameter.annotation))
        is_used_as_tensor = "Tensor" in annotation or re.search(rf"\b{name}\.\w|_like\({name}\b", text)
        is_number = annotation in ("int", "float", "bool") or FRACTIONS.search(name) or SWITCHES.search(name)
        is_number = is_number or re.match(r"[A-Z_]+$|(n|num)(_|$)|seed|.*(size|dim)$", name)
        if name in given and not isinstance(given[name], Dtype):
            arguments[name] = given[name]
        elif name in ("ctx", "self"):
            arguments[name] = Context()
        elif parameter.default is not parameter.empty or parameter.kind in (
            parameter.VAR_POSITIONAL,
            parameter.VAR_KEYWORD,
        ):
            continue
        elif is_number and not is_used_as_tensor:
            arguments[name] = {"float": 0.5, "bool": False}.get(annotation, guessed_number(name))
            if "eps" in name:
                arguments[name] = 1e-5
        else:
            # One whose shape the code reads has sizes of its own. The others share the first tensor's.
            shape = main[-1:] if not ranks[name] and len(main) > 1 and VECTORS.search(name.lower()) else main
            if ranks[name] and any(isinstance(earlier, Tensor) for earlier in arguments.values()):
                shape = [int(size) for size in main]
            arguments[name] = guessed_tensor(name, shape[-ranks[name] :], usual_type(kernel, text))
    return arguments


def call_launchers(rehearsal: Rehearsal, name: str, kernel: Any, given: dict[str, Any]) -> None:
    """`name` is the kernel's in the file."""
    rehearsal.is_guessing = True
    for top in parse(rehearsal.file).body:
        for node in top.body if isinstance(top, ast.ClassDef) else [top]:
            if not isinstance(node, ast.FunctionDef) or rehearsal.launch_of(kernel):
                continue
            if not re.search(rf"\b{name}(\)?\[|\.warmup)", ast.unparse(node)):
                continue
            path = [top.name, node.name] if isinstance(top, ast.ClassDef) else [node.name]
            try:
                function = inspect.unwrap(operator.attrgetter(".".join(path))(rehearsal.module))
                function(**guessed_arguments(node, function, kernel, given))
            except Exception as error:  # noqa: BLE001 - The arguments are guesses.
                rehearsal.note_failure(error)


def given_values(defines: list[str]) -> dict[str, Any]:
    """What -D NAME=VALUE says: a type's name, a literal, or else text."""
    values: dict[str, Any] = {}
    for define in defines:
        name, _, text = define.partition("=")
        try:
            values[name] = DTYPES.get(text + "fn") or DTYPES.get(text) or ast.literal_eval(text or "True")
        except (ValueError, SyntaxError):
            values[name] = text
    return values
