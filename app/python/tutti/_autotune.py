"""The object that `@tutti.autotune` makes of a kernel."""

import contextlib
import inspect
import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import triton

from . import _folders as folders
from ._launch_project import LaunchProject, WrongAnswer, layers_of
from ._program import Error, Results, TuningWarning, tune_project
from ._space import Condition, combinations, test_for, values_by_name
from ._tensors import tensor_in

OPTIONS = ("num_warps", "num_stages", "num_ctas", "maxnreg")  # The rest of a configuration is its kwargs.
USUAL_BUDGET = 200
MOST_DEFAULTS = 4


@dataclass
class Settings:
    lists_configs: bool
    reference: Callable[..., Any] | None
    ranges: dict[str, list[Any]]
    conditions: list[Condition]
    tolerance: float | Mapping[str, float] | None
    budget: int | None
    time_limit: float | None


def configs_in(ranges: dict[str, list[Any]], listed: list[Any]) -> list[Any]:
    """What the ranges leave out is as one of the listed configurations has it."""
    found = {}
    for model in listed:
        rest = {name: value for name, value in model.all_kwargs().items() if name not in ranges}
        found[repr(rest), model.pre_hook] = rest, model.pre_hook
    configs = []
    for rest, hook in found.values():
        for values in ({**rest, **one} for one in combinations(ranges)):
            options = {name: values.pop(name) for name in OPTIONS if name in values}
            configs.append(triton.Config(values, pre_hook=hook, **options))
    return configs


def prepare_triton() -> None:
    """A process's first launch has Triton build its driver and hash its library, which need not wait for a winner."""
    _ = triton.runtime.driver.active
    triton.runtime.cache.triton_key()


def identity_of(function: Any) -> str:
    try:
        return inspect.getsource(function)
    except (OSError, TypeError):
        return str(getattr(function, "__qualname__", type(function)))


def description_of(value: Any) -> Any:
    return str(tensor_in(value).dtype) if isinstance(tensor_in(value), torch.Tensor) else None


