"""Writes a space in LANAI, from configurations and values that Python has worked out."""

import inspect
import itertools
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._program import Error

# An expression, or a function whose parameters have the names of values or which takes one dictionary of them all.
Condition = str | Callable[..., Any]
Row = Mapping[str, Any]

MOST_CONFIGURATIONS = 200_000


def is_plain(value: Any) -> bool:
    """Whether LANAI has such a value."""
    if type(value) is int:
        return abs(value) < 1 << 63
    return type(value) in (bool, str) or (type(value) is float and math.isfinite(value))


def literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def combinations(ranges: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    if (count := math.prod(map(len, ranges.values()))) > MOST_CONFIGURATIONS:
        raise Error(f"the values make {count:,} configurations, and Python can go through {MOST_CONFIGURATIONS:,}")
    return [dict(zip(ranges, values)) for values in itertools.product(*ranges.values())]


def test_for(condition: Condition, names: Iterable[str]) -> Callable[[Row], Any]:
    if isinstance(condition, str):
        code = compile(condition.strip(), "<condition>", "eval")
        return lambda row: eval(code, {"math": math, **row})
    function, parameters = condition, inspect.signature(condition).parameters
    wanted = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
    if len(wanted) == 1 and wanted[0] not in names:
        return lambda row: function(dict(row))
    return lambda row: function(**{name: row[name] for name in wanted})


def values_by_name(rows: Sequence[Row]) -> dict[str, list[Any]]:
    distinct = {name: list(dict.fromkeys(row[name] for row in rows)) for name in rows[0]}
    return {name: values if str in map(type, values) else sorted(values) for name, values in distinct.items()}


def tuple_text(items: Iterable[str]) -> str:
    texts = list(items)
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def listing_condition(rows: Sequence[Row]) -> str:
    """It names only the parameters that do not combine freely with the others."""
    values, names = values_by_name(rows), list(rows[0])
    listed = {tuple(row.values()) for row in rows}
    for name in values:
        place = names.index(name)
        rest = {one[:place] + one[place + 1 :] for one in listed}
        if len(rest) * len(values[name]) == len(listed):
            listed = rest
            names.remove(name)
    if not names:
        return ""
    test = "not in"
    if math.prod(len(values[name]) for name in names) < 2 * len(listed):
        listed, test = set(itertools.product(*(values[name] for name in names))) - listed, "in"
    lines = "".join(sorted(f"        {tuple_text(map(literal, one))},\n" for one in listed))
    return f"@condition\ndef not_offered({', '.join(names)}):\n    return {tuple_text(names)} {test} [\n{lines}    ]\n"


def derived_value(name: str, rows: Sequence[Row], results: Sequence[Any]) -> str:
    """Defines `name` as the result of each row, by a table over the parameters that it depends on."""

    def table_over(names: list[str]) -> dict[tuple[Any, ...], Any] | None:
        table: dict[tuple[Any, ...], Any] = {}
        agrees = all(table.setdefault(tuple(row[n] for n in names), one) == one for row, one in zip(rows, results))
        return table if agrees else None

    if len(set(results)) == 1:
        return f"{name} = {literal(results[0])}\n"
    names = list(rows[0])
    for parameter in rows[0]:
        if table_over([other for other in names if other != parameter]) is not None:
            names.remove(parameter)
    cases: dict[Any, list[str]] = {}
    for key, result in (table_over(names) or {}).items():
        cases.setdefault(result, []).append(tuple_text(map(literal, key)))
    *tested, (last, _) = cases.items()
    lines = [f"def {name}_for({', '.join(names)}):"]
    for result, keys in tested:
        lines += [f"    if {tuple_text(names)} in [{', '.join(keys)}]:", f"        return {literal(result)}"]
    return "\n".join([*lines, f"    return {literal(last)}", "", f"{name} = {name}_for({', '.join(names)})\n"])


def parameters_text(values: Mapping[str, Sequence[Any]]) -> str:
    return "".join(f"{name} = [{', '.join(map(literal, items))}]\n" for name, items in values.items())
