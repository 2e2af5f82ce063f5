"""The arguments of `tutti.tune`, as a project's. Arrays that overlap share a buffer, as they do in the user's call."""

import math
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import Any

from . import _folders as folders
from ._program import Error


def is_array(value: Any) -> bool:
    return getattr(value, "ndim", 0) > 0


def is_tensor(value: Any) -> bool:
    return hasattr(value, "data_ptr")


def type_of(name: str, value: Any) -> str:
    found = folders.type_name(value.dtype)
    if found is None:
        raise Error(f"the argument '{name}' has the type {value.dtype}, which Tutti does not have")
    return found


def length_of(array: Any) -> int:
    return int(math.prod(array.shape))


def element_size(array: Any) -> int:
    return int(array.element_size() if is_tensor(array) else array.dtype.itemsize)


def place_of(array: Any) -> tuple[Hashable, int]:
    """Its region, and its address there. One that must be packed by rows shares a region only with the same view."""
    if is_tensor(array):
        address, strides = array.data_ptr(), None if array.is_contiguous() else array.stride()
    elif interface := getattr(array, "__array_interface__", None) or getattr(array, "__cuda_array_interface__", None):
        address, strides = interface["data"][0], interface.get("strides")
    else:
        return id(array), 0
    return ("memory", address) if strides is None else ((address, tuple(array.shape), tuple(strides)), 0)


def overlapping(arrays: Mapping[str, Any]) -> list[dict[str, int]]:
    """Groups of names, each with the bytes from its group's start."""
    places = {name: place_of(array) for name, array in arrays.items()}
    groups: list[dict[str, int]] = []
    latest: dict[Hashable, tuple[dict[str, int], int, int]] = {}  # In each region: a group, its start and its end.
    for name in sorted(arrays, key=lambda name: places[name][1]):
        region, address = places[name]
        group, start, end = latest.get(region, ({}, 0, 0))
        if address >= end:
            group, start = {}, address
            groups.append(group)
        group[name] = address - start
        latest[region] = group, start, max(end, address + length_of(arrays[name]) * element_size(arrays[name]))
    return groups


def save_array(path: Path, array: Any) -> None:
    if is_tensor(array):
        folders.save_tensor(path, array)
    else:
        folders.save(path, array.tobytes())  # By rows, whatever its layout.


def describe_scalar(name: str, value: Any, language: str) -> dict[str, Any]:
    if value is None:
        return {"name": name, "type": "pointer"}
    if hasattr(value, "dtype"):
        kind, value = type_of(name, value), value.item()
    elif isinstance(value, float):  # The host's compiler converts it to what the function takes.
        kind = "float64" if language in ("c", "c++") else "float32"
    elif isinstance(value, int):
        kind = "bool" if isinstance(value, bool) else "int32" if abs(value) < 1 << 31 else "int64"
    else:
        raise Error(f"the argument '{name}' is a {type(value).__name__}, and must be an array, a number or None")
    text = repr(int(value) if isinstance(value, bool) else value).replace("inf", "math.inf")
    return {"name": name, "type": kind, "value": text}


class Arguments:
    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        self.arrays = {name: value for name, value in values.items() if is_array(value)}
        self.buffers: dict[str, Any] = {}  # An array that shares nothing is its own buffer.
        self.places: dict[str, tuple[str, int]] = {}  # For each array, its buffer and the elements before it.
        for group in overlapping(self.arrays):
            if len(group) > 1:
                self.add_shared(group)
            else:
                (name,) = group
                self.buffers[name], self.places[name] = self.arrays[name], (name, 0)

    def add_shared(self, group: dict[str, int]) -> None:
        first, model = next((name, self.arrays[name]) for name in group)
        for name, offset in group.items():
            if self.arrays[name].dtype != model.dtype or offset % element_size(model) != 0:
                raise Error(f"'{first}' and '{name}' share memory as two types; pass both as one type, or pass a copy")
        buffer = first + "_memory"
        while buffer in self.values:
            buffer += "_"
        self.places |= {name: (buffer, offset // element_size(model)) for name, offset in group.items()}
        length = max(self.places[name][1] + length_of(self.arrays[name]) for name in group)
        self.buffers[buffer] = model.new_empty(length) if is_tensor(model) else model.ravel()[:1].repeat(length)
        for name in group:
            self.view_of(name, self.buffers)[...] = (
                self.arrays[name].detach() if is_tensor(model) else self.arrays[name]
            )

    def view_of(self, name: str, buffers: dict[str, Any]) -> Any:
        (buffer, offset), array = self.places[name], self.arrays[name]
        if buffer == name:
            return buffers[name]
        return buffers[buffer][offset : offset + length_of(array)].reshape(array.shape)

    def right_answers(self, reference: Callable[..., Any], outputs: list[str]) -> dict[str, Any]:
        """By array: the buffers of the outputs, else of those that the reference changes, else of the last ones."""
        buffers = {name: one.detach().clone() if is_tensor(one) else one.copy() for name, one in self.buffers.items()}
        copies = self.values | {name: self.view_of(name, buffers) for name in self.arrays}
        returned = reference(*copies.values())

        def has_changed(name: str) -> bool:
            new, old = copies[name], self.arrays[name]
            return bool(((new != old) & ((new == new) | (old == old))).any())  # noqa: PLR0124 - NaN stays NaN.

        changed = list(filter(has_changed, outputs or self.arrays))
        if changed or returned is None:
            names = outputs or changed
            if not names:
                raise Error("the reference changed no array and returned nothing; name the `outputs`")
        else:
            values = list(returned) if isinstance(returned, (tuple, list)) else [returned]
            names = outputs or list(self.arrays)[-len(values) :]
            if len(values) != len(names):
                raise Error(f"the reference returns {len(values)} values for the outputs {', '.join(names)}")
            for name, value in zip(names, values):
                copies[name][...] = value.reshape(copies[name].shape) if is_array(value) else value
        return {name: buffers[self.places[name][0]] for name in names}

    def describe(
        self, outputs: list[str], answers: dict[str, Any], language: str, folder: Path
    ) -> list[dict[str, Any]]:
        """Saves the buffers in the folder. A shared one comes before the first pointer into it."""
        written = {self.places[name][0] for name in outputs}
        expected = {self.places[name][0]: answer for name, answer in answers.items()}
        described: dict[str, dict[str, Any]] = {}
        for position, (name, value) in enumerate(self.values.items()):
            if name not in self.arrays:
                described[name] = describe_scalar(name, value, language)
                continue
            buffer, offset = self.places[name]
            if buffer not in described:
                contents, file = self.buffers[buffer], f"data/{position}.bin"
                described[buffer] = {"type": type_of(name, value), "shape": list(contents.shape), "file": file}
                save_array(folder / file, contents)
                if buffer in written:
                    described[buffer]["access"] = "read_write"
                if buffer in expected:
                    described[buffer]["expected_file"] = f"data/{position}.expected.bin"
                    save_array(folder / described[buffer]["expected_file"], expected[buffer])
            if buffer != name:
                described[name] = {"type": "pointer", "to": buffer, "offset": offset}
                if name in outputs and length_of(value) < length_of(self.buffers[buffer]):
                    described[buffer]["sparse"] = True
        return [{"name": name, **keys} for name, keys in described.items()]
