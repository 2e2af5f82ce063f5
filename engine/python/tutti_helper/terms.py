"""Integers that remember how they were computed, so that a launch can be written down in terms of its sizes."""

import builtins
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

OPERATORS: dict[str, tuple[int, Callable[[int, int], int]]] = {  # With how tightly they bind.
    "<<": (0, operator.lshift),
    ">>": (0, operator.rshift),
    "+": (1, operator.add),
    "-": (1, operator.sub),
    "*": (2, operator.mul),
    "//": (2, operator.floordiv),
    "%": (2, operator.mod),
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": builtins.min,
    "max": builtins.max,
    "cdiv": lambda count, step: -(-count // step),
    "next_power_of_2": lambda count: 1 << builtins.max(count - 1, 0).bit_length(),
}


class Unknown:
    """Stands for whatever could not be worked out, and takes any use."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        is_decorating = len(arguments) == 1 and not named and hasattr(arguments[0], "__name__")
        return arguments[0] if is_decorating else self

    def absorb(self, *anything: Any) -> Any:
        return self

    def refuse(self, *anything: Any) -> bool:
        return False

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        return ()

    __getitem__ = __enter__ = __or__ = __ror__ = absorb
    __bool__ = __exit__ = __instancecheck__ = refuse


UNKNOWN = Unknown()


class Term(int):
    """An atom has no `form`. Any other term is an operator or a function of its `operands`."""

    form: str = ""
    operands: tuple[int, ...] = ()
    name: str = ""  # Of the variable that last held an atom.
    is_dimension: bool = False
    equal: "Term | None" = None  # Another dimension that the code has compared it with.

    def representative(self) -> "Term":
        return self if self.equal is None else self.equal.representative()

    def __eq__(self, other: object) -> bool:
        same = int(self) == (int(other) if isinstance(other, Term) else other)
        if same and isinstance(other, Term) and self.is_dimension and other.is_dimension:
            ours, theirs = self.representative(), other.representative()
            if ours is not theirs:
                theirs.equal = ours
        return same

    def __hash__(self) -> int:
        return hash(int(self))

    def __truediv__(self, other: Any) -> Any:
        return Ratio(self, other) if isinstance(other, int) else int(self) / other


class Ratio(float):
    def __new__(cls, count: int, step: int) -> "Ratio":  # noqa: PYI034 - Python 3.10 has no Self.
        return super().__new__(cls, int(count) / int(step))

    def __init__(self, count: int, step: int) -> None:
        self.count, self.step = count, step

    def __ceil__(self) -> int:
        return compute("cdiv", self.count, self.step)


def compute(form: str, *operands: int) -> int:
    value = (FUNCTIONS.get(form) or OPERATORS[form][1])(*map(int, operands))
    if not any(isinstance(operand, Term) for operand in operands):
        return value
    neutral = {"*": 1, "//": 1, "cdiv": 1, "+": 0, "-": 0}.get(form)
    if type(operands[-1]) is int and operands[-1] == neutral:
        return operands[0]
    if type(operands[0]) is int and operands[0] == neutral and form in ("*", "+"):
        return operands[1]
    term = Term(value)
    term.form, term.operands = form, operands
    return term


def add_operator(method: str, form: str) -> None:
    setattr(Term, f"__{method}__", lambda a, b: compute(form, a, b) if isinstance(b, int) else NotImplemented)
    setattr(Term, f"__r{method}__", lambda a, b: compute(form, b, a) if isinstance(b, int) else NotImplemented)


for sign, (_, operation) in OPERATORS.items():
    add_operator(operation.__name__, sign)


def extremum(form: str) -> Callable[..., Any]:
    """Python's min or max, for terms too. What is unknown sets no bound."""

    def find(*items: Any, **named: Any) -> Any:
        known = [item for item in items if item is not UNKNOWN]
        if len(items) > 1 and known and not named and all(isinstance(item, int) for item in known):
            return compute(form, *known) if len(known) > 1 else known[0]
        return FUNCTIONS[form](*items, **named)

    return find


def dimension(value: int, name: str = "") -> int:
    if isinstance(value, Term):
        value.is_dimension = not value.form
        return value
    term = Term(operator.index(value))
    term.name, term.is_dimension = name, True
    return term


def product(factors: Iterable[int]) -> int:
    total = 1
    for factor in factors:
        total = compute("*", total, factor)
    return total


def atoms_of(value: Any) -> Iterator[Term]:
    if isinstance(value, Term) and not value.form:
        yield value
    for operand in value.operands if isinstance(value, Term) else ():
        yield from atoms_of(operand)


def write(value: int, name_of: Callable[[Term], str | None], context: int = 0) -> str:
    """As LANAI. What depends on no atom with a name is just a number."""
    if not isinstance(value, Term) or not any(map(name_of, atoms_of(value))):
        return str(int(value))
    if not value.form:
        return name_of(value) or ""
    if value.form in FUNCTIONS:
        return f"{value.form}({', '.join(write(operand, name_of) for operand in value.operands)})"
    strength, (left, right) = OPERATORS[value.form][0], value.operands
    text = f"{write(left, name_of, strength)} {value.form} {write(right, name_of, strength + 1)}"
    return f"({text})" if strength < context else text
