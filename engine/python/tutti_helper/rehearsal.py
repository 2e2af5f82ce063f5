"""Imports a file with stand-ins for PyTorch and the GPU, and notes how it launches its kernels.

A statement that fails there leaves its variables unknown, and the file goes on.
"""

import ast
import builtins
import importlib.machinery
import math
import os
import sys
from dataclasses import dataclass
from types import CodeType, ModuleType
from typing import Any

import triton
import triton.testing

from . import modules
from .failures import is_installed
from .stand_in_torch import StandInModule, Tensor, tensor_in, torch_modules
from .terms import UNKNOWN, Term, compute, extremum, product
from .triton_target import layers_of


@dataclass
class SeenLaunch:
    values: dict[str, Any]
    grid: Any
    place: str = ""  # Such as "kernel.py:12". It is empty if there is no such launch.
    has_guessed_shapes: bool = False


def label(name: str, value: Any) -> Any:
    """Makes a plain integer an atom, so that all that follows from a variable can be told."""
    if type(value) is int:
        value = Term(value)
    if isinstance(value, Term) and not value.form and name != "_":
        value.name = name
    return value


def bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, (ast.Import, ast.ImportFrom)):
        return [alias.asname or alias.name.partition(".")[0] for alias in statement.names if alias.name != "*"]
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    if isinstance(statement, ast.AnnAssign) and statement.value:
        targets = [statement.target]
    nodes = [node for target in targets for node in ast.walk(target)]
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def statements_at(model: ast.AST, lines: list[str]) -> list[ast.stmt]:
    tree = ast.parse("\n".join(lines))
    for node in ast.walk(tree):
        ast.copy_location(node, model)
    return tree.body


def labelling(model: ast.AST, names: list[str]) -> list[ast.stmt]:
    return statements_at(model, [f"{name} = tutti_label({name!r}, {name})" for name in names])


def make_forgiving(node: Any) -> None:
    if isinstance(node, ast.FunctionDef) and any("jit" in ast.unparse(one) for one in node.decorator_list):
        return
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.stmt, ast.ExceptHandler)):
            make_forgiving(child)
    for part in ("orelse",) if isinstance(node, ast.Try) else ("body", "orelse"):
        if hasattr(node, part):
            setattr(node, part, [forgiving(statement) for statement in getattr(node, part)])
    if isinstance(node, ast.FunctionDef):
        node.body[:0] = labelling(node, [parameter.arg for parameter in node.args.args + node.args.kwonlyargs])


def forgiving(statement: ast.stmt) -> ast.stmt:
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return statement
    names = bound_by(statement)
    handler = "except (Exception, SystemExit) as tutti_error: " + " = ".join([*names, "tutti_note(tutti_error)"])
    wrapper: Any = statements_at(statement, ["try: pass", handler])[0]
    wrapper.body = [statement, *labelling(statement, names)]
    result: ast.stmt = wrapper
    return result


def forgiving_code(file: str) -> CodeType:
    tree = modules.parse(file)
    make_forgiving(tree)
    code: CodeType = compile(tree, file, "exec", dont_inherit=True)
    return code


class StandInFinder:
    """Other packages would need the real PyTorch, and have no part in a launch."""

    def __init__(self, own_package: str) -> None:
        self.real = {*sys.stdlib_module_names, "triton", "numpy", "tutti_helper", own_package}

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name.partition(".")[0] in self.real or name.startswith("_"):
            return None
        found = importlib.machinery.PathFinder.find_spec(name, path)
        is_users = found and not is_installed(found.origin or next(iter(found.submodule_search_locations or [""])))
        return None if is_users else importlib.machinery.ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: Any) -> ModuleType:
        return StandInModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


class Warmed:
    """What a kernel's warmup() returns."""

    def __init__(self, rehearsal: "Rehearsal", kernel: Any, named: dict[str, Any]) -> None:
        self.rehearsal, self.kernel, self.named = rehearsal, kernel, named

    def __getitem__(self, grid: Any) -> Any:
        return lambda *arguments: self.rehearsal.note_launch(self.kernel, grid, arguments, self.named)


