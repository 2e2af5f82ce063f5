"""Shows the test functions that were skipped, by their reasons. Under CI, a reason that is not on the list fails."""

import os
import re
import sys
from pathlib import Path

ALLOWED = Path(__file__).with_name("allowed_skips.txt")
SKIP = re.compile(r"^SKIP +: (\S+?\(.*?\)) (.*)$", re.MULTILINE)


def main(logs: Path) -> int:
    allowed = {line for line in ALLOWED.read_text().splitlines() if line and not line.startswith("#")}
    skipped: dict[str, list[str]] = {}
    for log in sorted(logs.glob("*.txt")):
        for function, reason in SKIP.findall(log.read_text(errors="replace")):
            skipped.setdefault(reason, []).append(function)
    print(f"Skipped test functions: {sum(map(len, skipped.values()))}")
    for reason, functions in sorted(skipped.items()):
        print(f"  {reason}{'' if reason in allowed else f' (This is not in {ALLOWED.name}.)'}")
        for function in functions:
            print(f"    {function}")
    return 1 if os.environ.get("CI") and not allowed.issuperset(skipped) else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
