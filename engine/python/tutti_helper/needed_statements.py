"""Which of a file's statements must run for one of its functions to work.

Many kernels lie in scripts that go on to run tests and benchmarks. Those must not start in every compile job, and nor
need PyTorch be imported there. So a statement is left out if the function does not depend on it and it uses, however
indirectly, a module from outside Python's own library.
"""

import ast
import dis
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass
class Effects:
    """What one statement at the top of a file does with the file's globals."""

    reads: set[str] = field(default_factory=set)
    reads_later: set[str] = field(default_factory=set)  # In the functions that it defines.
    binds: set[str] = field(default_factory=set)
    binds_later: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)  # As in x[0] = 1 and x.y = 1.
    calls_method_of: set[str] = field(default_factory=set)
    imports_foreign: bool = False
    imports_everything: bool = False

    def add_code(self, code: CodeType, is_top: bool) -> None:
        later = not is_top and (code.co_flags & 1 or code.co_name == "<lambda>")  # 1 marks a function's code.
        for instruction in dis.get_instructions(code):
            if instruction.opname in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS"):
                (self.reads_later if later else self.reads).add(instruction.argval)
            elif instruction.opname == "STORE_GLOBAL" or (is_top and instruction.opname.endswith("E_NAME")):
                (self.binds_later if later else self.binds).add(instruction.argval)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self.add_code(constant, False)


def run_at_once(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*DEFINITIONS, ast.Lambda)):
        for child in ast.iter_child_nodes(node):
            yield from run_at_once(child)


def owners_of(node: ast.expr, through: tuple[type, ...]) -> set[str]:
    """The a of a.b.c."""
    while isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node, through):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def effects_of(statement: ast.stmt, file: str) -> Effects:
    effects = Effects()
    effects.add_code(compile(ast.Module([statement], []), file, "exec", dont_inherit=True), True)
    for node in run_at_once(statement):
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            effects.changes |= owners_of(node, (ast.Attribute, ast.Subscript))
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if isinstance(node.value.func, ast.Attribute):
                effects.calls_method_of |= owners_of(node.value.func, (ast.Attribute, ast.Subscript))
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            modules = [alias.name for alias in node.names]
            if isinstance(node, ast.ImportFrom):
                effects.imports_everything |= modules == ["*"]
                modules = ["." * node.level + (node.module or "")]
            effects.imports_foreign |= any(name.partition(".")[0] not in sys.stdlib_module_names for name in modules)
    return effects


def is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and not statement.orelse and "__name__ == " in ast.unparse(statement.test)


def with_imports_apart(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from (ast.copy_location(ast.Import([alias]), statement) for alias in statement.names)
        elif not is_main_guard(statement):
            yield statement


def foreign_names(all_effects: list[Effects]) -> set[str]:
    names: set[str] = set()
    while True:
        count = len(names)
        for effects in all_effects:
            if effects.imports_foreign or (effects.reads | effects.reads_later) & names:
                names |= effects.binds | effects.binds_later
        if len(names) == count:
            return names


def needed_statements(tree: ast.Module, name: str, file: str) -> list[ast.stmt]:
    statements = list(with_imports_apart(tree.body))
    all_effects = [effects_of(statement, file) for statement in statements]
    foreign = foreign_names(all_effects)
    definers = {
        bound: effects
        for statement, effects in zip(statements, all_effects)
        if isinstance(statement, (*DEFINITIONS, ast.Import, ast.ImportFrom))
        for bound in effects.binds
    }
    writers: dict[str, list[int]] = {}
    for place, effects in enumerate(all_effects):
        # configs.append(...) builds a list, whereas torch.testing.assert_close(a, b) is part of a script.
        passes_foreign = bool((effects.reads - effects.calls_method_of) & foreign)
        written = effects.binds | effects.changes
        written |= {owner for owner in effects.calls_method_of if owner not in definers or not passes_foreign}
        for called in effects.reads & definers.keys():
            written |= definers[called].binds_later
        for bound in written:
            writers.setdefault(bound, []).append(place)

    end = len(statements)
    used_until: dict[int, int] = {}  # For each statement that is kept: when its functions may last be called.
    pending = [(place, end) for place in writers.get(name, [])]
    for place, effects in enumerate(all_effects):
        is_plain = not effects.imports_foreign and not (effects.reads | effects.reads_later) & foreign
        if is_plain or effects.imports_everything:
            pending.append((place, place))
    while pending:
        place, until = pending.pop()
        if used_until.get(place, -1) < until:
            used_until[place] = until
            for names, before in ((all_effects[place].reads, place), (all_effects[place].reads_later, until)):
                pending += [(other, until) for read in names for other in writers.get(read, []) if other < before]
    return [statements[place] for place in sorted(used_until)]
