"""Guesses a launch from a kernel's own source, for whatever no launch in the file has shown."""

import ast
import re
from typing import Any

import triton

from .guessed_call import guessed_number, guessed_tensor, usual_type
from .pointers import PointerUse
from .rehearsal import SeenLaunch, label, settle_grid
from .space_draft import is_tile
from .stand_in_torch import Tensor
from .terms import UNKNOWN, compute, dimension, product
from .triton_target import layers_of

SIZE_NAME = re.compile(r"(?i)^.$|^(n|num)_|dim|size|len|cols|rows|width|height")


class KernelReading:
    def __init__(self, kernel: Any) -> None:
        self.kernel, self.tree = kernel, kernel.parse()
        scope = kernel.get_capture_scope()
        helpers = {name: scope[name] for name in names_in(self.tree) if layers_of(scope.get(name))}
        self.numberers = [
            "program_id",
            *(name for name, one in helpers.items() if "program_id" in layers_of(one)[-1].src),
        ]
        self.definitions: dict[str, list[ast.expr]] = {}
        for node in ast.walk(self.tree):
            if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    for name in names_in(target):
                        self.definitions.setdefault(name, []).append(node.value)
        self.addresses = [
            node.args[0] if node.args else node.keywords[0].value
            for node in ast.walk(self.tree)
            if isinstance(node, ast.Call) and (node.args or node.keywords)
            if re.search(r"\.(load|store|atomic_\w+|make_block_ptr|make_tensor_descriptor)$", ast.unparse(node.func))
        ]

    def expressions_behind(self, node: ast.expr) -> list[ast.expr]:
        found, seen = [node], set[str]()
        for expression in found:
            for name in sorted(set(names_in(expression)) - seen):
                seen.add(name)
                found += self.definitions.get(name, [])
        return found

    def base_of(self, node: ast.expr) -> str:
        """By custom, the pointer comes first in an address."""
        for _ in range(100):
            if isinstance(node, ast.BinOp):
                node = node.left
            elif isinstance(node, ast.Subscript):
                node = node.value
            elif isinstance(node, ast.Call) and (node.args or node.keywords):
                node = node.args[0] if node.args else node.keywords[0].value
            elif isinstance(node, ast.Name) and node.id not in self.kernel.arg_names and node.id in self.definitions:
                node = self.definitions[node.id][0]
        return node.id if isinstance(node, ast.Name) else ""

    def pointers(self) -> set[str]:
        plain = [parameter.name for parameter in self.kernel.params if not parameter.is_constexpr]
        use = PointerUse(self.kernel, plain)
        named = {name for name in plain if re.search(r"(?i)ptr|pointer", name)}
        return named | set(map(self.base_of, self.addresses)) & (use.read | use.written)

    def factors_in_addresses(self, pointer: str) -> dict[str, ast.expr]:
        """The arguments by which an index is multiplied, in the address or in an offset that it adds, with that index."""
        factors: dict[str, ast.expr] = {}
        pending = [address for address in self.addresses if self.base_of(address) == pointer]
        seen = set()
        for node in pending:
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
                for side, index in ((node.left, node.right), (node.right, node.left)):
                    factors.setdefault(ast.unparse(side), index)
            elif isinstance(node, ast.BinOp):
                pending += [node.left, node.right]
            elif isinstance(node, ast.Name) and node.id not in seen:
                seen.add(node.id)
                pending += self.definitions.get(node.id, [])
        return {name: factors[name] for name in self.kernel.arg_names if name in factors}

    def tile_in(self, index: ast.expr, tiles: list[str]) -> str:
        """The one that gives an index its range, or by which a loop steps."""
        if ast.unparse(index) in tiles:
            return ast.unparse(index)
        text = " ".join(map(ast.unparse, self.expressions_behind(index)))
        found = re.search(r"arange\(0, (\w+)\)", text)
        return found[1] if found and found[1] in tiles else ""

    def is_per_program(self, tile: str) -> bool:
        """Whether it is multiplied by the program's number, as in pid * BLOCK."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
                for one, other in ((node.left, node.right), (node.right, node.left)):
                    behind = " ".join(map(ast.unparse, self.expressions_behind(other)))
                    if isinstance(one, ast.Name) and one.id == tile and any(f"{f}(" in behind for f in self.numberers):
                        return True
        return False

    def size_under(self, tile: str, sizes: list[str]) -> str | None:
        """The size that a tile divides: that of its last letter, or one that its indices are compared with."""
        for size in sizes if tile else []:
            if size.lower() == tile.lower().split("_")[-1] or tile.lower() == "b" + size.lower():
                return size
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Compare) and ast.unparse(node.comparators[0]) in sizes:
                behind = self.expressions_behind(node.left)
                if any(tile in names_in(expression) for expression in behind):
                    return ast.unparse(node.comparators[0])
        return None


def names_in(node: ast.AST) -> list[str]:
    return [inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)]


class LaunchGuess:
    def __init__(self, outer: Any, seen: SeenLaunch) -> None:
        self.layers = layers_of(outer)
        self.kernel, self.values = self.layers[-1], seen.values
        self.reading = KernelReading(self.kernel)
        self.pointers = self.reading.pointers()
        plain = [name for name in self.kernel.arg_names if name not in self.pointers]
        constexprs = {parameter.name for parameter in self.kernel.params if parameter.is_constexpr}
        self.tiles = [name for name in plain if is_tile(name) and f"{name})" in self.kernel.src.replace(",", ")")]
        self.sizes = [
            name
            for name in plain
            if not is_tile(name)
            and type(guessed_number(name)) is int
            and not re.search("(?i)stride|seed|^ld|^num_s", name)
            if name not in constexprs or SIZE_NAME.search(name)
            if self.values.get(name, UNKNOWN) is UNKNOWN or isinstance(self.values[name], int)
        ]
        self.rows = dimension(4096, "rows")
        self.guessed: list[str] = []

    def lacks(self, name: str) -> bool:
        parameter = self.kernel.params[self.kernel.arg_names.index(name)]
        is_computed = any(name in layer.values for layer in self.layers if isinstance(layer, triton.runtime.Heuristics))
        return self.values.get(name, None if parameter.has_default else UNKNOWN) is UNKNOWN and not is_computed

    def give(self, name: str, value: Any) -> None:
        if self.lacks(name):
            self.values[name] = value
            self.guessed.append(name)

    def size(self, name: str | None) -> int:
        value = self.values.get(name or "")
        return value if isinstance(value, int) else self.rows

    def shape_of(self, pointer: str) -> list[int]:
        """A stride goes with the size of its last letter, as stride_am does with M."""
        indices = self.reading.factors_in_addresses(pointer)
        factors = [name for name in indices if not is_tile(name)]
        strides = [name for name in factors if name not in self.sizes]
        by_letter = {size.lower(): size for size in self.sizes}
        if len(strides) > 1 and all(name[-1].lower() in by_letter for name in strides):
            return [self.size(by_letter[name[-1].lower()]) for name in strides]
        tiled = [self.reading.size_under(tile, self.sizes) for tile in self.tiles]
        last = next((size for size in [*(name for name in factors if name in self.sizes), *tiled[::-1]] if size), None)
        last = last or (self.sizes[-1] if self.sizes else None)
        if not factors:
            return [self.size(last)]
        first = self.reading.size_under(self.reading.tile_in(indices[factors[0]], self.tiles), self.sizes)
        first = first or next((size for size in self.sizes if size != last), None)
        return [self.size(first), self.size(last)]

    def fill_arguments(self) -> None:
        is_flat = not any(set(self.reading.factors_in_addresses(one)) - set(self.tiles) for one in self.pointers)
        is_flat = is_flat and len(self.sizes) <= 1 and any(map(self.reading.is_per_program, self.tiles))
        self.rows = dimension(1 << 24, "n") if is_flat else self.rows
        for name in self.sizes:
            self.give(name, dimension(int(self.rows), name))
        for name in (name for name in self.kernel.arg_names if name in self.pointers and self.lacks(name)):
            tensor: Tensor = guessed_tensor(name, self.shape_of(name), usual_type(self.kernel, ""))
            self.give(name, tensor)
            strides = [one for one in self.reading.factors_in_addresses(name) if one not in self.sizes + self.tiles]
            for stride, value in zip(strides, tensor.stride()):
                self.give(stride, value)
        for name in self.kernel.arg_names:
            is_step = re.search(rf"range\(.*, {name}\)+:|\+= {name}\b", self.kernel.src)
            size = self.reading.size_under(name, self.sizes)
            if name in self.tiles and size and not is_step and not self.reading.is_per_program(name):
                self.give(name, compute("next_power_of_2", self.size(size)))  # It must cover a whole row.
            elif is_tile(name):
                self.give(name, label(name, 8 if "GROUP" in name.upper() else 1024 if len(self.tiles) == 1 else 64))
            else:
                self.give(name, self.plain_value(name))

    def plain_value(self, name: str) -> Any:
        """Of what is neither a pointer, a size nor a tile."""
        if re.search(rf"\b{name} [=!]= ['\"]", self.kernel.src):
            return ""
        if re.search(rf"\b(if|not|and|or) {name}( and| or| else|:)", self.kernel.src):
            return False
        value = guessed_number(name)
        return value if value != 1024 else 3 if "stages" in name.lower() else 8

    def grid(self) -> list[int]:
        axes = max(map(int, re.findall(r"program_id\((?:axis=)?(\d)", self.kernel.src)), default=0) + 1
        tiles = [tile for tile in self.tiles if self.reading.is_per_program(tile)]
        counts = [compute("cdiv", self.size(self.reading.size_under(t, self.sizes)), self.size(t)) for t in tiles]
        if len(counts) < axes:  # A program for each row.
            covered = {self.reading.size_under(tile, self.sizes) for tile in self.tiles}
            counts.insert(0, self.size(next((size for size in self.sizes if size not in covered), None)))
        return [product(counts)] if axes == 1 else (counts + [1, 1])[:axes]


def complete_launch(outer: Any, seen: SeenLaunch | None, given: dict[str, Any]) -> tuple[SeenLaunch, list[str]]:
    """Also returns the names of what was guessed."""
    launch = seen or SeenLaunch({}, UNKNOWN)
    if not seen:
        settle_grid(launch, outer)
    launch.values.update(given)
    guess = LaunchGuess(outer, launch)
    guess.fill_arguments()
    if launch.grid is UNKNOWN:
        launch.grid = guess.grid()
        guess.guessed.append("the grid")
    return launch, guess.guessed
