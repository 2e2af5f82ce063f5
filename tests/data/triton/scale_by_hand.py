"""Prints the PTX of `scale` for a signature that is written out, as Triton's JIT would arrive at it."""

import builtins

builtins.this_is_never_evaluated = None

import triton
from scale_kernel import scale
from triton.backends.compiler import GPUTarget

signature = {"x": "*fp32", "y": "*fp32", "n": "i32", "step": "constexpr", "by": "fp32"}
signature |= {"BLOCK": "constexpr", "WHOLE": "constexpr"}
aligned = {(place,): [["tt.divisibility", 16]] for place in range(3)}
source = triton.compiler.ASTSource(scale.fn.fn, signature, {"step": 1, "BLOCK": 512, "WHOLE": True}, aligned)
print(triton.compile(source, GPUTarget("cuda", 90, 32), {"num_warps": 2}).asm["ptx"])
