"""Describes the Triton launch that Tutti's probe has just saved. engine/capture/triton_reading.cpp reads that."""

import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import triton

from . import _folders as folders
from ._autotune import OPTIONS, configs_in
from ._kernel_source import Unsupported
from ._launch_project import LaunchProject, layers_of
from ._space_draft import is_power_of_two, is_tile, tile_condition, widened
from ._tensors import is_descriptor, tensor_in

NUMBER_TYPES = {"i": "int", "u": "uint", "fp": "float", "bf": "bfloat"}


def grid_that_follows(grid: tuple[int, ...], values: dict[str, Any], tiles: dict[str, Any]) -> Any:
    """A program often works its grid out beforehand, as cdiv(n, BLOCK), or as the product of two such."""
    counts = [value for value in values.values() if type(value) is int]
    single = [[(count, tile)] for tile in tiles for count in counts]
    rules = single + [one + other for one in single for other in single if one[0][1] < other[0][1]]

    def programs(rule: list[tuple[int, str]], chosen: dict[str, Any]) -> int:
        total = 1
        for count, tile in rule:
            total *= triton.cdiv(count, chosen[tile])
        return total

    found: list[list[tuple[int, str]]] = []
    for size in grid:
        fitting = [rule for rule in rules if size > 1 and programs(rule, tiles) == size]
        used = {tile for rule in found for _, tile in rule}
        found.append(min(fitting, key=lambda rule: rule[0][1] in used, default=[]))
    return lambda chosen: tuple(programs(rule, chosen) if rule else size for rule, size in zip(found, grid))


def as_tuned(kernel: Any, values: dict[str, Any], compiled: Any) -> Any:
    """What a tuner round the kernel would be like, with the launch's tiles as its configuration. They leave `values`."""
    constants = [one.name for one in layers_of(kernel)[-1].params if one.is_constexpr]
    tiles = {name: values.pop(name) for name in constants if is_tile(name) and is_power_of_two(values.get(name))}
    options = {
        name: getattr(compiled.metadata, name)
        for name in OPTIONS
        if name in ("num_warps", "num_stages") or name in values
    }
    for name in options:
        values.pop(name, None)
    config = triton.Config(tiles, **options)
    return SimpleNamespace(fn=kernel, keys=[], user_defined_pre_hook=False, configs=[config], best_config=config)


def machine_parameters(compiled: Any, project: LaunchProject, boxes: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for name, kind in compiled.src.signature.items():
        value: Any = project.values.get(name)
        if isinstance(kind, tuple):
            raise Unsupported(f"{name} is a tuple")
        if name in project.tensors.names:
            described = {"name": name, "kind": "pointer", "type": folders.type_name(tensor_in(value).dtype)}
            described["written"] = name in project.tensors.use.written
            if is_descriptor(value) and not getattr(compiled.metadata, "tensordesc_meta", None):
                raise Unsupported("this GPU has no tensor maps")
            yield described | ({"kind": "descriptor", "box": boxes[name]} if is_descriptor(value) else {})
            for number in range(2 * len(value.shape) if is_descriptor(value) else 0):  # Its sizes and its strides.
                yield {"name": f"{name}_{number}", "kind": "internal"}
        elif kind != "constexpr":
            letters = kind.rstrip("0123456789")
            bits = kind.removeprefix(letters)
            number_type = "bool" if bits == "1" else NUMBER_TYPES.get(letters, "") + bits
            yield {"name": name, "kind": "number" if name in project.values else "internal", "type": number_type}


def describe_launch(
    kernel: Any, args: tuple[Any, ...], kwargs: dict[str, Any], compiled: Any, folder: Path
) -> dict[str, Any]:
    values = {**dict(zip(kernel.arg_names, args)), **kwargs}
    grid = values.pop("grid")
    values.pop("warmup", None)
    tuner = kernel if isinstance(kernel, triton.runtime.Autotuner) else as_tuned(kernel, values, compiled)
    if not callable(grid) and tuner is not kernel:
        grid = grid_that_follows(tuple(grid), values, tuner.best_config.kwargs)
    function = layers_of(tuner.fn)[-1]
    listed = [tuner.best_config, *tuner.configs]
    rows = [config.all_kwargs() for config in listed]
    ranges = {
        name: widened(name, list(dict.fromkeys(row.get(name, value) for row in rows)), tuner is kernel, function.src)
        for name, value in rows[0].items()
    }
    project = LaunchProject(tuner, listed + configs_in(ranges, listed), values, grid)
    written = project.write_code(folder, {name: [{"name": name}] for name in project.tensors.names})
    with (folder / "space.lanai").open("a") as space:
        space.write("\n" + tile_condition(ranges, [{**rows[0], **row} for row in rows]))
    boxes = {argument["name"]: argument.get("box") for argument in written["arguments"]}
    parameters = list(machine_parameters(compiled, project, boxes))
    passed = {parameter["name"] for parameter in parameters}
    first = [row for row, config in zip(project.rows, project.configs.values()) if any(config is one for one in listed)]
    return {
        "implementation": written["implementations"][0]
        | {"default": first[0], "try_first": first[1:], "reference": "default"},
        "size": written["size"],
        "parameters": parameters,
        "other_arguments": [argument for argument in written["arguments"] if argument["name"] not in passed],
        "place": f"{inspect.getsourcefile(function.fn)}:{function.fn.__code__.co_firstlineno}",
        "python": sys.executable,
    }
