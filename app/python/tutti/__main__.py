"""The `tutti` command, with this interpreter as its Python."""

import os
import sys

from ._program import find_program


def main() -> None:
    program = str(find_program())
    os.execve(program, [program, *sys.argv[1:]], {"TUTTI_PYTHON": sys.executable, **os.environ})


if __name__ == "__main__":
    main()
