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
    "horner": ("horner", 16384, 3000),
    "product": ("product", 32768, 128),
    "normalize": ("normalize", 65536, 12),
    "update": ("update", 65536, 6),
    "lookup": ("lookup", 65536, 12),
    "histogram": ("histogram", 65536, 48),
    "activate": ("activate", 65536, 32),
    "filter": ("filter", 65536, 16),
    "short": ("multiply", 16, 1000),
    "coarse": ("multiply", 4224, 20000),
    "fine": ("multiply", 131072, 600),
}
# The functions with small buffers. Those of the others exceed any cache.
SMALL = {"multiply", "waves", "tiles", "horner"}
# Each kernel's sixteenths of the GPU. The memory model was chosen with these kernels in view.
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
# These were drawn at random once the model was fixed. Each has a kernel that the model had not seen.
NEW_MIXES = [
    {"horner": 14, "normalize": 2},
    {"product": 9, "normalize": 3, "horner": 4},
    {"normalize": 3, "triad": 4, "stencil": 2, "update": 7},
    {"update": 10, "histogram": 6},
    {"lookup": 5, "product": 6, "triad": 5},
    {"histogram": 4, "lookup": 3, "stencil": 6, "triad": 3},
    {"activate": 13, "total": 3},
    {"filter": 6, "gather": 8, "histogram": 2},
    {"horner": 6, "filter": 5, "update": 3, "stencil": 2},
    {"product": 12, "tiles": 4},
    {"normalize": 11, "stencil": 2, "gather": 3},
    {"update": 2, "horner": 4, "activate": 8, "multiply": 2},
    {"lookup": 7, "stencil": 9},
    {"histogram": 5, "tiles": 7, "product": 4},
    {"activate": 7, "product": 2, "blend": 3, "stencil": 4},
    {"filter": 2, "activate": 14},
    {"horner": 2, "lookup": 5, "blend": 9},
    {"product": 6, "triad": 3, "stencil": 2, "waves": 5},
    {"normalize": 9, "product": 7},
    {"update": 2, "activate": 2, "multiply": 12},
    {"lookup": 4, "triad": 3, "activate": 2, "blend": 7},
    {"histogram": 8, "multiply": 8},
    {"activate": 4, "gather": 4, "blend": 8},
    {"filter": 6, "multiply": 3, "lookup": 4, "update": 3},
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
                "n": 1 << (18 if function in SMALL else 24),
                "rounds": rounds,
            },
            "arguments": [*scalars, *buffers],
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
        errors: list[float] = []
        ends: list[float] = []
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
            bench.mixes(NEW_MIXES)
            bench.latency("coarse")
            bench.latency("fine")
            bench.latency("triad", ("fixed",))
            bench.mixes(MIXES)
        finally:
            if options.log:
                options.log.write_text(json.dumps(bench.log))


if __name__ == "__main__":
    main()
