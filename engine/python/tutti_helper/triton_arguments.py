"""A project's arguments as Triton's JIT sees them in a launch: by name, with stand-ins for the tensors."""

import math
import sys
from typing import Any

import triton
import triton.language as tl

from .arrays import element_size, torch_name, value_of
from .failures import Refusal


class TypeName(str):
    """Triton reads the name of a tensor's type, and the size."""

    @property
    def itemsize(self) -> int:
        return element_size(self)


class Tensor:
    """All that specialisation and heuristics read of a tensor. `position` is among the request's arguments."""

    def __init__(self, described: dict[str, Any], position: int) -> None:
        name = torch_name(described["type"])
        self.position, self.shape = position, tuple(described["shape"])
        self.ndim = len(self.shape)
        self.dtype = getattr(sys.modules["torch"], name) if "torch" in sys.modules else TypeName("torch." + name)
        self.address = 4096 + described["offset"] * self.element_size() + described.get("multiple_of", 0)

    def data_ptr(self) -> int:
        return int(self.address)

    def element_size(self) -> int:
        return int(self.dtype.itemsize)

    def numel(self) -> int:
        return int(math.prod(self.shape))

    def ptr_range(self) -> int:
        return self.numel() * self.element_size()

    def dim(self) -> int:
        return self.ndim

    def size(self, axis: int | None = None) -> Any:
        return self.shape if axis is None else self.shape[axis]

    def stride(self, axis: int | None = None) -> Any:
        strides = tuple(math.prod(self.shape[inner + 1 :]) for inner in range(self.ndim))
        return strides if axis is None else strides[axis]

    def is_contiguous(self) -> bool:
        return True


class Launch(dict[str, Any]):
    """The values by name. `positions` has those that are the project's numbers, and `differing` those among them that
    a graph's tasks do not agree on."""

    def __init__(self) -> None:
        super().__init__()
        self.positions: dict[str, int] = {}
        self.differing: set[str] = set()

    def give(self, name: str, described: dict[str, Any], position: int) -> None:
        if "descriptor" in described:
            from triton.tools.tensor_descriptor import TensorDescriptor

            base = Tensor(described["descriptor"], position)
            self[name] = TensorDescriptor(base, described["shape"], described["strides"], described["box"])
        elif "buffer" in described:
            self[name] = Tensor(described, position)
        elif "bytes" in described:
            raise Refusal(f"'{described['name']}' is a struct or a vector, which Triton does not take")
        else:
            self[name], self.positions[name] = value_of(described), position
            if "multiple_of" in described:
                self.differing.add(name)
                if type(self[name]) is int:  # This one is specialised only as far as all of them can be.
                    wide = 1 << 32 if described["type"] in ("int64", "uint64", "uint32") else 0
                    self[name] = wide + 3 * described["multiple_of"]

    def refuse_if_differing(self, name: str, reader: str) -> None:
        if name in self.differing:
            raise Refusal(f"the graph's tasks give '{name}' several values, and {reader}; make it part of the size")


class ReadByHeuristic(dict[str, Any]):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self.launch = launch

    def __getitem__(self, name: str) -> Any:
        self.launch.refuse_if_differing(name, "a heuristic reads it")
        return super().__getitem__(name)


def constant_of(name: str, value: Any) -> Any:
    """LANAI has neither None nor Triton's types."""
    if isinstance(value, str) and value.startswith("tl.") and hasattr(tl, value[3:]):
        return getattr(tl, value[3:])
    return None if name == "maxnreg" and value == 0 else value


def parameters_for(names: list[str], kernel: Any, supplied: set[str]) -> list[str]:
    """The kernel's parameter for each of the project's arguments: that of its name if all have one, else in order."""
    if len(set(names)) == len(names) and set(names) <= set(kernel.arg_names):
        return names
    open_ones = [one for one in kernel.params if one.name not in supplied or one.name in names]
    plain = [one for one in open_ones if not one.is_constexpr or one.name in names]
    all_plain = [one for one in kernel.params if not one.is_constexpr]
    for choice in (all_plain, plain, open_ones):
        if len(names) <= len(choice) and all(one.has_default for one in choice[len(names) :]):
            return [one.name for one in choice[: len(names)]]
    raise Refusal(
        f"the kernel takes {len(plain)} arguments besides its constants ({', '.join(one.name for one in plain)}), "
        f"but the project gives it {len(names)}",
        kernel.fn,
    )


def bind_launch(request: dict[str, Any], layers: list[Any], options: set[str]) -> Launch:
    """Constants that are neither the kernel's nor among the back end's `options` are for another step or GPU."""
    kernel = layers[-1]
    heuristics = [layer.values for layer in layers if isinstance(layer, triton.runtime.Heuristics)]
    launch = Launch()
    for name, value in request["constants"].items():
        if name in kernel.arg_names or name in options:
            launch[name] = constant_of(name, value)
    arguments = request["arguments"]
    names = parameters_for([one["name"] for one in arguments], kernel, set(launch).union(*heuristics))
    for position, (name, described) in enumerate(zip(names, arguments)):
        launch.give(name, described, position)
    for values in heuristics:
        for name, heuristic in values.items():
            launch[name] = heuristic(ReadByHeuristic(launch))
            launch.positions.pop(name, None)
    missing = [one.name for one in kernel.params if one.name not in launch and not one.has_default]
    if missing:
        raise Refusal(
            f"nothing gives the kernel its {', '.join(missing)}; add that to the space, the size or the arguments",
            kernel.fn,
        )
    for parameter in kernel.params:
        launch.setdefault(parameter.name, parameter.default)
        if parameter.is_constexpr:
            launch.refuse_if_differing(parameter.name, "it is a tl.constexpr")
    return launch
