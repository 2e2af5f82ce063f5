"""@tutti.autotune and tutti.tune on a real GPU, against PyTorch. triton_test runs it where there is one."""

import os
import re
import subprocess
import tempfile
import unittest
import warnings
from unittest import mock

import torch
import triton
import triton.language as tl
import tutti
from triton.tools.tensor_descriptor import TensorDescriptor
from tutti._program import find_program

SCALE = tl.constexpr(3.0)


def blocks(*sizes, **options):
    return [triton.Config({"BLOCK": size}, **options) for size in sizes]


def over(count):
    return lambda meta: (triton.cdiv(count, meta["BLOCK"]),)


@triton.jit
def scaled(x):
    return x * SCALE


@triton.jit
def accumulate(x, total, n, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(total + places, scaled(tl.load(x + places, places < n)), places < n)


@triton.jit
def faulty(x, y, n, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    if BLOCK == 2048:
        places = places.to(tl.int64) - (1 << 40)
    tl.store(y + places, tl.load(x + places, places < n) + (2 if BLOCK == 1024 else 1), places < n)


@triton.jit
def product(a, b, c, K, BLOCK: tl.constexpr, STEP: tl.constexpr):
    row, column = tl.program_id(0) * BLOCK, tl.program_id(1) * BLOCK
    sums = tl.zeros((BLOCK, BLOCK), tl.float32)
    for depth in range(0, K, STEP):
        sums = tl.dot(a.load([row, depth]), b.load([column, depth]).T, sums)
    c.store([row, column], sums.to(tl.float16))


class DecoratorTest(unittest.TestCase):
    def setUp(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        self.enterContext(mock.patch.dict(os.environ, TUTTI_CACHE_DIR=folder))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", tutti.TuningWarning)
        torch.manual_seed(0)

    def test_leaves_tensors_alone_and_remembers_the_winner(self):
        x, total = torch.randn(2, 100_003, device="cuda")
        wanted = total + 3 * x
        first = tutti.autotune(blocks(128, 512, 2048), ["n"])(accumulate)
        first[over(len(x))](x, total, len(x))
        torch.testing.assert_close(total, wanted)
        self.assertTrue(first.results.verified)
        self.assertEqual(first.results.count_of("ok"), 3)
        subprocess.run([find_program(), "space", first.results.project], check=True, capture_output=True)
        with mock.patch.dict(os.environ, TUTTI_PROGRAM="false"):
            second = tutti.autotune(blocks(128, 512, 2048), ["n"])(accumulate)
            second[over(len(x))](x, total, len(x))
        self.assertEqual(second.best_config, first.best_config)

    def test_survives_a_crash_and_outvotes_a_wrong_first_configuration(self):
        x = torch.randn(1 << 20, device="cuda")
        y = torch.full_like(x, 7)
        for sizes in [(1024, 64, 128, 2048), (2048, 64, 128, 1024)]:
            kernel = tutti.autotune(blocks(*sizes), ["n"])(faulty)
            with self.assertWarnsRegex(tutti.TuningWarning, "1 of 4 configurations differ from"):
                kernel[over(len(x))](x, y, len(x))
            torch.testing.assert_close(y, x + 1)
            statuses = {record["BLOCK"]: record["status"] for record in kernel.results}
            self.assertEqual(statuses, {64: "ok", 128: "ok", 1024: "wrong_result", 2048: "runtime_error"})

    def test_takes_a_reference_ranges_and_conditions(self):
        x = torch.randn(1 << 20, device="cuda", dtype=torch.bfloat16)
        y = torch.empty_like(x)
        space = {"key": ["n"], "ranges": {"BLOCK": [64, 256, 1024], "num_warps": [1, 4]}}
        conditions = ["BLOCK >= 32 * num_warps", lambda BLOCK, n: n % BLOCK == 0]
        kernel = tutti.autotune(**space, conditions=conditions, reference=lambda x: x + 2)(faulty)
        with self.assertWarnsRegex(tutti.TuningWarning, "3 of 5 configurations differ from"):
            kernel[over(len(x))](x, y, len(x))
        self.assertEqual(kernel.best_config.kwargs, {"BLOCK": 1024})
        kernel = tutti.autotune(blocks(64, 128), ["n"], reference=lambda a, b, c: b.copy_(a + 5))(faulty)
        with self.assertRaisesRegex(tutti.Error, "agrees with the reference"):
            kernel[over(len(x))](x, y, len(x))

    def test_tunes_the_code_that_the_launch_runs(self):
        @tutti.autotune(blocks(256, 1024), ["n"])
        @triton.heuristics({"WHOLE": lambda given: given["n"] % given["BLOCK"] == 0})
        @triton.jit(do_not_specialize=["n"])
        def kernel(x, bias, y, n, step, shape, KIND: tl.constexpr, WHOLE: tl.constexpr, BLOCK: tl.constexpr):
            places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
            inside = None if WHOLE else places < n
            value = tl.load(x + places * step, inside).to(KIND) + shape[1]
            if bias is not None:
                value += tl.load(bias + places, inside)
            tl.store(y + places, value, inside)

        memory = torch.randn(1 << 16, device="cuda")
        x, y, n = memory[3::2], memory[40_000:], 256 * 5
        wanted = x[:n].half().float() + 7
        compiled = kernel[over(n)](x, None, y, n, 2, (1, 7), KIND=tl.float16)
        torch.testing.assert_close(y[:n], wanted, atol=1e-2, rtol=0)
        config = f"BLOCK={kernel.best_config.kwargs['BLOCK']}"
        command = [find_program(), "inspect", kernel.results.project, "-c", config, "--assembly"]

        def instructions(text):
            return re.findall(r"(?m)^\s+[@a-z][^/\n]*;", text)

        self.assertEqual(instructions(subprocess.check_output(command, text=True)), instructions(compiled.asm["ptx"]))

    def test_descriptors_hooks_and_clusters(self):
        def set_boxes(given):
            given["a"].block_shape = given["b"].block_shape = [given["BLOCK"], given["STEP"]]
            given["c"].block_shape = [given["BLOCK"], given["BLOCK"]]

        clusters = [1, 2] if torch.cuda.get_device_capability()[0] == 9 else [1]
        configs = [
            triton.Config({"BLOCK": block, "STEP": step}, num_ctas=ctas, pre_hook=set_boxes)
            for block, step in [(128, 32), (128, 64), (64, 128)]
            for ctas in clusters[: block // 64]
        ]
        kernel = tutti.autotune(configs, ["K"], reference=lambda a, b: a.float() @ b.float().T)(product)
        a, b, c = torch.randn(3, 1024, 1024, device="cuda", dtype=torch.float16)
        descriptors = [TensorDescriptor.from_tensor(tensor, [1, 1]) for tensor in (a, b, c)]
        kernel[lambda meta: [1024 // meta["BLOCK"]] * 2](*descriptors, 1024)
        self.assertEqual(kernel.results.count_of("ok"), len(configs))
        torch.testing.assert_close(c, a @ b.T, atol=0.1, rtol=0.01)

    def test_descriptors_that_the_kernel_makes_and_fp8(self):
        @tutti.autotune(blocks(32, 64), ["n"], reference=lambda x: x.float() * 2)
        @triton.jit
        def kernel(x, y, n, BLOCK: tl.constexpr):
            source = tl.make_tensor_descriptor(x, [n, 64], [64, 1], [BLOCK, 64])
            target = tl.make_tensor_descriptor(y, [n, 64], [64, 1], [BLOCK, 64])
            row = tl.program_id(0) * BLOCK
            target.store([row, 0], (source.load([row, 0]).to(tl.float32) * 2).to(tl.float8e5))

        triton.set_allocator(lambda size, alignment, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
        x, y = torch.randn(2, 4096, 64, device="cuda").to(torch.float8_e5m2)
        kernel[over(4096)](x, y, 4096)
        self.assertEqual(kernel.results.count_of("ok"), 2)
        torch.testing.assert_close(y.float(), x.float() * 2)

    def test_leaves_to_triton_what_no_project_can_hold(self):
        @tutti.autotune(blocks(64, 128), [])
        @triton.jit
        def kernel(pair, BLOCK: tl.constexpr):
            places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
            tl.atomic_add(pair[1] + places, tl.load(pair[0] + places))

        x, y = torch.randn(1024, device="cuda"), torch.zeros(1024, device="cuda")
        with self.assertWarnsRegex(tutti.TuningWarning, "Triton's own tuner"):
            kernel[over(1024)]((x, y))
        torch.testing.assert_close(y, x)

    def test_tunes_in_inference_mode_and_runs_in_a_cuda_graph(self):
        kernel = tutti.autotune(blocks(128, 256, pre_hook=lambda given: given["total"].zero_()), ["n"])(accumulate)
        with torch.inference_mode():
            x, total = torch.randn(2, 4096, device="cuda")
            kernel[over(4096)](x, total, 4096)
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph):
                kernel[over(4096)](x, total, 4096)
            graph.replay()
            torch.testing.assert_close(total, 3 * x)
        self.assertTrue(kernel.results.verified)

    def test_tune_takes_cuda_with_torch_and_cupy(self):
        import cupy

        source = """__global__ void twice(int n, const float* x, float* y) {
            const int i = blockIdx.x * blockDim.x + threadIdx.x;
            if (i < n) y[i] = BLOCK == 64 ? x[i] : 2 * x[i];
        }"""
        for x in [torch.randn(1 << 20, device="cuda"), cupy.random.rand(1 << 20).astype("float32")]:
            arguments = {"n": len(x), "x": x, "y": x * 0}
            launch = {"block": "BLOCK", "threads": "n", "progress": False}
            results = tutti.tune(
                source, "twice", arguments, {"BLOCK": [64, 256]}, **launch, reference=lambda n, x, y: 2 * x
            )
            self.assertEqual(results.best, {"BLOCK": 256})
            self.assertEqual([record["status"] for record in results], ["ok", "wrong_result"])
            self.assertFalse(arguments["y"].any())


if __name__ == "__main__":
    unittest.main()
