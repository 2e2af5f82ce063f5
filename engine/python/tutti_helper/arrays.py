"""A kernel's arguments as a Python function is passed them.

A request's "buffers" each have a "buffer" number, a "name", a "type", the "file" with the contents, and "is_output",
"is_restored" and "is_scratch". Each of its "arguments" has a "name", and is one of:

- a "value", with its "type" unless it is None;
- a struct's or a vector's "bytes";
- part of a "buffer", with its "type", and its "offset" and "shape" in numbers;
- a "descriptor", which is such a part, with a "shape", "strides" and a "box".

A value or a part may have "multiple_of". It then differs from launch to launch.
"""

import inspect
import math
import mmap
import os
import re
from typing import Any

from .failures import Refusal


def torch_name(type_name: str) -> str:
    return "float8_e4m3fn" if type_name == "float8_e4m3" else type_name


def element_size(type_name: str) -> int:
    bits = re.search(r"\d+", type_name)
    return int(bits[0]) // 8 if bits else 1


def map_file(path: str, is_shared: bool) -> Any:
    with open(path, "r+b") as file:
        if os.fstat(file.fileno()).st_size == 0:
            return bytearray()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_WRITE if is_shared else mmap.ACCESS_COPY)


class Arrays:
    """NumPy's arrays lie in the files themselves."""

    def __init__(self, buffers: list[dict[str, Any]], inputs_are_kept: bool) -> None:
        self.buffers = {buffer["buffer"]: buffer for buffer in buffers}
        self.outputs = [number for number, buffer in self.buffers.items() if buffer["is_output"]]
        self.kept = list(self.buffers) if inputs_are_kept else self.outputs
        self.flat = {
            number: self.wrap(number, map_file(buffer["file"], number in self.kept))
            for number, buffer in self.buffers.items()
        }

    def wrap(self, number: int, memory: Any) -> Any:
        import numpy

        return numpy.frombuffer(memory, self.buffers[number]["type"])

    def copy_of(self, array: Any) -> Any:
        return array.copy()

    def has_same_bytes(self, one: Any, other: Any) -> bool:
        return bool((one.view("uint8") == other.view("uint8")).all())

    def flattened(self, value: Any) -> Any:
        import numpy

        return numpy.asarray(value).reshape(-1)

    def save(self) -> None:
        """Makes sure that the files have what Tutti will read."""

    def argument(self, described: dict[str, Any]) -> Any:
        if "descriptor" in described:
            return self.argument(described["descriptor"])
        if "buffer" in described:
            start, shape = described["offset"], described["shape"]
            return self.flat[described["buffer"]][start : start + math.prod(shape)].reshape(shape)
        return bytes(described["bytes"]) if "bytes" in described else value_of(described)

    def arguments_for(self, function: Any, described: list[dict[str, Any]]) -> list[Any]:
        """A plain function may leave out the scratch buffers."""
        plain = [one for one in described if not self.buffers.get(one.get("buffer"), {}).get("is_scratch")]
        try:
            signature = inspect.signature(function)
        except (TypeError, ValueError):
            return [self.argument(one) for one in described]
        for passed in (described, plain):
            try:
                signature.bind(*passed)
            except TypeError:
                continue
            return [self.argument(one) for one in passed]
        names = ", ".join(one["name"] for one in described)
        raise Refusal(f"the function takes {signature}, but it is passed the kernel's arguments: {names}", function)

    def take_returned(self, returned: Any, before: dict[int, Any], function: Any) -> None:
        """A function that has left the outputs as they were may return them instead."""
        if returned is None or not all(self.has_same_bytes(self.flat[n], before[n]) for n in self.outputs):
            return
        values = list(returned) if isinstance(returned, (tuple, list)) else [returned]
        if len(values) != len(self.outputs):
            names = ", ".join(self.buffers[number]["name"] for number in self.outputs)
            raise Refusal(f"it fills no output, and returns {len(values)} values for the outputs {names}", function)
        for number, value in zip(self.outputs, map(self.flattened, values)):
            if len(value) != len(self.flat[number]):
                name, length = self.buffers[number]["name"], len(self.flat[number])
                raise Refusal(f"it returns {len(value):,} numbers for '{name}', which has {length:,}", function)
            self.flat[number][:] = value


class Tensors(Arrays):
    """PyTorch's tensors are copied to the GPU, if there is one."""

    def __init__(self, buffers: list[dict[str, Any]], inputs_are_kept: bool, gpu: int | None) -> None:
        import torch

        self.torch = torch
        self.is_on_gpu = gpu is not None and torch.cuda.is_available()
        if self.is_on_gpu:
            torch.cuda.set_device(gpu)
        self.on_host: dict[int, Any] = {}
        super().__init__(buffers, inputs_are_kept)

    def wrap(self, number: int, memory: Any) -> Any:
        dtype = getattr(self.torch, torch_name(self.buffers[number]["type"]))
        tensor = self.torch.frombuffer(memory, dtype=dtype) if len(memory) else self.torch.empty(0, dtype=dtype)
        self.on_host[number] = tensor
        return tensor.cuda() if self.is_on_gpu else tensor

    def copy_of(self, array: Any) -> Any:
        return array.detach().clone()

    def has_same_bytes(self, one: Any, other: Any) -> bool:
        return bool(self.torch.equal(one.detach().view(self.torch.uint8), other.view(self.torch.uint8)))

    def flattened(self, value: Any) -> Any:
        return self.torch.as_tensor(value).detach().reshape(-1)

    def save(self) -> None:
        if self.is_on_gpu:
            self.torch.cuda.synchronize()
            for number in self.kept:
                self.on_host[number].copy_(self.flat[number].detach())


def value_of(described: dict[str, Any]) -> Any:
    value = described["value"]
    return float(value) if isinstance(value, str) else value
