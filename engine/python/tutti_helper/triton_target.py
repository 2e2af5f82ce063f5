"""Lets Triton's own JIT specialise and compile for a GPU that this process does not open."""

import os
import re
import sys
import warnings
from typing import Any

import triton

from .failures import NotUnderstood


def not_understood(cause: object) -> NotUnderstood:
    return NotUnderstood(f"Tutti does not understand Triton {triton.__version__}: {cause}. It supports 3.6 to 3.9")


class StandInDriver:
    """A "device" is the name of a target, which keeps the JIT's compiled kernels apart by target."""

    def __init__(self, backend: str, architecture: str, limits: dict[str, Any]) -> None:
        from triton.backends.compiler import GPUTarget

        chip = architecture.partition(":")[0]
        if backend == "cuda":
            self.target = GPUTarget("cuda", int(re.sub(r"\D", "", chip)), 32)
        else:
            self.target = GPUTarget("hip", chip, 32 if re.match("gfx1[0-9]{3}", chip) else 64)
        self.name, self.limits, self.utils = chip, limits, self

    def get_current_target(self) -> Any:
        return self.target

    def get_current_device(self) -> str:
        return self.name

    def get_current_stream(self, device: object) -> int:
        return 0

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cuda", 0)

    def get_device_properties(self, device: object) -> dict[str, Any]:
        names = {
            "multiprocessor_count": "compute_units",
            "max_num_regs": "max_regs_per_block",
            "max_shared_mem": "max_dynamic_shared_mem_per_block",
            "warpSize": "warp_size",
        }
        return {name: self.limits[limit] for name, limit in names.items()}


class HidesTorch:
    def find_spec(self, name: str, *rest: Any) -> None:
        if name == "torch":
            raise ModuleNotFoundError(name=name)


def start_without_torch() -> None:
    """The first specialisation imports PyTorch if it can, only to know its tensors sooner. That takes seconds."""
    sys.meta_path.insert(0, hider := HidesTorch())
    try:
        triton.runtime.jit.mangle_type(2)
    finally:
        sys.meta_path.remove(hider)


def aim_at(request: dict[str, Any]) -> StandInDriver:
    """A request has the "backend" and the "architecture", and the "device" with its limits by name."""
    warnings.filterwarnings("ignore", module="triton")  # They are about its own defaults, and would fill every log.
    try:
        driver = StandInDriver(request["backend"], request["architecture"], request["device"])
        triton.runtime.driver.set_active(driver)
        start_without_torch()
        if request["backend"] == "hip":  # Triton 3.6 would import PyTorch to ask this.
            from triton.backends.amd.compiler import HIPBackend

            HIPBackend.is_within_2gb = staticmethod(lambda tensor: tensor.ptr_range() < 1 << 31)
    except (AttributeError, ImportError, TypeError) as error:
        raise not_understood(error) from None
    return driver


def use_cache(folder: str, keeps_assembly: bool) -> None:
    """Thousands of variants would swell the user's own cache, which nothing prunes."""
    os.environ["TRITON_CACHE_DIR"] = folder
    os.environ["TRITON_STORE_BINARY_ONLY"] = "0" if keeps_assembly else "1"
    # Triton would hash its whole library for this, which takes longer than most compilations.
    installed = f"{triton.__file__} {triton.__version__} {os.stat(triton.__file__).st_mtime_ns} {keeps_assembly}"
    vars(sys.modules["triton.runtime.cache"])["triton_key"] = lambda: installed


def layers_of(kernel: Any) -> list[Any]:
    """Its tuners, heuristics and other wrappers, from the outside in, and last the JIT's own object. Or nothing."""
    layers = [kernel]
    while not isinstance(layers[-1], triton.runtime.JITFunction):
        inner = getattr(layers[-1], "__dict__", {}).get("fn")
        if inner is None:
            return []
        layers.append(inner)
    return layers
