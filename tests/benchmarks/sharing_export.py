"""On an NVIDIA GPU with nvcc, PyTorch and Triton: exports plans, runs a CUDA program and PyTorch on their streams, and
fails unless each stream keeps to SMs of its own."""

import argparse
import json
import runpy
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import torch
import triton
import triton.language as tl


@triton.jit
def mark(seen: tl.tensor) -> None:
    lanes = tl.arange(0, 128)
    sm = tl.inline_asm_elementwise("mov.u32 $0, %smid;", "=r,r", [lanes], dtype=tl.int32, is_pure=False, pack=1)
    tl.store(seen + sm, 1)


def judge(what: str, granted: list[int], seen: list[set[int]], divided: bool) -> None:
    print(f"{what}: granted {granted}, ran on {[len(sms) for sms in seen]}")
    assert granted == [len(sms) for sms in seen]
    assert not divided or len(set().union(*seen)) == sum(granted), "the parts overlap"


def in_torch(module: dict[str, Any], clusters: bool) -> None:
    # With so few rows, cuBLAS chooses a kernel with large clusters.
    left = torch.randn(8 if clusters else 4096, 4096, device="cuda", dtype=torch.bfloat16)
    right = torch.randn(4096, 11008, device="cuda", dtype=torch.bfloat16)
    product = left @ right
    seen = []
    for stream in module["torch_streams"](clusters=clusters).values():
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            marks = torch.zeros(256, dtype=torch.int32, device="cuda")
            mark[(1 << 18,)](marks)
            seen.append(set(marks.nonzero().flatten().tolist()))
            torch.testing.assert_close(left @ right, product, atol=1, rtol=0.02)
    granted = [stream.sm_count for stream in module["make_streams"](clusters=clusters).values()]
    judge(f"PyTorch, clusters {clusters}", granted, seen, bool(module["PARTS"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tutti", default="build/bin/tutti")
    tutti = parser.parse_args().tutti
    units = torch.cuda.get_device_properties(0).multi_processor_count
    print(torch.cuda.get_device_name())
    parts = [{"name": "a", "compute_units": 4}, {"name": "b", "compute_units": units - 34}]
    parts.append({"name": "c", "adaptive": True})
    shape = {"workgroups": 1, "workgroup_size": 64, "workgroup_us": 1}
    kernels = [{"name": name, "sub_device": name, "priority": place, **shape} for place, name in enumerate("abc")]
    for policy in ("partitions", "priority"):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            scenario = {"gpu": {"device": "cuda:0"}, "policy": policy, "sub_devices": parts, "kernels": kernels}
            (folder / "plan.json").write_text(json.dumps(scenario))
            for output in ("plan.h", "plan.py"):
                subprocess.run([tutti, "export", folder / "plan.json", "-o", folder / output], check=True)
            source = Path(__file__).parent / "sharing/exported.cu"
            subprocess.run(["nvcc", "-arch=native", "-I", folder, source, "-lcuda", "-o", folder / "run"], check=True)
            module = runpy.run_path(str(folder / "plan.py"))
            for clusters in (False, True):
                output = subprocess.check_output([folder / "run", *["clusters"] * clusters], text=True)
                rows = [[int(word) for word in line.split()] for line in output.splitlines()]
                granted, seen = [row[0] for row in rows], [set(row[1:]) for row in rows]
                judge(f"CUDA, clusters {clusters}", granted, seen, policy == "partitions")
                assert clusters or granted == ([4, units - 34, 30] if policy == "partitions" else [units] * 3)
                in_torch(module, clusters)


if __name__ == "__main__":
    main()
