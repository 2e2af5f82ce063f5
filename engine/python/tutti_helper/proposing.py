"""Proposes a project's kernel for a Triton file.

A request has the target, as triton_target.py describes, and the "defines" of -D. Its "function" may be empty. The
answer has the project's "kernel" and its "implementation", the text of the "space", "notes", "guesses", and the names
of all the file's "kernels".
"""

import ast
from pathlib import Path
from typing import Any

import triton

from .failures import Refusal
from .guessed_call import call_launchers, given_values
from .guessed_launch import complete_launch
from .project_draft import Draft
from .rehearsal import Rehearsal, SeenLaunch
from .stand_in_torch import Dtype
from .triton_target import aim_at, layers_of


def ranked_kernels(rehearsal: Rehearsal) -> dict[str, Any]:
    """The likeliest first. A function that another kernel calls is none itself, unless it is launched too."""
    found = {
        name: value
        for name, value in vars(rehearsal.module).items()
        if (layers := layers_of(value))
        if layers[-1].fn.__code__.co_filename == rehearsal.file or rehearsal.launch_of(layers[-1])
    }

    def is_called(name: str) -> bool:
        if any(isinstance(node, ast.Return) and node.value for node in ast.walk(layers_of(found[name])[-1].parse())):
            return True
        return any(f" {name}(" in layers_of(other)[-1].src[4:] for other in found.values())

    def likeliness(name: str) -> tuple[Any, ...]:
        layers = layers_of(found[name])
        is_tuned = any(isinstance(layer, triton.runtime.Autotuner) for layer in layers)
        is_forward = "bwd" not in name and "backward" not in name
        return is_tuned, "program_id" in layers[-1].src, is_forward, len(layers[-1].src)

    kernels = [name for name in found if rehearsal.launch_of(layers_of(found[name])[-1]) or not is_called(name)]
    return {name: found[name] for name in sorted(kernels, key=likeliness, reverse=True)}


def remarks_on(launch: SeenLaunch, guessed: list[str], draft: Draft) -> tuple[list[str], list[str]]:
    notes, guesses = [], []
    if not launch.place:
        guesses.append("Nothing in the file launches it, so its shapes, types and grid are guessed from its source.")
    elif launch.has_guessed_shapes:
        notes.append(f"The arguments and the grid follow the launch at {launch.place}.")
        guesses.append("An import of the file does not call that code, so the sizes and the inputs' types are guessed.")
    else:
        notes.append(f"The arguments, the grid and the sizes are those of the launch at {launch.place}.")
        if sum(int(tensor.numel()) for tensor in draft.tensors.values()) < 1 << 20:
            guesses.append("Those sizes are small, as a test's are. Set them to your own.")
    if launch.place and guessed:
        guesses.append(f"The launch does not tell {', '.join(guessed)}.")
    if draft.tuner and draft.tuner.lists_configs:
        count = len(draft.configurations)
        notes.append(f"The autotune list gives the default, and the space widens its {count}, which are tried first.")
    if draft.computed:
        notes.append(f"Its heuristics give {', '.join(sorted(draft.computed))}, for each configuration.")
    notes.append("The reference is its own default. A Python function as the reference would catch more.")
    return notes, guesses + draft.guesses


def propose(request: dict[str, Any]) -> dict[str, Any]:
    rehearsal = Rehearsal(request, aim_at(request).target)
    kernels = ranked_kernels(rehearsal)
    name = request["function"] or next(iter(kernels), "")
    if name not in kernels:
        if rehearsal.failures and (not kernels or f"def {name}(" in Path(rehearsal.file).read_text(errors="replace")):
            raise rehearsal.failures[0]
        raise Refusal(f"it has no kernel '{name}', only {', '.join(kernels)}" if kernels else "it has no @triton.jit")
    kernel, given = layers_of(kernels[name])[-1], given_values(request["defines"])
    if not rehearsal.launch_of(kernel):
        call_launchers(rehearsal, name, kernel, given)
    seen = rehearsal.launch_of(kernel)
    # A size keeps its formulas, and gets its new value in the project.
    replaced = {
        key: value
        for key, value in given.items()
        if key in kernel.arg_names and not isinstance(value, Dtype)
        if not getattr(seen and seen.values.get(key), "is_dimension", False) is True
        if seen or type(value) is not int or kernel.params[kernel.arg_names.index(key)].is_constexpr
    }
    launch, guessed = complete_launch(kernels[name], seen, replaced)
    draft = Draft(kernels[name], launch, given)
    unused = [key for key in given if key not in kernel.arg_names and key not in draft.size]
    answer = draft.answer(name, launch.grid)
    notes, guesses = remarks_on(launch, guessed, draft)
    if unused and not launch.has_guessed_shapes:
        guesses.append(f"-D names {', '.join(unused)}, which is neither an argument nor a size.")
    if len(kernels) > 1 and not request["function"]:
        notes.append(f"The file also has {', '.join(other for other in kernels if other != name)}.")
    return answer | {"notes": notes, "guesses": guesses, "kernels": list(kernels)}
