"""Builds the wheel, for pip and for `./start package`: the package, with the headless program inside it.

It needs what `./start headless` needs. `TUTTI_BUILD_DIR` names a build of that program to take instead.
"""

import base64
import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parents[1]
ADVICE = "Tutti's program did not build. On Debian, `./start headless` installs what it needs; or install a wheel."
METADATA = """\
Metadata-Version: 2.4
Name: tutti
Version: {version}
Summary: Tunes Triton, CUDA, HIP, OpenCL and C kernels, and verifies every variant
Requires-Python: >=3.10
License-Expression: Apache-2.0 AND GPL-3.0-or-later
License-File: LICENSE.md
License-File: LICENSES/Apache-2.0.txt
License-File: LICENSES/GPL-3.0-or-later.txt
Classifier: Operating System :: POSIX :: Linux
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

"""


def build_program() -> Path:
    if named := os.environ.get("TUTTI_BUILD_DIR"):
        return Path(named)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    jobs = max(min(len(os.sched_getaffinity(0)), memory // 1_200_000_000), 1)  # Each compiler takes up to 1 GB.
    try:
        subprocess.run(["cmake", "--preset", "headless"], cwd=ROOT, check=True)
        subprocess.run(["cmake", "--build", "--preset", "headless", f"-j{jobs}"], cwd=ROOT, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{error}\n{ADVICE}")
    return ROOT / "build-headless"


def program_files(build: Path) -> dict[str, bytes]:
    """The program, the library that a portable build keeps beside it, the probe, and the module for MPI if there is one."""
    files = {}
    with tempfile.TemporaryDirectory() as folder:
        for pattern in (
            "bin/tutti",
            "bin/libsimdjson.so.*",
            "lib/tutti/libtutti_probe.so",
            "lib/tutti/libtutti_mpi.so",
        ):
            for path in sorted(build.glob(pattern))[:1]:
                subprocess.run(["strip", "-o", Path(folder, "stripped"), path], check=True)
                files[f"tutti/program/{path.relative_to(build)}"] = Path(folder, "stripped").read_bytes()
    if "tutti/program/bin/tutti" not in files:
        sys.exit(f"{build} has no bin/tutti")
    return files


def record_of(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    build = build_program()
    version = subprocess.check_output([build / "bin/tutti", "--version"], text=True).split()[1]
    tag = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())
    about = f"tutti-{version}.dist-info"
    sources = [path for path in sorted((FOLDER / "tutti").iterdir()) if path.is_file()]
    files = {f"tutti/{path.name}": path.read_bytes() for path in sources} | program_files(build)
    for name in ("LICENSE.md", "LICENSES/Apache-2.0.txt", "LICENSES/GPL-3.0-or-later.txt"):
        files[f"{about}/licenses/{name}"] = (ROOT / name).read_bytes()
    files[f"{about}/METADATA"] = METADATA.format(version=version).encode() + (FOLDER / "README.md").read_bytes()
    files[f"{about}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: tutti\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{about}/entry_points.txt"] = b"[console_scripts]\ntutti = tutti.__main__:main\n"
    files[f"{about}/RECORD"] = ("".join(record_of(*file) for file in files.items()) + f"{about}/RECORD,,\n").encode()

    wheel = Path(wheel_directory, f"tutti-{version}-{tag}.whl")
    wheel.parent.mkdir(parents=True, exist_ok=True)
    unfinished = wheel.with_suffix(".part")
    with zipfile.ZipFile(unfinished, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.startswith("tutti/program/") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return unfinished.replace(wheel).name


if __name__ == "__main__":
    print(build_wheel(sys.argv[1]))
