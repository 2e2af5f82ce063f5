"""Runs at the start of a Python program under `tutti capture` or `tutti confirm`, and tells Tutti's probe of it.

The probe sees a Triton kernel's launch and PyTorch's memory only as CUDA does. From here it learns which launches are
the trials of Triton's own tuner, what a saved launch's source is, and where tensors lie in PyTorch's segments.
"""

import ctypes
import functools
import importlib.machinery
import importlib.util
import json
import os
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

this_thread = threading.local()


@functools.cache
def probe() -> Any:
    library = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"])
    library.tuttiProbeTakeSavedFolder.restype = ctypes.c_char_p
    return library


def find_blocks() -> int | None:
    """The start and the size of each tensor's memory, and then a zero."""
    numbers = []
    try:
        cuda = sys.modules["torch"].cuda
        for segment in cuda.memory_snapshot() if cuda.is_initialized() else []:
            address = segment["address"]
            for block in segment["blocks"]:
                if block["state"] != "inactive":
                    numbers += [address, block.get("requested_size") or block["size"]]
                address += block["size"]
    except (KeyError, AttributeError, RuntimeError):  # There is no PyTorch, or its allocator does not tell.
        return None
    this_thread.blocks = (ctypes.c_uint64 * (len(numbers) + 1))(*numbers)
    return ctypes.addressof(this_thread.blocks)


block_finder = ctypes.CFUNCTYPE(ctypes.c_void_p)(find_blocks)


def describe_if_saved(kernel: Any, args: tuple[Any, ...], kwargs: dict[str, Any], compiled: Any) -> None:
    if saved := probe().tuttiProbeTakeSavedFolder():
        folder = Path(os.fsdecode(saved), "triton")
        folder.mkdir()
        try:
            from ._captured_launch import describe_launch

            described = describe_launch(kernel, args, kwargs, compiled, folder)
        except Exception as error:  # noqa: BLE001 - Nothing of Tutti's may fail the program.
            described = {"obstacle": str(error) or repr(error)}
        (folder / "launch.json").write_text(json.dumps(described))


def watched(run: Callable[..., Any], is_tuner: bool) -> Callable[..., Any]:
    """A launch is described as the tuner was called, or else as the outermost of the kernel's wrappers was."""

    @functools.wraps(run)
    def run_and_describe(kernel: Any, *args: Any, **kwargs: Any) -> Any:
        is_inner = getattr(this_thread, "is_launching", False)
        this_thread.is_launching = True
        probe().tuttiProbeTakeSavedFolder()  # That would be another kernel's.
        try:
            compiled = run(kernel, *args, **kwargs)
        finally:
            this_thread.is_launching = is_inner
        if is_tuner or not is_inner:
            describe_if_saved(kernel, args, kwargs, compiled)
        return compiled

    return run_and_describe


def as_trial(bench: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(bench)
    def bench_unseen(*args: Any, **kwargs: Any) -> Any:
        probe().tuttiProbeSetTuning(1)
        try:
            return bench(*args, **kwargs)
        finally:
            probe().tuttiProbeSetTuning(0)

    return bench_unseen


def hook_into(runtime: Any) -> None:
    for kind in (runtime.JITFunction, runtime.Heuristics, runtime.Autotuner):
        kind.run = watched(kind.run, kind is runtime.Autotuner)
    runtime.Autotuner._bench = as_trial(runtime.Autotuner._bench)


class TritonFinder:
    """Puts the hooks in once the program has imported Triton, which many programs never do."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        spec: Any = importlib.machinery.PathFinder.find_spec(name, path) if name == "triton.runtime" else None
        if spec:
            load = spec.loader.exec_module

            def load_and_hook(module: Any) -> None:
                load(module)
                hook_into(module)

            spec.loader.exec_module = load_and_hook
        return spec


def start() -> None:
    """It also runs the sitecustomize module that Tutti's own hides."""
    probe().tuttiProbeSetBlockFinder(block_finder)
    sys.meta_path.insert(0, TritonFinder())
    own_folder = str(Path(__file__).parents[1])
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", [one for one in sys.path if one != own_folder])
    if hidden and hidden.loader:
        module = sys.modules["sitecustomize"] = importlib.util.module_from_spec(hidden)
        hidden.loader.exec_module(module)
