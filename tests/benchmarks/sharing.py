"""On a GPU: predicted beside measured makespans of mixes of kernels that were never calibrated together, and the
latency of a short kernel beside a long one under plain streams, a priority stream and a partition."""

import argparse
import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

# A function of kernels.cu, its workgroups and its rounds.
KERNELS = {
    "multiply": ("multiply", 16384, 4000),
    "waves": ("waves", 16384, 1000),
    "tiles": ("tiles", 8192, 3000),
    "triad": ("triad", 65536, 8),
    "total": ("total", 65536, 16),
    "stencil": ("stencil", 131072, 16),
    "gather": ("gather", 131072, 8),
    "blend": ("blend", 65536, 4),
    "short": ("multiply", 16, 1000),
    "coarse": ("multiply", 4224, 20000),
    "fine": ("multiply", 131072, 600),
}
# The bytes that a work-item moves in a round, for the functions whose buffers exceed the cache.
TRAFFIC = {"triad": 48, "total": 32, "stencil": 8, "gather": 16, "blend": 32}
# Each kernel's sixteenths of the GPU.
MIXES = [
    {"multiply": 8, "waves": 8},
    {"multiply": 4, "tiles": 12},
    {"multiply": 8, "triad": 8},
    {"multiply": 13, "triad": 3},
    {"waves": 4, "total": 12},
    {"waves": 11, "total": 5},
    {"tiles": 9, "stencil": 7},
    {"triad": 8, "total": 8},
    {"triad": 4, "total": 12},
    {"triad": 6, "stencil": 10},
    {"total": 5, "stencil": 11},
    {"multiply": 6, "triad": 5, "total": 5},
    {"triad": 5, "total": 5, "stencil": 6},
    {"waves": 4, "tiles": 6, "triad": 6},
    {"multiply": 4, "waves": 4, "triad": 4, "stencil": 4},
    {"tiles": 7, "triad": 3, "total": 3, "stencil": 3},
    {"total": 2, "stencil": 14},
    {"triad": 13, "stencil": 3},
    {"waves": 12, "triad": 2, "total": 2},
    {"multiply": 10, "stencil": 4, "total": 2},
    {"gather": 8, "triad": 8},
    {"gather": 6, "multiply": 10},
    {"blend": 10, "total": 6},
    {"blend": 6, "gather": 5, "stencil": 5},
]


def project() -> dict[str, Any]:
    scalars = [{"name": "quads", "type": "int32", "value": "n"}, {"name": "count", "type": "int32", "value": "rounds"}]
    buffers: list[dict[str, Any]] = [
        {"name": name, "type": "float32", "lanes": 4, "length": "n", "fill": 0.5} for name in "xyz"
    ]
    buffers[2]["access"] = "read_write"
    kernels = [
        {
            "name": name,
            "size": {
                "n": 1 << (24 if function in TRAFFIC else 18),
                "rounds": rounds,
            },
            "arguments": [*scalars, *buffers],
            "bytes": groups * 256 * (rounds * TRAFFIC.get(function, 0)),
            "implementations": [{"source": "kernels.cu", "function": function, "block": [256], "grid": [groups]}],
        }
        for name, (function, groups, rounds) in KERNELS.items()
    ]
    return {"tutti": 1, "kernels": kernels}


class Bench:
    def __init__(self, tutti: str, device: str, folder: Path) -> None:
        self.tutti, self.file = tutti, folder / "scenario.json"
        shutil.copy(Path(__file__).parent / "sharing/kernels.cu", folder)
        (folder / "kernels.tutti").write_text(json.dumps(project()))
        kernels = [{"name": name, "run": {"project": "kernels.tutti", "kernel": name}} for name in KERNELS]
        self.file.write_text(json.dumps({"gpu": {"device": device}, "kernels": kernels}))
        self.log: list[Any] = []
        for kernel in self.ask("calibrate", "--device", device)["kernels"]:
            print(
                f"{kernel['name']}: the fit is within {kernel['worst_error']:.1%} alone, "
                f"and {kernel['worst_error_beside']:.1%} beside the probes"
            )
        calibrated = json.loads(self.file.read_text())
        self.gpu = calibrated["gpu"]
        self.entries = {kernel["name"]: kernel for kernel in calibrated["kernels"]}
        print(self.gpu["name"])

    def ask(self, command: str, *options: str) -> Any:
        answer = json.loads(subprocess.check_output([self.tutti, command, str(self.file), "--json", *options]))
        self.log.append({"command": command, "scenario": json.loads(self.file.read_text()), "answer": answer})
        return answer

    def write(self, parts: dict[str, dict[str, Any]], more: dict[str, dict[str, Any]]) -> None:
        subs = [{"name": name, **part} for name, part in parts.items()]
        kernels = [self.entries[name] | {"sub_device": name} | more.get(name, {}) for name in parts]
        self.file.write_text(json.dumps({"gpu": self.gpu, "sub_devices": subs, "kernels": kernels}))

    def mixes(self, mixes: list[dict[str, int]]) -> None:
        errors, ends = [], []
        for mix in mixes:
            units = {name: self.gpu["compute_units"] * share // 32 * 2 for name, share in mix.items()}
            self.write({name: {"compute_units": count} for name, count in units.items()}, {})
            answer = self.ask("check")
            errors.append(abs(answer["error"]))
            times = [answer[side]["makespan_us"] for side in ("predicted", "measured")]
            pairs = zip(answer["predicted"]["kernels"], answer["measured"]["kernels"], strict=True)
            own = [predicted["end_us"] / measured["end_us"] - 1 for predicted, measured in pairs]
            ends += map(abs, own)
            print(
                f"{units}: predicted {times[0]:.0f} µs, measured {times[1]:.0f} µs, {answer['error']:+.1%}; "
                f"each end {', '.join(f'{error:+.1%}' for error in own)}"
            )
        for what, found in (("makespan", errors), ("each kernel's end", ends)):
            print(f"{len(mixes)} mixes, {what}: median error {statistics.median(found):.1%}, worst {max(found):.1%}")

    def latency(self, long: str, kinds: tuple[str, ...] = ("leftover", "priority", "fixed")) -> None:
        periodic = {"arrival_us": 500, "repeats": 100, "period_us": 3130, "deadline_us": 100}
        for kind in kinds:
            self.write(
                {long: {"adaptive": True}, "short": {"adaptive": True}}, {"short": periodic, long: {"repeats": 120}}
            )
            best = self.ask("plan", "--kernel", "short")["plans"][0]["kind"]
            plan = self.ask("plan", "--kernel", "short", "--kind", kind, "-o", str(self.file))["plans"][0]["plan"]
            answer = self.ask("check")
            for side in ("predicted", "measured"):
                first, second = answer[side]["kernels"]
                print(
                    f"beside {long}, {plan}{' (recommended)' * (kind == best)}, {side}: "
                    f"median latency {second['latency_us']:.0f} µs, "
                    f"95% latency {second['latency_95_us']:.0f} µs, {long} ends at {first['end_us']:.0f} µs"
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("--tutti", default="build/bin/tutti")
    parser.add_argument("--log", type=Path, help="where to keep every scenario and answer")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options.tutti, options.device, Path(folder))
        try:
            bench.mixes(MIXES)
            bench.latency("coarse")
            bench.latency("fine")
            bench.latency("triad", ("fixed",))
        finally:
            if options.log:
                options.log.write_text(json.dumps(bench.log))


if __name__ == "__main__":
    main()
