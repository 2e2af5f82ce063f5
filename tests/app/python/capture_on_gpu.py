"""record, capture and confirm on a real GPU, with programs that check their own outputs. capture_test runs it there."""

import collections
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[2] / "data/programs"

PLAIN_PRODUCT = """
extern "C" __global__ void product(const float* a, const float* b, float* c) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 2048; ++k) {
        sum += a[k * 2048 + row] * b[blockIdx.y * 2048 + k];
    }
    c[blockIdx.y * 2048 + row] = sum;
}
"""


class CaptureOnGpu(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.source = PROGRAMS / "awkward.cu"
        cls.program = cls.folder / "awkward"
        subprocess.run(["nvcc", "-arch=native", cls.source, "-lcublas", "-lcuda", "-o", cls.program], check=True)

    def tutti(self, *words, status=0):
        command = [os.environ["TUTTI_PROGRAM"], words[0], "--json", *map(str, words[1:])]
        run = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return json.loads(run.stdout) if run.stdout else run.stderr

    def go_all_the_way(self, kernel, program, *options):
        self.assertTrue(self.tutti("capture", "--kernel", kernel, *options, "-o", kernel, "--", *program)["verified"])
        self.tutti("tune", kernel, "--budget", 6)
        return self.tutti("confirm", kernel, "--rounds", 1, "--", *program)

    def test_a_recording_has_everything_even_after_a_crash(self):
        self.tutti("record", "-o", "crash.json", "--", self.program, "crash", status=139)
        events = json.loads((self.folder / "crash.json").read_text())["traceEvents"]
        counts = collections.Counter(event["name"].split("(")[0] for event in events if event["ph"] in "Xi")
        for name, count in {"inStruct": 21, "inGraph": 2, "cudaGraphLaunch": 2, "graph": 1, "Memset": 1}.items():
            self.assertEqual(counts[name], count, name)

    def test_awkward_kernels_are_replaced(self):
        cases = {"inStruct": 18, "inTable": 1, "withSymbol": 2, "inAnyOrder": 1, "inManaged": 1, "throughMap": 1}
        for kernel, replaced in cases.items():
            with self.subTest(kernel):
                confirmed = self.go_all_the_way(kernel, [self.program], "--source", self.source)
                self.assertEqual(confirmed["replaced"], replaced, confirmed)
                self.assertNotIn("exited", str(confirmed["notes"]))

    def test_a_kernel_in_a_graph_is_refused(self):
        self.assertIn(
            "CUDA graph", self.tutti("capture", "--kernel", "inGraph", "-o", "graph", "--", self.program, status=1)
        )

    def test_a_library_kernel_is_the_reference_of_its_replacement(self):
        kernels = self.tutti("record", "-o", "blas.json", "--", self.program)["kernels"]
        name = next(kernel["name"] for kernel in kernels if "gemm" in kernel["name"])
        file = self.folder / self.tutti("capture", "--kernel", name, "-o", "blas", "--", self.program)["project"]
        project = json.loads(file.read_text())
        kernel = project["kernels"][0]
        buffers = [argument for argument in kernel["arguments"] if "file" in argument or "expected_file" in argument]
        for buffer in buffers:
            buffer["type"] = "float32"
        (file.parent / "product.cu").write_text(PLAIN_PRODUCT)
        replacement = {
            "source": "product.cu",
            "function": "product",
            "block": [128],
            "grid": [16, 2048],
            "shared_memory": 0,
        }
        kernel["implementations"][0] |= replacement | {"arguments": [buffer["name"] for buffer in buffers]}
        file.write_text(json.dumps(project))
        self.tutti("tune", "blas")
        confirmed = self.tutti("confirm", "blas", "--rounds", 1, "--", self.program)
        self.assertEqual(confirmed["replaced"], 1)
        self.assertGreater(confirmed["after_ms"], 3 * confirmed["before_ms"])

    @unittest.skipUnless(find_spec("torch") and find_spec("triton"), "Triton is not installed.")
    def test_a_triton_kernel_in_pytorch(self):
        confirmed = self.go_all_the_way("gate", [sys.executable, PROGRAMS / "in_torch.py"])
        self.assertEqual((confirmed["replaced"], confirmed["notes"]), (50, []))
        self.assertEqual((self.folder / "gate/data/x.bin").stat().st_size, 4 * 3_000_001)


if __name__ == "__main__":
    unittest.main()
