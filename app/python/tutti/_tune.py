"""`tutti.tune`: a kernel in CUDA, HIP, OpenCL, C or C++, with arrays from NumPy, CuPy or PyTorch."""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _folders as folders
from ._arguments import Arguments
from ._program import Error, Results, TuningWarning, tune_project
from ._space import Condition, combinations, listing_condition, parameters_text, test_for

ENDINGS = {"cuda": ".cu", "hip": ".hip", "opencl": ".cl", "c": ".c", "c++": ".cpp"}
Extent = int | str | Sequence[int | str] | None


def language_of(text: str) -> str:
    if "__global__" in text:
        return "hip" if "hip/hip_" in text else "cuda"
    if re.search(r"\b(__)?kernel\s+(void|__attribute__)", text):
        return "opencl"
    return "c++" if re.search(r'extern "C"|std::|\btemplate\s*<|#include <\w+>', text) else "c"


def space_text(space: Mapping[str, list[Any]], conditions: list[Condition], size: Mapping[str, Any]) -> str:
    """Expressions go into the space as they are. Functions can only be tried on every configuration."""
    parts = [parameters_text(space)]
    for number, text in enumerate((one for one in conditions if isinstance(one, str)), 1):
        used = [name for name in space if re.search(rf"\b{name}\b", text)]
        parts.append(
            f"@condition\ndef breaks_condition_{number}({', '.join(used)}):\n    return not ({text.strip()})\n"
        )
    if tests := [test_for(one, [*size, *space]) for one in conditions if not isinstance(one, str)]:
        rows = [row for row in combinations(space) if all(test({**size, **row}) for test in tests)]
        if not rows:
            raise Error("no configuration satisfies the conditions")
        parts[0] = parameters_text({name: list(dict.fromkeys(row[name] for row in rows)) for name in space})
        parts.append(listing_condition(rows))
    return "\n".join(parts)


def unwrapped(value: Any) -> Any:
    return value.item() if hasattr(value, "dtype") else value


def tune(
    source: str | os.PathLike[str],
    function: str,
    arguments: Mapping[str, Any] | Sequence[Any],
    space: Mapping[str, Iterable[Any]],
    *,
    block: Extent = None,
    grid: Extent = None,
    threads: Extent = None,
    shared_memory: int | str | None = None,
    reference: Callable[..., Any] | None = None,
    outputs: Iterable[str | int] = (),
    tolerance: float | Mapping[str, float] | None = None,
    conditions: Iterable[Condition] = (),
    default: Mapping[str, Any] | None = None,
    language: str | None = None,
    options: Iterable[str] = (),
    device: str | None = None,
    strategy: str | None = None,
    budget: int | None = None,
    time_limit: float | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Results:
    """Compiles, verifies and times the configurations of a kernel, in other processes. The arrays are not changed.

    Args:
        source: The kernel's text, or its file.
        function: Its name.
        arguments: In the kernel's order: arrays, numbers or None. In a dictionary, integers can be used in formulas.
            Arrays that overlap do so for the kernel and the reference too.
        space: The values of each parameter, which the source gets as macros.
        block: The threads in a block, as one to three numbers or formulas. C and C++ have no launch.
        grid: The blocks, likewise.
        threads: Instead of `grid`, all the threads, which are rounded up to whole blocks.
        shared_memory: Bytes of dynamic shared memory.
        reference: Gives the right answer. It is passed copies of the arguments, and fills or returns the outputs.
            Without one, configurations are checked against the default.
        outputs: The names or positions of the arrays that the kernel writes. By default, those that the reference
            changes, and without one all of them.
        tolerance: One number for both bounds, or "absolute" and "relative".
        conditions: Expressions or functions of the parameters, which a configuration must satisfy.
        default: The configuration from which speed-ups are measured. By default, the first value of each parameter.
        language: "cuda", "hip", "opencl", "c" or "c++", where the source does not show it.
        options: For the compiler.
        device: Such as "cuda:1". By default, the best one for the language.
        strategy: As in `tutti tune`, like `budget` and `time_limit`.
        folder: For the project. By default, one in Tutti's cache.
        progress: Whether to show a progress bar.
    """
    is_text = isinstance(source, str) and "{" in source
    file = None if is_text else Path(source).resolve()
    if file and not file.is_file():
        raise Error(f"there is no file {file}")
    text = file.read_text(errors="replace") if file else str(source)
    by_ending = {ending: name for name, ending in ENDINGS.items() if name != "c++"}
    language = (language or by_ending.get(file.suffix if file else "") or language_of(text)).lower()
    if language == "c" and file and file.suffix in (".cpp", ".cc", ".cxx"):
        language = "c++"
    if language not in ENDINGS:
        raise Error(f"the language must be one of {', '.join(ENDINGS)}, not '{language}'")
    named = dict(arguments) if isinstance(arguments, Mapping) else {f"arg{i}": one for i, one in enumerate(arguments)}
    passed = Arguments(named)
    arrays = list(passed.arrays)
    written = [list(named)[one] if isinstance(one, int) else one for one in outputs]
    if strangers := [name for name in written if name not in arrays]:
        raise Error(f"the output '{strangers[0]}' is none of the arrays: {', '.join(arrays)}")
    answers = passed.right_answers(reference, written) if reference else {}
    values = {name: list(map(unwrapped, items)) for name, items in space.items()}
    size = {name: unwrapped(value) for name, value in named.items() if name not in arrays and name not in values}
    size = {name: value for name, value in size.items() if type(value) is int}

    implementation: dict[str, Any] = {"source": str(file or "kernel" + ENDINGS[language]), "language": language}
    implementation |= {"function": function, "space": "space.lanai"}
    if passed.buffers.keys() != passed.arrays.keys():
        implementation["arguments"] = list(named)
    for key, extent in {"block": block, "grid": grid, "global": threads}.items():
        if extent is not None:
            implementation[key] = list(map(unwrapped, extent if isinstance(extent, (list, tuple)) else [extent]))
    if shared_memory is not None:
        implementation["shared_memory"] = shared_memory
    if words := [re.sub(r"^-I(?=[^/])", lambda _: f"-I{os.getcwd()}/", word) for word in options]:
        implementation["options"] = words
    implementation["default"] = {name: items[0] for name, items in values.items() if items} | dict(default or {})
    if not reference:
        implementation["reference"] = "default"

    shapes = [(str(named[name].dtype), tuple(named[name].shape)) for name in arrays]
    identity = folders.name_for(function, (file or text, shapes, size, device))
    place = Path(folder).absolute() if folder else folders.cache_folder("projects") / identity
    if folder:
        folders.check_is_ours(place)
    wishes = {"--device": device, "--strategy": strategy, "--budget": budget, "--time-limit": time_limit}
    with folders.locked(place):
        kernel: dict[str, Any] = {"name": function.partition("<")[0], "size": size, "implementations": [implementation]}
        folders.save_project(place / "tuned.tutti", kernel, None)  # From here on, the folder is known to be ours.
        kernel["arguments"] = passed.describe(written or list(answers) or arrays, answers, language, place)
        folders.save_project(place / "tuned.tutti", kernel, tolerance)
        folders.save(place / "space.lanai", space_text(values, list(conditions), size))
        if not file:
            folders.save(place / implementation["source"], text)
        asked = [f"{option}={value}" for option, value in wishes.items() if value is not None]
        results = tune_project(place / "tuned.tutti", asked, function if progress else None)
    folders.prune_projects(place)
    if not results.count_of("ok"):
        raise Error(results.notes)
    if results.notes:
        warnings.warn(results.notes, TuningWarning, stacklevel=2)
    return results
