"""Tunes kernels with Tutti, which it starts as a process.

`autotune` takes the place of `triton.autotune`. `tune` takes CUDA, HIP, OpenCL, C or C++.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._program import Error, Results, TuningWarning
from ._space import Condition
from ._tune import tune

__all__ = ["Error", "Results", "TuningWarning", "autotune", "tune"]


def autotune(
    configs: Sequence[Any] = (),
    key: Sequence[str] = (),
    *triton_arguments: Any,
    reference: Callable[..., Any] | None = None,
    ranges: Mapping[str, Iterable[Any]] | None = None,
    conditions: Iterable[Condition] = (),
    tolerance: float | Mapping[str, float] | None = None,
    budget: int | None = None,
    time_limit: float | None = None,
    **triton_options: Any,
) -> Callable[[Any], Any]:
    """Decorates a Triton kernel as `triton.autotune` does, and takes all of its arguments.

    The first call with each `key` tunes on copies of its tensors, in other processes. Later runs remember the winner.

    Args:
        reference: Gives the right answer. It is passed the call's arguments, and fills or returns the outputs.
            Without one, configurations are checked against each other.
        ranges: Values by name. Every combination joins `configs`, which are tried first.
        conditions: Expressions or functions of the kernel's arguments, which a configuration must satisfy.
        tolerance: One number for both bounds, or "absolute" and "relative".
        budget: The most configurations to measure. By default, all of `configs` and 200 more.
        time_limit: The seconds after which a search ends.
    """
    import triton

    from ._autotune import Autotuner, Settings

    values = {name: list(items) for name, items in (ranges or {}).items()}
    settings = Settings(bool(configs), reference, values, list(conditions), tolerance, budget, time_limit)
    decorate = triton.autotune(list(configs), key, *triton_arguments, **triton_options)
    return lambda kernel: Autotuner(decorate(kernel), settings)
