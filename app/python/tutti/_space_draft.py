"""The space that `tutti init` proposes for a Triton kernel: its list of configurations, widened."""

import json
import math
import re
from typing import Any

HELPERS = {
    "cdiv": "def cdiv(count, step):\n    return (count + step - 1) // step\n",
    "next_power_of_2": "def next_power_of_2(count):\n    return 1 if count <= 1 else 2 * next_power_of_2((count + 1) // 2)\n",
}


def is_tile(name: str) -> bool:
    return bool(re.search(r"(?i:block|tile|group_size|^group(_m)?$)|^B[A-Z]$", name))


def is_power_of_two(value: Any) -> bool:
    return type(value) is int and value > 0 and value & (value - 1) == 0


def literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def widened(name: str, values: list[Any], is_listed: bool, source: str) -> list[Any]:
    """A list gains a step at each end. A lone value gains two."""
    multiplies = ".dot(" in source
    low, high = (min(values), max(values)) if all(type(value) is int for value in values) else (0, 0)
    if name == "num_stages" and high and (len(values) > 1 or multiplies or "num_stages" in source):
        return sorted({*values, *range(max(low - 1, 1), high + 2)})
    if not all(map(is_power_of_two, values)) or not (name == "num_warps" or is_tile(name)):
        return values
    reach = 2 if (is_listed and len(values) > 1) or multiplies else 4
    least, most = (16, 256) if multiplies else (1, 1 << 16)
    if name == "num_warps":
        least, most = (2, 8) if multiplies else (1, 32)
    elif "GROUP" in name.upper():
        least = 1
    powers = (1 << exponent for exponent in range(17))
    return sorted(
        {*values, *(power for power in powers if max(low // reach, least) <= power <= min(high * reach, most))}
    )


def tile_condition(space: dict[str, list[Any]], configurations: list[dict[str, Any]]) -> str:
    """Tiles that overflow the registers take minutes to compile, and never win."""
    tiles = [name for name in space if is_tile(name) and not re.search("(?i)group|k$", name)]
    tiles = [name for name in tiles if all(type(value) is int for value in space[name])]
    if len(tiles) < 2 or "num_warps" not in space:
        return ""
    most = max(4096, *(math.prod(one[name] for name in tiles) // one["num_warps"] for one in configurations))
    return (
        f"@condition\ndef too_much_for_a_warp({', '.join(tiles)}, num_warps):\n"
        f"    return {' * '.join(tiles)} > {most} * num_warps\n"
    )


def space_text(
    space: dict[str, list[Any]], constants: dict[str, str], configurations: list[dict[str, Any]], users: str
) -> str:
    """`users` is the text of the project, whose formulas may call the space's functions."""
    parts = ["".join(f"{name} = [{', '.join(map(literal, values))}]\n" for name, values in space.items())]
    parts.append("".join(f"{name} = {text}\n" for name, text in constants.items()))
    parts.append(tile_condition(space, configurations))
    parts += [text for name, text in HELPERS.items() if f"{name}(" in users + parts[1]]
    return "\n".join(part for part in parts if part)
