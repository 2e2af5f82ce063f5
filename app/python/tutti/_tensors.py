"""The tensors of one call of a Triton kernel, as a project's buffers. Tensors that overlap share a buffer."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from . import _folders as folders
from ._kernel_source import Unsupported
from ._pointers import PointerUse
from ._program import Error

ALIGNMENT = 256  # A buffer keeps a tensor's place within this many bytes, on which its code and its speed depend.


def is_descriptor(value: Any) -> bool:
    return type(value).__name__ == "TensorDescriptor"


def tensor_in(value: Any) -> Any:
    return value.base if is_descriptor(value) else value


def bytes_reached(value: Any) -> int:
    tensor = tensor_in(value)
    layouts = [(tensor.shape, tensor.stride()), *([(value.shape, value.strides)] if is_descriptor(value) else [])]
    last = max(sum((size - 1) * stride for size, stride in zip(*layout)) for layout in layouts)
    return int(last + 1) * int(tensor.element_size())


@dataclass(eq=False)
class Buffer:
    start: int  # These two are addresses.
    end: int
    model: Any  # One of its tensors.
    users: list[str] = field(default_factory=list)
    is_read: bool = False
    is_written: bool = False

    def contents(self) -> Any:
        """The caller's own memory."""
        if self.model.numel() == 0:
            return self.model.new_zeros(1)
        size = self.model.element_size()
        offset = self.model.storage_offset() - (self.model.data_ptr() - self.start) // size
        return self.model.detach().as_strided([(self.end - self.start) // size], [1], offset)


class Tensors:
    def __init__(self, kernel: Any, values: dict[str, Any]) -> None:
        self.values = values
        self.names = [name for name, value in values.items() if isinstance(tensor_in(value), torch.Tensor)]
        self.use = PointerUse(kernel, self.names)
        self.buffers: list[Buffer] = []
        for name in sorted(self.names, key=lambda name: int(tensor_in(values[name]).data_ptr())):
            self.add(name)
        self.buffer_of = {user: buffer for buffer in self.buffers for user in buffer.users}
        for buffer in self.buffers:
            if buffer.model.numel() > 0:
                buffer.start = max(buffer.start - buffer.start % ALIGNMENT, buffer.model.untyped_storage().data_ptr())
            if buffer.start % 16 != 0:
                raise Unsupported(f"the memory of {buffer.users[0]} is not aligned")
        self.outputs = [name for name in self.names if name in self.use.written]
        if not self.outputs:
            raise Unsupported("it writes to none of its tensors directly")

    def add(self, name: str) -> None:
        value, tensor = self.values[name], tensor_in(self.values[name])
        if not tensor.is_cuda or folders.type_name(tensor.dtype) is None:
            raise Unsupported(f"{name} is a tensor of {tensor.dtype} on {tensor.device}")
        if is_descriptor(value) and (value.padding != "zero" or getattr(value, "round_f32_to_tf32", False)):
            raise Unsupported(f"{name} is a descriptor that pads with NaN or rounds")
        start = tensor.data_ptr()
        new = Buffer(start, start + bytes_reached(value) * (tensor.numel() > 0), tensor)
        overlapping = [one for one in self.buffers if one.end > start]
        for other in overlapping:
            if other.model.dtype != tensor.dtype and (other.is_written or name in self.use.written):
                raise Unsupported(f"{name} and {other.users[0]} share memory as two types")
        buffer = next((one for one in overlapping if one.model.dtype == tensor.dtype), new)
        self.buffers += [new] if buffer is new else []
        buffer.end = max(buffer.end, new.end)
        buffer.users.append(name)
        buffer.is_read |= name in self.use.read
        buffer.is_written |= name in self.use.written

    def offset_of(self, name: str) -> int:
        tensor = tensor_in(self.values[name])
        return int(tensor.data_ptr() - self.buffer_of[name].start) // int(tensor.element_size())

    def views_of(self, memory: dict[Buffer, Any]) -> dict[str, Any]:
        """The call's values, with its tensors in this memory."""
        values = dict(self.values)
        for name in self.names:
            tensor = tensor_in(values[name])
            view = memory[self.buffer_of[name]].as_strided(tensor.shape, tensor.stride(), self.offset_of(name))
            if is_descriptor(values[name]):
                values[name] = copy.copy(values[name])
                values[name].base, values[name].block_shape = view, list(values[name].block_shape)
            else:
                values[name] = view
        return values

    def copies(self) -> dict[Buffer, Any]:
        return {buffer: buffer.contents().clone() for buffer in self.buffers}


def is_poisoned(buffer: Buffer, contents: Any) -> bool:
    """A missing write then shows. Zeros may be there on purpose, for the parts that the kernel leaves alone."""
    return buffer.is_written and not buffer.is_read and bool(contents.view(torch.uint8).any())


def right_answers(
    tensors: Tensors, initial: dict[Buffer, Any], call: Callable[[dict[str, Any]], Any]
) -> dict[Buffer, Any]:
    before = dict(initial)
    for buffer, contents in initial.items():
        if is_poisoned(buffer, contents):
            before[buffer] = torch.full_like(
                contents.view(torch.uint8), 0xFF if contents.is_floating_point() else 0xA5
            ).view(contents.dtype)
    memory = {buffer: contents.clone() for buffer, contents in before.items()}
    values = {name: tensor_in(value) for name, value in tensors.views_of(memory).items()}
    returned = call(values)
    written = [buffer for buffer in tensors.buffers if buffer.is_written]
    if returned is not None and all(
        memory[one].view(torch.uint8).equal(before[one].view(torch.uint8)) for one in written
    ):
        results = list(returned) if isinstance(returned, (tuple, list)) else [returned]
        if len(results) != len(tensors.outputs):
            raise Error(f"the reference returns {len(results)} values for the outputs {', '.join(tensors.outputs)}")
        for name, result in zip(tensors.outputs, results):
            values[name].copy_(torch.as_tensor(result).detach().reshape(values[name].shape))
    return {buffer: memory[buffer] for buffer in written}


def describe_tensors(
    tensors: Tensors, initial: dict[Buffer, Any], answers: dict[Buffer, Any], folder: Path
) -> Iterable[tuple[str, list[dict[str, Any]]]]:
    """For each tensor, the project's arguments that stand for it. A descriptor's still lacks its box."""
    named: dict[Buffer, str] = {}
    for name in tensors.names:
        buffer, value, offset = tensors.buffer_of[name], tensors.values[name], tensors.offset_of(name)
        arguments = []
        if buffer not in named:
            named[buffer] = name if offset == 0 and not is_descriptor(value) else name + "_memory"
            arguments.append(describe_buffer(named[buffer], buffer, initial[buffer], answers.get(buffer), folder))
            if named[buffer] == name and 0 < value.numel() == len(initial[buffer]) and value.is_contiguous():
                arguments[0]["shape"] = list(value.shape) or [1]
        target = {"to": named[buffer], "offset": offset}
        if is_descriptor(value):
            layout = {"shape": list(value.shape)} | (
                {"strides": list(value.strides[:-1])} if value.strides[:-1] else {}
            )
            arguments.append({"name": name, "type": "tensor_map", **target, **layout})
        elif named[buffer] != name:
            arguments.append({"name": name, "type": "pointer", **target})
        yield name, arguments


def describe_buffer(name: str, buffer: Buffer, contents: Any, answer: Any, folder: Path) -> dict[str, Any]:
    described: dict[str, Any] = {"name": name, "type": folders.type_name(contents.dtype), "shape": [len(contents)]}
    if buffer.is_written:  # It may be meant to write only part.
        described |= {"access": "write" if is_poisoned(buffer, contents) else "read_write", "sparse": True}
    if described.get("access") != "write":
        if contents.view(torch.uint8).any():
            described |= {"file": f"data/{name}.bin", "constant": True}
            folders.save_tensor(folder / described["file"], contents)
        else:
            described["fill"] = 0
    if answer is not None:
        described["expected_file"] = f"data/{name}.expected.bin"
        folders.save_tensor(folder / described["expected_file"], answer)
    return described
