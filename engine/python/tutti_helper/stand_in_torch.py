"""Enough of PyTorch for the code round a launch to run with no GPU and no data. A tensor is a shape and a type."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType, SimpleNamespace
from typing import Any

from .arrays import element_size
from .terms import UNKNOWN, dimension, product


@dataclass(frozen=True)
class Dtype:
    name: str

    def __str__(self) -> str:
        return "torch." + self.name

    @property
    def itemsize(self) -> int:
        return element_size(self.name)

    @property
    def is_floating_point(self) -> bool:
        return "float" in self.name


NAMES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NAMES += ["bool", "float8_e4m3fn", "float8_e5m2", "bfloat16"]
DTYPES = {name: Dtype(name) for name in [*NAMES, "float16", "float32", "float64"]}
DTYPES |= {"half": Dtype("float16"), "float": Dtype("float32"), "double": Dtype("float64")}
DTYPES |= {"int": Dtype("int32"), "long": Dtype("int64")}

# A project's keys for a buffer's contents. None is memory that was never filled, and {} is not known.
Contents = dict[str, Any] | None


@dataclass(eq=False)
class Storage:
    shape: list[int]
    dtype: Dtype
    contents: Contents


class Shape(tuple[int, ...]):
    def numel(self) -> int:
        return product(self)


def sizes_in(arguments: tuple[Any, ...]) -> list[int]:
    return list(arguments[0] if len(arguments) == 1 and isinstance(arguments[0], (tuple, list)) else arguments)


class Tensor:
    """A slice is taken for a tensor of its own, and any other method for one that works element by element."""

    is_cuda, requires_grad, grad = True, False, None
    device = SimpleNamespace(type="cuda", index=0)

    def __init__(self, shape: Any, dtype: Dtype, contents: Contents, storage: Storage | None = None) -> None:
        self.shape = Shape(size if type(size) is int and size == 1 else dimension(size) for size in shape)
        self.storage = storage or Storage(list(self.shape), dtype, contents)
        self.dtype, self.ndim, self.is_dense = dtype, len(self.shape), True
        self.strides = tuple(product(self.shape[axis + 1 :]) for axis in range(self.ndim))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "fn":
            raise AttributeError(name)
        if name in ("T", "mT"):
            return self.transpose(-2, -1)
        if name in ("item", "tolist", "numpy"):
            return UNKNOWN
        if name in DTYPES:
            return lambda: self.to(DTYPES[name])
        if name.endswith("_") or name in ("cuda", "cpu", "detach"):
            return lambda *arguments, **named: self.filled(name, *arguments)
        if name.startswith("new_"):
            return functools.partial(getattr(FACTORIES, name[4:]), dtype=self.dtype)
        return self.like

    def filled(self, method: str, *arguments: Any) -> "Tensor":
        fills: dict[str, Contents] = {"zero_": {"fill": 0}, "normal_": {}, "uniform_": {}, "random_": {}, "copy_": {}}
        self.storage.contents = (
            {"fill": arguments[0]} if method == "fill_" else fills.get(method, self.storage.contents)
        )
        return self

    def like(self, *ignored: Any, **named: Any) -> "Tensor":
        return Tensor(self.shape, self.dtype, {})

    def clone(self, **named: Any) -> "Tensor":
        return Tensor(self.shape, self.dtype, self.storage.contents)

    def contiguous(self) -> "Tensor":
        return self if self.is_dense else self.clone()

    def to(self, *arguments: Any, **named: Any) -> "Tensor":
        wanted = [getattr(one, "dtype", one) for one in (*arguments, *named.values())]
        dtype = next((one for one in wanted if isinstance(one, Dtype)), self.dtype)
        contents = self.storage.contents
        fits = dtype.is_floating_point == self.dtype.is_floating_point or not contents or "fill" in contents
        contents = {"random": [0, 1]} if self.dtype.name == "bool" and not contents else contents if fits else {}
        return self if dtype == self.dtype else Tensor(self.shape, dtype, contents)

    def reshape(self, *arguments: Any) -> "Tensor":
        shape = sizes_in(arguments)
        if any(size == -1 for size in shape):
            given = [size for size in shape if size != -1]
            rest = [size for size in self.shape if not any(size is one for one in given)]
            cancels = product(rest) * product(given) == int(self.numel())
            left = product(rest) if cancels else self.numel() // product(given)
            shape = [left if size == -1 else size for size in shape]
        return Tensor(shape, self.dtype, None, self.contiguous().storage)

    def flatten(self, start_dim: int = 0, end_dim: int = -1) -> "Tensor":
        end = end_dim % self.ndim + 1
        return self.reshape([*self.shape[:start_dim], product(self.shape[start_dim:end]), *self.shape[end:]])

    def unsqueeze(self, dim: int) -> "Tensor":
        axis = dim % (self.ndim + 1)
        return self.reshape([*self.shape[:axis], 1, *self.shape[axis:]])

    def squeeze(self, dim: int | None = None) -> "Tensor":
        axes = range(self.ndim) if dim is None else [dim % self.ndim]
        return self.reshape([size for axis, size in enumerate(self.shape) if size != 1 or axis not in axes])

    def expand(self, *arguments: Any) -> "Tensor":
        shape = sizes_in(arguments)
        own = [1] * (len(shape) - self.ndim) + list(self.shape)
        return Tensor([old if new == -1 else new for old, new in zip(own, shape)], self.dtype, self.storage.contents)

    def permute(self, *arguments: Any) -> "Tensor":
        axes = sizes_in(arguments)
        turned = Tensor([self.shape[axis] for axis in axes], self.dtype, None, self.storage)
        strides = tuple(self.strides[axis] for axis in axes)
        turned.is_dense = list(map(int, strides)) == list(map(int, turned.strides))
        turned.strides = strides
        return turned

    def transpose(self, one: int = 0, other: int = 1) -> "Tensor":
        axes = list(range(self.ndim))
        axes[one], axes[other] = axes[other], axes[one]
        return self.permute(axes)

    def __getitem__(self, index: Any) -> "Tensor":
        items, sizes, shape = index if isinstance(index, tuple) else (index,), list(self.shape), []
        for place, item in enumerate(items):
            if item is None:
                shape.append(1)
            elif item is Ellipsis:
                count = len(sizes) - sum(later is not None for later in items[place + 1 :])
                shape, sizes = shape + sizes[:count], sizes[count:]
            elif isinstance(item, slice):
                size = sizes.pop(0)
                shape.append(size if item == slice(None) else len(range(*item.indices(size))))
            else:
                sizes.pop(0)
                shape += getattr(item, "shape", [])
        return Tensor(shape + sizes, self.dtype, self.storage.contents)

    def __iter__(self) -> Any:
        raise TypeError("its contents are not known")

    def __len__(self) -> int:
        return self.shape[0]

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.shape[dim]

    def stride(self, dim: int | None = None) -> Any:
        return self.strides if dim is None else self.strides[dim]

    def numel(self) -> int:
        return product(self.shape)

    def dim(self) -> int:
        return self.ndim

    def element_size(self) -> int:
        return self.dtype.itemsize

    def is_contiguous(self) -> bool:
        return self.is_dense

    def data_ptr(self) -> int:
        return 0

    def compare(self, other: Any) -> "Tensor":
        return Tensor(self.shape, Dtype("bool"), {})

    __lt__ = __gt__ = __le__ = __ge__ = compare
    view, t, type, type_as, nelement, ndimension = reshape, transpose, to, to, numel, dim
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __neg__ = __pow__ = like


def tensor_in(value: Any) -> Tensor | None:
    inner = value.base if type(value).__name__ == "TensorDescriptor" else value
    return inner if isinstance(inner, Tensor) else None


def maker(contents: Contents, usual: str = "float32") -> Callable[..., Tensor]:
    def make(*shape: Any, dtype: Any = None, size: Any = None, **ignored: Any) -> Tensor:
        return Tensor(size or sizes_in(shape), dtype if isinstance(dtype, Dtype) else Dtype(usual), contents)

    return make


def maker_like(contents: Contents) -> Callable[..., Tensor]:
    return lambda model, dtype=None, **ignored: maker(contents)(model.shape, dtype=dtype or model.dtype)


def random_integers(*arguments: Any, low: int = 0, high: int = 0, size: Any = None, **named: Any) -> Tensor:
    *bounds, shape = [*arguments, size] if size else arguments
    low, high = ([low, *bounds] if len(bounds) == 1 and not high else [*bounds, high] if bounds else [low, high])[:2]
    return maker({"random": [low, high - 1]}, "int64")(shape, **named)


def count_up(*bounds: int, **named: Any) -> Tensor:
    start, end, step = (*((0, *bounds) if len(bounds) == 1 else bounds), 1)[:3]
    length = end if (start, step) == (0, 1) else len(range(start, end, step))
    return maker({"fill": f"{start} + i * {step}"}, "int64")(length, **named)


def listed(data: Any, **named: Any) -> Tensor:
    shape, numbers = [], [data]
    while isinstance(numbers[0], (list, tuple)):
        shape.append(len(numbers[0]))
        numbers = [number for row in numbers for number in row]
    usual = "bool" if type(numbers[0]) is bool else "int64" if all(isinstance(n, int) for n in numbers) else "float32"
    is_short = len(numbers) <= 256 and all(isinstance(number, (int, float)) for number in numbers)
    return maker({"fill": f"{numbers}[i % {len(numbers)}]"} if is_short else {}, usual)(shape, **named)


FILLS: dict[str, Contents] = {
    "empty": None,
    "zeros": {"fill": 0},
    "ones": {"fill": 1},
    "rand": {"random": [0, 1]},
    "randn": {"normal": [0, 1]},
}
FACTORIES = SimpleNamespace(
    **{name: maker(contents) for name, contents in FILLS.items()},
    **{name + "_like": maker_like(contents) for name, contents in FILLS.items()},
    full=lambda size, fill_value, **named: maker({"fill": fill_value})(size, **named),
    full_like=lambda model, fill_value, **named: maker_like({"fill": fill_value})(model, **named),
    empty_strided=lambda size, stride, **named: maker(None)(size, **named),
    randperm=lambda count, **named: maker({"indices": count, "arrangement": "distinct"}, "int64")(count, **named),
    randint=random_integers,
    arange=count_up,
    tensor=listed,
)


class Context(SimpleNamespace):
    needs_input_grad = (True,) * 64

    def save_for_backward(self, *tensors: Any) -> None:
        self.saved_tensors = tensors


class Function:
    """Its backward pass follows at once, so that those kernels are seen too."""

    @classmethod
    def apply(cls: Any, *arguments: Any) -> Any:
        context = Context()
        result = cls.forward(context, *arguments)
        try:
            cls.backward(context, *(one.like() for one in (result if isinstance(result, tuple) else [result])))
        except (AttributeError, TypeError):
            pass
        return result


class Module:
    def __call__(self: Any, *arguments: Any, **named: Any) -> Any:
        return self.forward(*arguments, **named)


class StandInModule(ModuleType):
    def __init__(self, name: str, **members: Any) -> None:
        super().__init__(name)
        self.__dict__.update(members, __path__=[], __all__=[])

    def __getattr__(self, name: str) -> Any:
        return getattr(UNKNOWN, name)


def torch_modules(capability: tuple[int, int], limits: dict[str, Any]) -> dict[str, ModuleType]:
    major, minor = capability
    properties = SimpleNamespace(multi_processor_count=limits["compute_units"], major=major, minor=minor)
    parts: dict[str, dict[str, Any]] = {
        "autograd": {"Function": Function},
        "nn": {"Module": Module, "Parameter": lambda data, **ignored: data},
        "version": {"hip": "6" if limits["backend"] == "hip" else None},
        "cuda": {
            "is_available": lambda: True,
            "current_device": lambda: 0,
            "get_device_capability": lambda device=None: capability,
            "get_device_properties": lambda device=None: properties,
        },
    }
    inner: dict[str, Any] = {name: StandInModule("torch." + name, **members) for name, members in parts.items()}
    members = {**DTYPES, **vars(FACTORIES), **inner, "Tensor": Tensor, "dtype": Dtype, "__version__": "2.11"}
    members |= {"device": lambda *anything: Tensor.device, "is_tensor": lambda value: isinstance(value, Tensor)}
    return {"torch": StandInModule("torch", **members), **{module.__name__: module for module in inner.values()}}