class Rehearsal:
    def __init__(self, request: dict[str, Any], target: Any) -> None:
        self.file = os.path.abspath(request["file"])
        self.launches: dict[int, SeenLaunch] = {}  # The first of each kernel, by the id of its JITFunction.
        self.failures: list[BaseException] = []
        self.is_guessing = False
        self.module = modules.make_module(self.file, tuple(request["includes"]))
        self.stand_in_for_packages(divmod(target.arch, 10) if target.backend == "cuda" else (9, 0), request["device"])
        self.stand_in_for_launches()
        exec(forgiving_code(self.file), self.module.__dict__)  # noqa: S102

    def note_failure(self, error: BaseException) -> Any:
        if len(self.failures) < 1000:
            self.failures.append(error)
        return UNKNOWN

    def stand_in_for_packages(self, capability: tuple[int, int], limits: dict[str, Any]) -> None:
        def autotune(configs: Any = (), key: Any = (), prune_configs_by: Any = None, *rest: Any, **named: Any) -> Any:
            def decorate(kernel: Any) -> Any:
                tuner = triton.runtime.Autotuner(kernel, kernel.arg_names, list(configs or []), [], None, None)
                tuner.early_config_prune = (prune_configs_by or {}).get("early_config_prune")
                tuner.reset_to_zero = list(named.get("reset_to_zero") or [])
                tuner.ranges, tuner.lists_configs = named.get("ranges") or {}, bool(configs)
                return tuner

            return decorate

        def read_code(loader: Any, name: str) -> CodeType | None:
            return modules.read_code(loader, name) if is_installed(loader.path) else forgiving_code(loader.path)

        sys.modules.update(torch_modules(capability, limits), tutti=StandInModule("tutti", autotune=autotune))
        finder: Any = StandInFinder((self.module.__package__ or "").partition(".")[0])
        sys.meta_path.insert(0, finder)
        setattr(importlib.machinery.SourceFileLoader, "get_code", read_code)  # noqa: B010 - mypy forbids assigning a method.
        triton.autotune = autotune
        triton.reinterpret = lambda tensor, dtype: tensor
        triton.cdiv = lambda count, step: compute("cdiv", count, step)
        triton.next_power_of_2 = lambda count: compute("next_power_of_2", count)
        triton.testing.do_bench = triton.testing.perf_report = lambda *anything, **named: lambda *more: UNKNOWN
        vars(builtins).update(tutti_label=label, tutti_note=self.note_failure)
        vars(self.module).update(min=extremum("min"), max=extremum("max"), print=lambda *anything, **named: None)
        vars(self.module)["len"] = lambda items: items.shape[0] if isinstance(items, Tensor) else len(items)
        vars(math)["prod"] = product

    def stand_in_for_launches(self) -> None:
        def launcher(kernel: Any, grid: Any) -> Any:
            return lambda *arguments, **named: self.note_launch(kernel, grid, arguments, named)

        triton.runtime.KernelInterface.__getitem__ = launcher
        triton.runtime.KernelInterface.warmup = lambda kernel, *arguments, grid, **named: Warmed(self, kernel, named)
        triton.runtime.Autotuner.warmup = triton.runtime.KernelInterface.warmup

    def note_launch(self, kernel: Any, grid: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> Any:
        caller = sys._getframe(2)
        place = f"{os.path.basename(caller.f_code.co_filename)}:{caller.f_lineno}"
        values = {**dict(zip(kernel.arg_names, arguments)), **named}
        launch = SeenLaunch(values, grid, place, self.is_guessing)
        earlier = self.launches.setdefault(id(layers_of(kernel)[-1]), launch)
        if (-unknowns_in(launch), elements_in(launch)) > (-unknowns_in(earlier), elements_in(earlier)):
            self.launches[id(layers_of(kernel)[-1])] = earlier = launch
        if earlier is launch:
            settle_grid(launch, kernel)
        return UNKNOWN

    def launch_of(self, kernel: Any) -> SeenLaunch | None:
        return self.launches.get(id(kernel))


def elements_in(launch: SeenLaunch) -> int:
    return sum(int(tensor.numel()) for tensor in map(tensor_in, launch.values.values()) if tensor is not None)


def unknowns_in(launch: SeenLaunch) -> int:
    return sum(value is UNKNOWN for value in [*launch.values.values(), launch.grid])


def settle_grid(launch: SeenLaunch, kernel: Any) -> None:
    """Launches in the first configuration, as a tuner would, while the variables that the grid reads still hold."""
    layers = layers_of(kernel)
    values = launch.values
    computed: dict[str, Any] = {}
    for name, value in values.items():
        if type(value) is int and name.isupper():
            values[name] = label(name, value)
    try:
        for layer in layers:
            if isinstance(layer, triton.runtime.Autotuner):
                prune(layer, values)
                config = layer.configs[0]
                first = {name: next(iter(items)) for name, items in layer.ranges.items()} | config.kwargs
                values.update({name: Term(value) if isinstance(value, int) else value for name, value in first.items()})
                if config.pre_hook:
                    config.pre_hook({**config.all_kwargs(), **values})
            elif isinstance(layer, triton.runtime.Heuristics):
                for name, heuristic in layer.values.items():
                    computed[name] = heuristic({**values, **computed})
    except Exception:  # noqa: BLE001, S110
        pass  # The grid may not need what is missing, and a compile job will report the fault.
    try:
        defaults = {parameter.name: parameter.default for parameter in layers[-1].params if parameter.has_default}
        grid = list(launch.grid({**defaults, **values, **computed}) if callable(launch.grid) else launch.grid)
        launch.grid = grid if grid and all(isinstance(size, int) for size in grid) else UNKNOWN
    except Exception:  # noqa: BLE001 - It is then guessed from the kernel.
        launch.grid = UNKNOWN


def prune(tuner: Any, values: dict[str, Any]) -> None:
    tuner.all_configs = getattr(tuner, "all_configs", tuner.configs)
    try:
        tuner.configs = list(tuner.early_config_prune(tuner.all_configs, values, **values)) or tuner.all_configs
    except Exception:  # noqa: BLE001 - It may need a real GPU.
        tuner.configs = tuner.all_configs
