"""Writes a launch down as a project's kernel, in terms of its sizes and its tuning parameters."""

import json
import keyword
import math
import re
from typing import Any

import triton

from .pointers import PointerUse
from .rehearsal import SeenLaunch
from .space_draft import is_tile, literal, space_text, widened
from .stand_in_torch import Dtype, Storage, Tensor, tensor_in
from .terms import UNKNOWN, Term, atoms_of, write
from .triton_target import layers_of

OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg", "waves_per_eu", "matrix_instr_nonkdim", "kpack")
RESERVED = {"i", "min", "max", "len", "sum", "range", "list", "math", "cdiv", "next_power_of_2", *OPTIONS}


def plain(value: Any) -> Any:
    """As LANAI can hold it, or else None."""
    value = getattr(value, "value", value) if type(value).__name__ == "constexpr" else value
    if isinstance(value, triton.language.dtype):
        return "tl." + next(
            name for name, one in vars(triton.language).items() if one is value or repr(one) == repr(value)
        )
    return int(value) if isinstance(value, Term) else value if isinstance(value, (bool, int, float, str)) else None


class Draft:
    def __init__(self, outer: Any, launch: SeenLaunch, given: dict[str, Any]) -> None:
        layers = layers_of(outer)
        self.kernel, self.values, self.given = layers[-1], launch.values, given
        self.tuner = next((layer for layer in layers if isinstance(layer, triton.runtime.Autotuner)), None)
        self.computed = {name for one in layers if isinstance(one, triton.runtime.Heuristics) for name in one.values}
        self.computed -= self.values.keys()  # Such a heuristic converts what it is passed.
        self.constexprs = {parameter.name for parameter in self.kernel.params if parameter.is_constexpr}
        self.tensors = {
            name: one for name in self.kernel.arg_names if (one := tensor_in(self.values.get(name))) is not None
        }
        self.use = PointerUse(self.kernel, self.tensors)
        self.names: dict[int, str] = {}  # Of atoms, by their ids.
        self.size: dict[str, int] = {}
        self.guesses: list[str] = []
        self.configurations = self.choose_parameters()
        self.name_sizes()

    def write(self, value: Any) -> Any:
        if not isinstance(value, Term):
            return value if not isinstance(value, float) or math.isfinite(value) else f"float('{value}')"
        text = write(value, lambda atom: self.names.get(id(atom)))
        return int(text) if text.lstrip("-").isdigit() else text

    def shape_atoms(self, only_outputs: bool) -> list[Term]:
        tensors = [one for name, one in self.tensors.items() if name in self.use.written or not only_outputs]
        return [atom for one in tensors for size in (*one.storage.shape, *one.shape) for atom in atoms_of(size)]

    def contents_atoms(self) -> list[Term]:
        stated = [value for one in self.tensors.values() for value in (one.storage.contents or {}).values()]
        numbers = [one for value in stated for one in (value if isinstance(value, list) else [value])]
        return [atom for number in numbers for atom in atoms_of(number)]

    def choose_parameters(self) -> list[dict[str, Any]]:
        """The listed configurations. A tile that the launch fixes joins them, unless it sets an output's shape or
        an input's contents."""
        listed = [config.all_kwargs() for config in self.tuner.configs] if self.tuner else [{}]
        common: dict[str, Any] = {"num_warps": 4} | ({"num_stages": 3} if ".dot(" in self.kernel.src else {})
        for name, value in self.values.items():
            is_free = isinstance(value, Term) and not value.form and not value.is_dimension
            is_free = is_free and not any(value is atom for atom in self.shape_atoms(True) + self.contents_atoms())
            is_ranged = self.tuner is not None and name in self.tuner.ranges
            if name in self.computed or name in self.given or plain(value) is None:
                continue
            if name in OPTIONS or is_ranged or (is_free and name in self.constexprs and is_tile(name)):
                common[name] = value
        names = [name for name in {**{key: 0 for one in listed for key in one}, **common} if name not in self.computed]
        names.sort(key=lambda name: name in OPTIONS)
        usual = {one.name: one.default for one in self.kernel.params if one.has_default} | {"maxnreg": 0} | common
        configurations = [{name: plain(one.get(name, usual.get(name))) for name in names} for one in listed]
        configurations = [one for one in configurations if None not in one.values()] or [{}]
        if {one.get("num_ctas") for one in configurations} == {1}:
            configurations = [{name: one[name] for name in one if name != "num_ctas"} for one in configurations]
        for name in configurations[0]:
            if isinstance(self.values.get(name), Term):
                self.names.setdefault(id(self.values[name]), name)
        return configurations

    def name_sizes(self) -> None:
        """A size is called what the kernel calls it, else what the launching code does. One with no name is taken to
        be a named one of its value."""
        in_kernel: dict[int, str] = {}
        for name in self.kernel.arg_names:
            if isinstance(self.values.get(name), Term) and "stride" not in name.lower() and not is_tile(name):
                in_kernel.setdefault(id(self.values[name]), name)
        groups: dict[int, list[Term]] = {}
        for atom in self.shape_atoms(False):
            if id(atom) not in self.names:
                groups.setdefault(id(atom.representative()), []).append(atom)
        unnamed = []
        by_variable: dict[tuple[str, int], str] = {}
        for atoms in sorted(groups.values(), key=lambda atoms: not any(id(atom) in in_kernel for atom in atoms)):
            labels = [in_kernel[id(atom)] for atom in atoms if id(atom) in in_kernel]
            variables = [(atom.name, int(atom)) for atom in atoms if atom.name]
            if not labels and not variables:
                unnamed.append(atoms)
                continue
            name = next((by_variable[one] for one in variables if one in by_variable and not labels), None)
            name = name or self.add_size(labels[0] if labels else variables[0][0], int(atoms[0]), bool(labels))
            by_variable.update({one: name for one in variables})
            self.names.update({id(atom): name for atom in atoms})
        for atoms in unnamed:
            alike = [name for name, value in self.size.items() if value == int(atoms[0])]
            owner, axis = next(
                (name, axis - len(shape))
                for name, one in self.tensors.items()
                for shape in (one.shape, one.storage.shape)
                for axis, size in enumerate(shape)
                if any(atom is atoms[0] for atom in atoms_of(size))
            )
            beside = [self.write(one.shape[axis]) for one in self.tensors.values() if one.ndim >= -axis]
            name = next((name for name in beside + alike if name in alike), None)
            name = name or self.add_size(f"{owner.removesuffix('_ptr')}_size", int(atoms[0]), False)
            self.names.update({id(atom): name for atom in atoms})
        self.size.update({name: value for name, value in self.given.items() if name in self.size})

    def add_size(self, wanted: str, value: int, is_kernels: bool) -> str:
        name, number = wanted, 1
        taken = RESERVED | set(self.size) | set(self.configurations[0]) | (set() if is_kernels else self.constexprs)
        while name in taken or keyword.iskeyword(name):
            number += 1
            name = f"{wanted}{number}"
        self.size[name] = value
        return name

    def contents_of(self, name: str, storage: Storage) -> dict[str, Any]:
        contents = storage.contents or {}
        values = [one for value in contents.values() for one in (value if isinstance(value, list) else [value])]
        if any(plain(value) is None for value in values):
            contents = {}
        if not contents and not storage.dtype.is_floating_point and storage.dtype.name not in ("bool", "int8", "uint8"):
            self.guesses.append(
                f'{name} holds integers from 0 to 1. If they are indices, give it "indices" or "inputs".'
            )
            return {"random": [0, 1]}

        def untuned(value: Any) -> Any:
            is_tuned = any(self.names.get(id(atom)) in self.configurations[0] for atom in atoms_of(value))
            return int(value) if is_tuned else self.write(value)

        is_random = "fill" not in contents and "indices" not in contents
        return {key: list(map(untuned, value)) if is_random else untuned(value) for key, value in contents.items()}

    def buffer(self, name: str, storage: Storage) -> dict[str, Any]:
        users = {user for user, tensor in self.tensors.items() if tensor.storage is storage}
        wanted = next((self.given[user] for user in users if isinstance(self.given.get(user), Dtype)), storage.dtype)
        if wanted.is_floating_point != storage.dtype.is_floating_point:
            storage.contents = storage.contents and {}
        storage.dtype = wanted
        shape = [self.write(size) if size else 1 for size in storage.shape] or [1]
        buffer = {"name": name, "type": wanted.name.removesuffix("fn"), "shape": shape}
        if self.tuner and users & set(self.tuner.reset_to_zero):
            storage.contents = {"fill": 0}
        if not users & self.use.written:
            return buffer | self.contents_of(name, storage)
        if users & self.use.read or "fill" in (storage.contents or {}):
            return buffer | {"access": "read_write"} | self.contents_of(name, storage)
        return buffer | {"access": "write"}

    def scalar(self, name: str, value: Any) -> dict[str, Any]:
        if value is None:
            return {"name": name, "type": "pointer"}
        if not isinstance(value, (int, float)):
            self.guesses.append(f"{name} is a {type(value).__name__}, which a project cannot pass. It is left out.")
            return {}
        if isinstance(value, bool):
            return {"name": name, "type": "bool", "value": int(value)}
        kind = "float32" if isinstance(value, float) else "int32" if abs(value) < 1 << 31 else "int64"
        return {"name": name, "type": kind, "value": self.write(value)}

    def arguments_and_constants(self) -> tuple[list[dict[str, Any]], dict[str, str]]:
        arguments: list[dict[str, Any]] = []
        constants: dict[str, str] = {}
        buffers: dict[Storage, str] = {}
        for name in self.kernel.arg_names:
            value = self.values.get(name, UNKNOWN)
            if name in self.computed or name in self.configurations[0] or value is UNKNOWN:
                continue
            if name in self.tensors:
                storage, is_descriptor = self.tensors[name].storage, not isinstance(value, Tensor)
                if storage not in buffers:
                    buffers[storage] = name + "_data" if is_descriptor else name
                    arguments.append(self.buffer(buffers[storage], storage))
                if is_descriptor:
                    lists = {"shape": value.shape, "strides": value.strides[:-1], "box": value.block_shape}
                    layout = {key: [self.write(one) for one in items] for key, items in lists.items() if items}
                    arguments.append({"name": name, "type": "tensor_map", "to": buffers[storage], **layout})
                elif buffers[storage] != name:
                    arguments.append({"name": name, "type": "pointer", "to": buffers[storage]})
            elif name in self.constexprs and plain(value) is not None:
                if name not in self.size:
                    is_number = isinstance(value, (Term, float))
                    constants[name] = str(self.write(value)) if is_number else literal(plain(value))
            elif scalar := self.scalar(name, value):
                arguments.append(scalar)
        return arguments, constants

    def answer(self, name: str, grid: list[int]) -> dict[str, Any]:
        arguments, constants = self.arguments_and_constants()
        is_listed = self.tuner is not None and self.tuner.lists_configs
        space = {}
        for parameter in self.configurations[0]:
            values = list(dict.fromkeys(one[parameter] for one in self.configurations))
            ranged = list(map(plain, self.tuner.ranges.get(parameter, []))) if self.tuner else []
            wider = widened(parameter, values, is_listed, self.kernel.src)
            space[parameter] = list(dict.fromkeys(ranged + values)) if ranged else wider
        implementation: dict[str, Any] = {"grid": list(map(self.write, grid)), "default": self.configurations[0]}
        if any(argument["type"] == "tensor_map" for argument in arguments):
            implementation["arguments"] = [one["name"] for one in arguments if one["name"] in self.kernel.arg_names]
        if len(self.configurations) > 1:
            implementation["try_first"] = self.configurations[1:1000]
        if any("access" in argument for argument in arguments):
            implementation["reference"] = "default"
        kernel = {"name": re.sub(r"\W", "_", name), "size": self.size, "arguments": arguments, "flush_cache": True}
        text = space_text(space, constants, self.configurations, json.dumps([kernel, implementation]))
        return {"kernel": kernel, "implementation": implementation, "space": text}
