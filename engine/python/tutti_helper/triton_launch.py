"""How Triton would launch a compiled kernel. Staged folders keep this, so a key here is never renamed.

A launch has "threads", "shared_bytes", "blocks_per_program", "cooperative", and the machine code's "parameters". Each
of those has a "size" in bytes, and is "from" one of:

- "constant": these "bytes";
- "number": the "argument" at this position, converted to "type";
- "pointer": the buffer of the "argument";
- "tensor_map": the map of the "argument", with this "box", "swizzle" and "l2_promotion";
- "scratch": memory of "bytes_per_block".
"""

import ctypes
import struct
from collections.abc import Iterator
from typing import Any

from .failures import Refusal
from .triton_arguments import Launch, Tensor
from .triton_target import not_understood

Parameter = dict[str, Any]

# Triton's names, with Tutti's and the struct module's.
NUMBER_TYPES = {
    "i1": ("bool", "?"),
    "u1": ("bool", "?"),
    "i8": ("int8", "b"),
    "i16": ("int16", "h"),
    "i32": ("int32", "i"),
    "i64": ("int64", "q"),
    "u8": ("uint8", "B"),
    "u16": ("uint16", "H"),
    "u32": ("uint32", "I"),
    "u64": ("uint64", "Q"),
    "fp16": ("float16", "e"),
    "bf16": ("bfloat16", "H"),
    "fp32": ("float32", "f"),
    "fp64": ("float64", "d"),
}
SWIZZLE_BYTES = [0, 32, 64, 128]


def constant(kind: str, value: Any) -> Parameter:
    if kind in ("fp32", "bf16"):  # Unlike the struct module, this lets a number overflow.
        packed = bytes(ctypes.c_float(value))[-2 if kind == "bf16" else 0 :]
    else:
        packed = struct.pack(NUMBER_TYPES[kind][1], value)
    return {"from": "constant", "bytes": list(packed), "size": len(packed)}


def pointer(tensor: Tensor) -> Parameter:
    return {"from": "pointer", "argument": tensor.position, "size": 8}


def descriptor_parameters(descriptor: Any, lowered: dict[str, Any] | None) -> Iterator[Parameter]:
    if lowered is None:  # The GPU has no tensor maps.
        yield pointer(descriptor.base)
        yield from (constant("i64", number) for number in (*descriptor.shape, *descriptor.strides))
        yield constant("i1", False)  # It is not padded with NaN.
        if hasattr(descriptor, "round_f32_to_tf32"):
            yield constant("i1", False)
    elif "swizzle" not in lowered or lowered["fp4_padded"]:
        raise Refusal("Tutti passes neither AMD's hardware descriptors nor padded FP4 ones")
    else:
        yield {
            "from": "tensor_map",
            "argument": descriptor.base.position,
            "box": lowered["block_size"],
            "swizzle": SWIZZLE_BYTES[lowered["swizzle"]],
            "l2_promotion": 128,
            "size": 128,
        }
    yield from (constant("i32", size) for size in descriptor.shape)
    yield from (constant("i64", stride) for stride in descriptor.strides)


def parameters_of(kind: Any, value: Any, position: int | None, descriptors: list[Any]) -> Iterator[Parameter]:
    if isinstance(kind, tuple):
        for inner_kind, inner in zip(kind, value):
            yield from parameters_of(inner_kind, inner, None, descriptors)
    elif kind.startswith("tensordesc"):
        yield from descriptor_parameters(value, descriptors.pop(0) if descriptors else None)
    elif isinstance(value, Tensor) and kind.startswith("*"):
        yield pointer(value)
    elif kind.startswith("*") and value is None:
        yield constant("u64", 0)
    elif kind in NUMBER_TYPES and position is None:
        yield constant(kind, value)
    elif kind in NUMBER_TYPES:
        name, letter = NUMBER_TYPES[kind]
        yield {"from": "number", "argument": position, "type": name, "size": struct.calcsize(letter)}
    elif kind != "constexpr":
        raise Refusal(f"Tutti cannot pass {value!r} as Triton's {kind}")


def describe_launch(compiled: Any, launch: Launch) -> dict[str, Any]:
    try:
        facts = compiled.metadata
        descriptors = list(getattr(facts, "tensordesc_meta", None) or [])
        parameters = [
            parameter
            for name, kind in compiled.src.signature.items()
            for parameter in parameters_of(kind, launch[name], launch.positions.get(name), descriptors)
        ]
        for size in (getattr(facts, "global_scratch_size", 0), facts.profile_scratch_size):
            parameters.append({"from": "scratch", "bytes_per_block": size, "size": 8} if size else constant("u64", 0))
        return {
            "threads": facts.num_warps * facts.warp_size,
            "shared_bytes": facts.shared,
            "blocks_per_program": facts.num_ctas,
            "cooperative": bool(facts.launch_cooperative_grid),
            "parameters": parameters,
        }
    except (AttributeError, KeyError) as error:
        raise not_understood(repr(error)) from None
