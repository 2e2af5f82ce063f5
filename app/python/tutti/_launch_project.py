"""Writes one call of a Triton kernel down as a project.

Grids, heuristics and hooks are functions of this process, so they are called here for every configuration, and the
space gets tables of what they gave.
"""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl

from . import _folders as folders
from ._kernel_source import KernelSource, NameClash, Unsupported
from ._program import Error
from ._space import derived_value, is_plain, listing_condition, parameters_text, values_by_name
from ._tensors import Tensors, describe_tensors, is_descriptor, right_answers


class WrongAnswer(Error):
    """The reference failed, or no configuration agrees with it. No other tuner may then choose in Tutti's place."""


def layers_of(kernel: Any) -> list[Any]:
    """Its heuristics, from the outside in, and last the JIT's own object."""
    layers = [kernel]
    while type(layers[-1]) is triton.runtime.Heuristics:
        layers.append(layers[-1].fn)
    if not isinstance(layers[-1], triton.runtime.JITFunction):
        raise Unsupported(f"it is wrapped in a {type(layers[-1]).__name__}")
    return layers


def source_of(kernel: Any) -> KernelSource:
    try:
        return KernelSource(kernel, copies_helpers=True)
    except NameClash:
        return KernelSource(kernel, copies_helpers=False)


def call_reference(reference: Callable[..., Any], kernel: Any, values: dict[str, Any]) -> Any:
    """By name if it has only the kernel's names. Else in order, without the constants unless it has room for them."""
    signature = inspect.signature(reference)
    wanted = [name for name, one in signature.parameters.items() if one.default is one.empty or name in values]
    if set(wanted) <= set(values):
        return reference(**{name: values[name] for name in wanted})
    given = [parameter for parameter in kernel.params if parameter.name in values]
    plain = [parameter for parameter in given if not parameter.is_constexpr]
    takes_all = any(one.kind is one.VAR_POSITIONAL for one in signature.parameters.values())
    passed = plain if takes_all else (plain if len(wanted) <= len(plain) else given)[: len(wanted)]
    return reference(*(values[parameter.name] for parameter in passed))


