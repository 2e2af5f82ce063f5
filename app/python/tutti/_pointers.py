"""Which of a Triton kernel's pointers it reads, and which it writes, going by its source.

`tutti init` uses this file too. It follows each pointer through assignments and calls, and ignores their order and
their conditions, so it may find more uses than a launch has.
"""

import ast
from collections.abc import Iterable
from typing import Any

# The tensors that an expression may point into.
Origins = frozenset[str]
NONE: Origins = frozenset()

READS = {"load", "gather"}
WRITES = {"store", "scatter"}
NOT_POINTERS = {"dtype", "type", "shape", "strides", "block_shape", "element_ty"}


class PointerUse:
    def __init__(self, kernel: Any, tensors: Iterable[str]) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()
        self._returned: dict[Any, Origins] = {}
        self.follow(kernel, {name: frozenset([name]) for name in tensors})

    def follow(self, function: Any, passed: dict[str, Origins]) -> Origins:
        """What a function returns when it is passed these."""
        call = (id(function), frozenset(passed.items()))
        if call not in self._returned:
            self._returned[call] = NONE
            self._returned[call] = Scope(self, function, passed).run()
        return self._returned[call]


class Scope:
    def __init__(self, use: PointerUse, function: Any, passed: dict[str, Origins]) -> None:
        self.use, self.tree, self.variables = use, function.parse(), dict(passed)
        self.outside = function.get_capture_scope()

    def run(self) -> Origins:
        while True:
            before = dict(self.variables)
            for node in ast.walk(self.tree):
                if isinstance(node, ast.Assign):
                    for target in node.targets:
                        self.assign(target, node.value)
                elif isinstance(node, (ast.AugAssign, ast.AnnAssign)) and node.value:
                    self.assign(node.target, node.value)
                elif isinstance(node, ast.Return) and node.value:
                    self.assign(ast.Name("return"), node.value)
                elif isinstance(node, ast.Call):
                    self.origins(node)
            if before == self.variables:
                return self.variables.get("return", NONE)

    def assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            for pair in zip(target.elts, value.elts):
                self.assign(*pair)
            return
        origins = self.origins(value)
        for name in ast.walk(target):
            if isinstance(name, ast.Name):
                self.variables[name.id] = self.variables.get(name.id, NONE) | origins

    def origins(self, node: ast.AST) -> Origins:
        if isinstance(node, ast.Name):
            return self.variables.get(node.id, NONE)
        if isinstance(node, ast.Call):
            return self.origins_of_call(node)
        if isinstance(node, ast.Compare) or (isinstance(node, ast.Attribute) and node.attr in NOT_POINTERS):
            return NONE
        return NONE.union(*map(self.origins, ast.iter_child_nodes(node)))

    def named_by(self, node: ast.expr) -> Any:
        if isinstance(node, ast.Attribute):
            return getattr(self.named_by(node.value), node.attr, None)
        return self.outside.get(node.id) if isinstance(node, ast.Name) else None

    def origins_of_call(self, call: ast.Call) -> Origins:
        positional = [self.origins(argument) for argument in call.args]
        named = {keyword.arg or "": self.origins(keyword.value) for keyword in call.keywords}
        callee = self.named_by(call.func)
        while hasattr(callee, "arg_names") and not hasattr(callee, "parse"):
            callee = callee.fn
        if hasattr(callee, "arg_names"):
            return self.use.follow(callee, {**dict(zip(callee.arg_names, positional)), **named})
        owner = self.origins(call.func)  # A descriptor has methods.
        name = call.func.attr if isinstance(call.func, ast.Attribute) else getattr(callee, "__name__", "")
        address = owner or (positional[0] if positional else named.get("pointer", named.get("desc", NONE)))
        is_atomic = name.startswith("atomic_")
        name = name.removesuffix("_tensor_descriptor")
        if is_atomic or name in READS:
            self.use.read |= address
        if is_atomic or name in WRITES:
            self.use.written |= address
        return NONE if is_atomic or name in READS | WRITES else owner.union(*positional, *named.values())