class Autotuner(triton.runtime.Autotuner):  # type: ignore[misc]
    """`results` are those of the latest tuning in this process, and name its project."""

    def __init__(self, original: Any, settings: Settings) -> None:
        self.__dict__.update(vars(original))
        self.settings = settings
        self.listed = list(original.configs) if settings.lists_configs or not settings.ranges else []
        self.configs = self.listed + (configs_in(settings.ranges, original.configs) if settings.ranges else [])
        self.results: Results | None = None
        self.key_places = [(self.arg_names.index(name), name) for name in self.keys if name in self.arg_names]

    def run(self, *args: Any, **kwargs: Any) -> Any:
        count = len(args)
        key = (
            *[args[place] if place < count else kwargs.get(name) for place, name in self.key_places],
            *[value.dtype for value in (*args, *kwargs.values()) if hasattr(value, "dtype")],
        )
        config = self.cache.get(key)
        if config is None:
            config = self.choose(key, args, kwargs)
        self.best_config = config
        if config.pre_hook is not None:
            config.pre_hook({**dict(zip(self.arg_names, args)), **kwargs, **config.all_kwargs()})
        return self.fn.run(*args, **kwargs, **config.all_kwargs())

    def warn(self, text: str) -> None:
        warnings.warn(f"{self.base_fn.__name__}: {text}", TuningWarning, stacklevel=2)

    def choose(self, key: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self.nargs = dict(zip(self.arg_names, args))
        values = {**self.nargs, **{name: value for name, value in kwargs.items() if name not in ("grid", "warmup")}}
        if clashes := values.keys() & self.configs[0].kwargs.keys():
            raise ValueError(f"{', '.join(clashes)} is both passed and tuned")
        configs = self.candidates(values, kwargs)
        if len(configs) == 1 and not self.settings.reference:
            self.cache[key] = configs[0]
            return configs[0]
        started = time.monotonic()
        try:
            config = self.winner_for(configs, values, kwargs["grid"])
        except WrongAnswer:
            raise
        except Exception as error:  # noqa: BLE001 - A fault in the kernel or its hooks is raised again below.
            self.warn(f"Triton's own tuner chooses, and checks no output, since Tutti cannot: {error}")
            config = self.fastest_by_triton(configs, args, kwargs)
        if config is None:
            self.warn("it cannot be tuned while a CUDA graph is captured; call it once beforehand")
            return configs[0]
        self.cache[key], self.bench_time = config, time.monotonic() - started
        if triton.knobs.autotuning.print:
            print(f"Tutti chose for {self.base_fn.__name__} at {key}, in {self.bench_time:.2f} s: {config}")
        return config

    def candidates(self, values: dict[str, Any], kwargs: dict[str, Any]) -> list[Any]:
        everything = self.configs
        tests = [test_for(one, [*self.arg_names, *OPTIONS, *self.settings.ranges]) for one in self.settings.conditions]
        allowed = [one for one in everything if all(test({**values, **one.all_kwargs()}) for test in tests)]
        if not allowed:
            raise Error(f"no configuration of {self.base_fn.__name__} satisfies the conditions")
        try:
            self.configs = allowed
            return list(self.prune_configs(kwargs) if len(everything) > 1 else allowed)
        finally:
            self.configs = everything

    def winner_for(self, configs: list[Any], values: dict[str, Any], grid: Any) -> Any:
        """It is remembered for the key, the constants, the kernel's text and its list, and the GPU and Triton."""
        kernel, settings = layers_of(self.fn)[-1], self.settings
        project = LaunchProject(self, configs, values, grid)
        constants = {one.name for one in kernel.params if one.is_constexpr} | set(OPTIONS)
        identity = (
            [project.as_plain(name, value) for name, value in values.items() if name in constants],
            [repr(values[name]) for name in self.keys if name in values and not description_of(values[name])],
            list(map(description_of, values.values())),
            [project.source.text([]), kernel.cache_key if project.source.folders else "", project.rows],
            [settings.reference and identity_of(settings.reference), settings.tolerance, settings.budget],
            [settings.time_limit, torch.cuda.get_device_name(), triton.__version__],
        )
        name = folders.name_for(kernel.__name__, identity)
        remembered, folder = folders.cache_folder("winners") / f"{name}.json", folders.cache_folder("projects") / name

        def recall() -> Any:
            with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
                return project.config_of(json.loads(remembered.read_bytes()))

        if (config := recall()) is not None or torch.cuda.is_current_stream_capturing():
            return config
        with folders.locked(folder):
            if (config := recall()) is not None:
                return config
            with torch.inference_mode(False), torch.no_grad():
                written = project.write(folder, settings.reference)
            torch.cuda.synchronize()
            with ThreadPoolExecutor() as meanwhile:
                meanwhile.submit(prepare_triton)
                results = self.results = self.search(project, written, folder / f"{kernel.__name__}.tutti")
            if results.verified:
                folders.save(remembered, json.dumps(results.best))
        folders.prune_projects(folder)
        self.report(project, results)
        return project.config_of(results.best)

    def report(self, project: LaunchProject, results: Results) -> None:
        self.configs_timings = {project.config_of(one): [one["time_ms"] or float("inf")] * 3 for one in results}
        judge = "the reference" if self.settings.reference else "the winner"
        differ = f"differ from {judge} by more than the `tolerance`"
        faults = [(results.count_of("wrong_result"), differ), (results.count_of("timeout"), "hung")]
        for count, fault in faults:
            if count:
                self.warn(f"{count} of {len(results)} configurations {fault}, and cannot win; see {results.project}")
        if not results.verified:
            self.warn(f"the winner is unverified, so it is not remembered.\n{results.notes}")

    def tune_from(self, default: dict[str, Any], project: LaunchProject, kernel: dict[str, Any], file: Path) -> Results:
        settings, implementation = self.settings, kernel["implementations"][0]
        listed = set(map(id, self.listed))
        first = [row for row, config in zip(project.rows, project.configs.values()) if id(config) in listed]
        kernel["budget"] = settings.budget or len(first) + USUAL_BUDGET
        implementation["default"] = default
        options = [f"--device={'hip' if torch.version.hip else 'cuda'}:{torch.cuda.current_device()}"]
        if len(first) < len(project.rows):
            implementation["try_first"] = first[:10_000]
            options.append(f"--batch={min(2 * len(os.sched_getaffinity(0)), 32)}")
        if settings.time_limit:
            kernel["time_limit"] = settings.time_limit
        folders.save_project(file, kernel, settings.tolerance)
        is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        return tune_project(file, options, kernel["name"] if is_watched else None)

    def search(self, project: LaunchProject, kernel: dict[str, Any], file: Path) -> Results:
        if self.settings.reference:
            results = self.tune_from(project.rows[0], project, kernel, file)
            if not results.count_of("ok") and results.count_of("wrong_result"):
                raise WrongAnswer(f"no configuration of {kernel['name']} agrees with the reference.\n{results.notes}")
        else:
            results = self.search_by_majority(project, kernel, file)
        if not results.count_of("ok"):
            raise Error(results.notes)
        return results

    def search_by_majority(self, project: LaunchProject, kernel: dict[str, Any], file: Path) -> Results:
        """One configuration gives the right answer. It must work, and another is tried if most disagree with it."""
        ranks = values_by_name(project.rows)
        modest_first = sorted(project.rows, key=lambda row: sum(ranks[name].index(row[name]) for name in row))
        defaults = [project.rows[0], *(row for row in modest_first if row is not project.rows[0])][:MOST_DEFAULTS]
        for default in defaults:
            try:
                results = self.tune_from(default, project, kernel, file)
                break
            except Error as error:
                if "the reference" not in str(error) or default is defaults[-1]:
                    raise
        if results.count_of("wrong_result") <= results.count_of("ok"):
            return results
        dissenter = next(record for record in results if record["status"] == "wrong_result")
        with contextlib.suppress(Error):
            second = self.tune_from({name: dissenter[name] for name in default}, project, kernel, file)
            if second.count_of("ok") > results.count_of("ok"):
                return second
        return self.tune_from(default, project, kernel, file)

    def fastest_by_triton(self, configs: list[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Its launches run on the call's own tensors, which are put back afterwards."""
        listed = set(map(id, self.listed))
        values = [
            one for value in (*args, *kwargs.values()) for one in (value if isinstance(value, tuple) else [value])
        ]
        tensors = [tensor for tensor in map(tensor_in, values) if isinstance(tensor, torch.Tensor)]
        # Going by way of the storage leaves autograd's count of a tensor's changes alone.
        saved = [(tensor.untyped_storage(), tensor.untyped_storage().cpu()) for tensor in tensors if tensor.is_cuda]
        try:
            tried = [config for config in configs if id(config) in listed] or configs[:USUAL_BUDGET]
            self.configs_timings = {config: self._bench(*args, config=config, **kwargs) for config in tried}
        finally:
            for storage, contents in saved:
                storage.copy_(contents)
        return min(self.configs_timings, key=self.configs_timings.__getitem__)