class LaunchProject:
    """`values` are what the caller passed, by name."""

    def __init__(self, tuner: Any, configs: list[Any], values: dict[str, Any], grid: Any) -> None:
        self.tuner, self.values, self.grid = tuner, values, grid
        *self.heuristics, self.kernel = layers_of(tuner.fn)
        self.source = source_of(self.kernel)
        self.tensors = Tensors(self.kernel, values)
        self.labelled: dict[str, dict[str, str]] = {}  # For each name, the expressions that its labels stand for.
        self.defaults = {one.name: one.default for one in self.kernel.params if one.has_default}
        names = list(dict.fromkeys(name for config in configs for name in config.all_kwargs()))
        if "ir_override" in names:
            raise Unsupported("a configuration overrides its code")
        self.configs: dict[tuple[Any, ...], Any] = {}  # By their rows' values.
        for config in configs:
            given = {**self.defaults, **config.all_kwargs()}
            row = tuple(self.as_plain(name, given.get(name)) for name in names)
            if self.configs.setdefault(row, config).pre_hook is not config.pre_hook:
                raise Unsupported("two configurations differ only in their pre_hook")
        self.rows = [dict(zip(names, row)) for row in self.configs]
        self.initial = {buffer: buffer.contents() for buffer in self.tensors.buffers}

    def config_of(self, record: dict[str, Any]) -> Any:
        return self.configs[tuple(record[name] for name in self.rows[0])]

    def as_plain(self, name: str, value: Any) -> Any:
        """What LANAI lacks is given a label, which a heuristic in the kernel's file turns back."""
        value = value.value if isinstance(value, tl.constexpr) else value
        if name == "maxnreg" and value is None:
            return 0
        if is_plain(value) and not str(value).startswith("tl."):
            return value
        expression = self.source.expression(value)
        if isinstance(value, tl.dtype):
            return expression.replace("triton.language.", "tl.")
        self.labelled.setdefault(name, {})[f"({expression})"] = expression
        return f"({expression})"

    def run_hooks(self) -> list[dict[str, Any]]:
        """Each configuration's values once its hooks have run. What they do to tensors is done to copies."""
        own_hook = self.tuner.pre_hook if self.tuner.user_defined_pre_hook else None
        if not own_hook and not any(config.pre_hook for config in self.configs.values()):
            return [{**self.values, **config.all_kwargs()} for config in self.configs.values()]
        memory, launches, changed = self.tensors.copies(), [], set()
        for config in self.configs.values():
            versions = [contents._version for contents in memory.values()]
            values = {**self.tensors.views_of(memory), **config.all_kwargs()}
            for hook in (config.pre_hook, own_hook):
                if hook:
                    hook(dict(values))
            changed.add(tuple(contents._version != old for contents, old in zip(memory.values(), versions)))
            launches.append(values)
        if len(changed) > 1:
            raise Unsupported("only some configurations' hooks change a tensor, and that takes time too")
        self.initial = memory
        return launches

    @functools.cached_property
    def table(self) -> dict[str, list[Any]]:
        """By name, what is neither a parameter nor an argument: one value for each row."""
        table: dict[str, list[Any]] = {}
        for values in self.run_hooks():
            computed = {}
            for layer in self.heuristics:
                for name, heuristic in layer.values.items():
                    values[name] = computed[name] = heuristic({**values, "grid": self.grid, "warmup": False})
            if computed.keys() & {*self.rows[0], *self.tensors.names}:
                raise Unsupported("a heuristic replaces a tensor or a tuned value")
            grid = self.grid({**self.defaults, **values}) if callable(self.grid) else self.grid
            for name, value in computed.items():
                table.setdefault(name, []).append(self.as_plain(name, value))
            for letter, size in zip("xyz", [*grid, 1, 1]):
                table.setdefault(f"grid_{letter}", []).append(int(size))
            for name in (name for name in self.tensors.names if is_descriptor(values[name])):
                for axis, size in enumerate(values[name].block_shape):
                    table.setdefault(f"{name}_box_{axis}", []).append(int(size))
        if 0 in (*table["grid_x"], *table["grid_y"], *table["grid_z"]):
            raise Unsupported("its grid is empty")
        return table

    def write(self, folder: Path, reference: Callable[..., Any] | None) -> dict[str, Any]:
        """Writes all but the project's own file, and returns its kernel."""
        _ = self.table  # The hooks that it runs may change the tensors.
        answers = {}
        if reference:
            answers = right_answers(self.tensors, self.initial, functools.partial(self.call, reference))
        kernel = self.write_code(folder, dict(describe_tensors(self.tensors, self.initial, answers, folder)))
        if not reference:
            kernel["implementations"][0]["reference"] = "default"
        return kernel

    def write_code(self, folder: Path, of_tensors: dict[str, list[dict[str, Any]]]) -> dict[str, Any]:
        """Writes the kernel's file and its space. `of_tensors` has the arguments that stand for each tensor."""
        table = dict(self.table)
        constexprs = {parameter.name for parameter in self.kernel.params if parameter.is_constexpr}
        arguments: list[dict[str, Any]] = []
        size, passed, fixed = {}, [], {}
        for name, value in self.values.items():
            if name in table:
                continue
            if name in of_tensors:
                arguments += of_tensors[name]
                if is_descriptor(value):
                    arguments[-1]["box"] = [f"{name}_box_{axis}" for axis in range(len(value.shape))]
            elif (
                name in constexprs or name not in self.kernel.arg_names or isinstance(value, str) or not is_plain(value)
            ):
                fixed[name] = self.as_plain(name, value)
                continue
            else:
                kind = {bool: "bool", int: "int64", float: "float64"}[type(value)]
                arguments.append({"name": name, "type": kind, "value": int(value) if kind == "bool" else value})
                if name in self.tuner.keys and kind == "int64":
                    size[name] = value
            passed.append(name)
        size |= {name: value for name, value in fixed.items() if name in self.tuner.keys and type(value) is int}
        table |= {name: [value] for name, value in fixed.items() if name not in size}

        values = [derived_value(name, self.rows, results) for name, results in table.items()]
        parts = [parameters_text(values_by_name(self.rows)), listing_condition(self.rows)]
        parts += ["".join(text for text in values if text.count("\n") == 1), *(t for t in values if t.count("\n") > 1)]
        folders.save(folder / "space.lanai", "\n".join(part for part in parts if part))
        folders.save(folder / "kernel.py", self.source.text(self.decorators()))
        computed = [name for layer in self.heuristics for name in layer.values]
        implementation = {
            "source": "kernel.py",
            "includes": self.source.folders,
            "space": "space.lanai",
            "macros": list(dict.fromkeys([*self.rows[0], *fixed, *computed])),
            "arguments": passed,
            "grid": ["grid_x", "grid_y", "grid_z"],
        }
        # Triton's own tuner times with cold caches too.
        kernel = {"name": self.kernel.__name__, "size": size, "arguments": arguments, "flush_cache": True}
        return kernel | {"compile_timeout": 600, "implementations": [implementation]}

    def call(self, reference: Callable[..., Any], values: dict[str, Any]) -> Any:
        try:
            with torch.enable_grad():
                return call_reference(reference, self.kernel, values)
        except Exception as error:
            raise WrongAnswer(f"the reference failed: {error!r}") from error

    def decorators(self) -> list[str]:
        lookups = []
        for name, labels in self.labelled.items():
            cases = ", ".join(f"{label!r}: {expression}" for label, expression in labels.items())
            lookups.append(f"    {name!r}: lambda given: {{{cases}}}.get(given[{name!r}], given[{name!r}]),\n")
        return [f"@triton.heuristics({{\n{''.join(lookups)}}})\n"] if lookups else []
