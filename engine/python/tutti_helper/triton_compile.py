"""Compiles one variant through Triton's JIT, so that it is specialised as the user's own launch would be.

A request has the target, as triton_target.py describes, the "arguments", as arrays.py does, the "constants" by name,
and a "cache" folder. The code goes to the file "output", in the "form" of "binary" or "assembly".
"""

import dataclasses
from typing import Any

import triton

from .failures import Refusal
from .modules import function_of, imported_files
from .triton_arguments import bind_launch
from .triton_launch import describe_launch
from .triton_target import aim_at, layers_of, not_understood, use_cache

MOST_TENSOR_MEMORY_COLUMNS = 512
TF32_NOTE = (
    "tl.dot multiplies float32 as TF32, with errors near 3e-4 of the result's size. Against an exact reference, give "
    'tl.dot input_precision="ieee", or give the kernel a wider "tolerance".'
)


def uses_tf32(kernel: Any, launch: dict[str, Any], backend: str) -> bool:
    """It goes by the source, since Triton's cache keeps no assembly."""
    types = [str(getattr(getattr(value, "base", value), "dtype", "")) for value in launch.values()]
    floating = {name for name in types if "float" in name}
    is_chosen = "precision" in kernel.src or "allow_tf32" in kernel.src
    return backend == "cuda" and floating == {"torch.float32"} and ".dot(" in kernel.src and not is_chosen


def compile_variant(request: dict[str, Any]) -> dict[str, Any]:
    driver = aim_at(request)
    wants_assembly = request["form"] == "assembly"
    try:
        use_cache(request["cache"], wants_assembly)
        options = dataclasses.fields(triton.compiler.make_backend(driver.target).parse_options({}))
    except (AttributeError, KeyError, TypeError) as error:
        raise not_understood(repr(error)) from None
    layers = layers_of(function_of(request))
    if not layers:
        raise Refusal(f"'{request['function']}' is not a Triton kernel: it has no @triton.jit")
    kernel = layers[-1]
    launch = bind_launch(request, layers, {option.name for option in options})
    kernel.device_caches.clear()
    compiled = kernel.run(grid=None, warmup=True, **launch)
    columns = getattr(compiled.metadata, "tmem_size", None) or 0
    if columns > MOST_TENSOR_MEMORY_COLUMNS:
        raise Refusal(f"it needs {columns} columns of tensor memory, of {MOST_TENSOR_MEMORY_COLUMNS}", kernel.fn)
    with open(request["output"], "wb") as output:
        text_form = "ptx" if request["backend"] == "cuda" else "amdgcn"
        output.write(compiled.asm[text_form].encode() if wants_assembly else compiled.kernel)
    return {
        "entry": compiled.metadata.name,
        "launch": describe_launch(compiled, launch),
        "imports": imported_files(),
        "note": TF32_NOTE if uses_tf32(kernel, launch, request["backend"]) else "",
    }
