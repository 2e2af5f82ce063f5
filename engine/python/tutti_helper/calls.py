"""Calls a reference, a baseline, or a function that makes inputs.

A request has "buffers" and "arguments", as arrays.py describes, and "torch". A reference's also has the number of its
"gpu"; "cores_of", a process on whose cores it may run; and "is_repeated", if it will be timed. Times are in nanoseconds.
"""

import importlib
import os
import random
import sys
import time
from typing import Any

from .arrays import Arrays, Tensors
from .failures import Refusal
from .modules import function_of
from .timers import GpuTimer, time_on_host


class Call:
    def __init__(self, request: dict[str, Any], inputs_are_kept: bool) -> None:
        self.function = function_of(request)
        if not callable(self.function) or hasattr(self.function, "arg_names"):
            raise Refusal(f"'{request['function']}' is not a plain Python function")
        self.gpu = request.get("gpu")
        buffers = request["buffers"]
        self.arrays = (
            Tensors(buffers, inputs_are_kept, self.gpu) if request["torch"] else Arrays(buffers, inputs_are_kept)
        )
        self.arguments = self.arrays.arguments_for(self.function, request["arguments"])
        self.before = {
            number: self.arrays.copy_of(self.arrays.flat[number])
            for number, buffer in self.arrays.buffers.items()
            if buffer["is_output"] or buffer["is_restored"]
        }
        self.timer: GpuTimer | None = None

    def run(self) -> Any:
        return self.function(*self.arguments)

    def restore(self) -> None:
        for number, contents in self.before.items():
            if self.arrays.buffers[number]["is_restored"]:
                self.arrays.flat[number][:] = contents

    def time(self, cold: bool) -> int:
        if self.gpu is None:
            return time_on_host(self.run, self.restore, cold)
        if not isinstance(self.arrays, Tensors) or not self.arrays.is_on_gpu:
            raise Refusal("this PyTorch cannot use the GPU, so it is no baseline for a kernel there")
        self.timer = self.timer or GpuTimer()
        return self.timer.time(self.run, self.restore, cold)


latest: list[Call] = []


def seed_generators() -> None:
    """Inputs that differed in every run would start a new experiment each time."""
    random.seed(0)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(0)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(0)


def load_reference(request: dict[str, Any]) -> dict[str, Any]:
    os.sched_setaffinity(0, os.sched_getaffinity(request["cores_of"]))
    latest.clear()
    function_of(request)
    importlib.import_module("torch" if request["torch"] else "numpy")
    return {}


def call_reference(request: dict[str, Any]) -> dict[str, Any]:
    latest.clear()
    call = Call(request, False)
    start = time.perf_counter_ns()
    call.arrays.take_returned(call.run(), call.before, call.function)
    call.arrays.save()
    took = time.perf_counter_ns() - start
    if request["is_repeated"]:
        latest.append(call)
    del call
    if request["torch"]:
        sys.modules["torch"].cuda.empty_cache()  # The variants need the room.
    return {"time": took}


def time_again(request: dict[str, Any]) -> dict[str, Any]:
    return {"time": latest[0].time(request["cold"])}


def fill_inputs(request: dict[str, Any]) -> dict[str, Any]:
    call = Call(request, True)
    seed_generators()
    call.run()
    return {}
