"""The parts of the decorator that need Triton, but neither PyTorch nor a GPU. triton_test runs it."""

import runpy
import tempfile
import unittest
from pathlib import Path

import triton
import triton.language as tl
from tutti._kernel_source import KernelSource, Unsupported
from tutti._pointers import PointerUse

LIMIT = tl.constexpr(3)
places = object()  # A script's variable with the name of a kernel's.


@triton.jit
def moved(pointer, by):
    return pointer + by * LIMIT


def make_kernel(kind):
    kind = tl.constexpr(kind)

    @triton.jit(do_not_specialize=["n"])
    def kernel(source, target, counts, table, tiles, both, unused, n):
        places = tl.load(table + tl.arange(0, 16))
        value, where = tl.load(source + places).to(kind), moved(target, places)
        tl.store(pointer=where, value=value.to(unused.dtype.element_ty))
        tl.atomic_add(counts, n)
        tiles.store([0], both.load([0]))
        block = tl.advance(tl.make_block_ptr(base=both, shape=(n,)), (1,))
        tl.store(block, value)

    return kernel


class LiveKernelTest(unittest.TestCase):
    def test_pointers_are_followed_through_helpers(self):
        kernel = make_kernel(tl.float16)
        use = PointerUse(kernel, kernel.arg_names[:-1])
        self.assertEqual(use.read, {"source", "counts", "table", "both"})
        self.assertEqual(use.written, {"target", "counts", "tiles", "both"})

    def test_a_kernel_in_a_function_becomes_a_file_of_its_own(self):
        kernel = make_kernel(tl.bfloat16)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "kernel.py")
            file.write_text(KernelSource(kernel, True).text([]))
            written = runpy.run_path(str(file))
        self.assertEqual((written["kernel"].src, written["moved"].src), (kernel.src, moved.src))
        self.assertEqual((written["LIMIT"].value, written["kind"].value), (3, tl.bfloat16))
        self.assertEqual(written["kernel"].do_not_specialize, ["n"])

    def test_what_has_no_text_is_refused(self):
        with self.assertRaisesRegex(Unsupported, "cannot be written down"):
            KernelSource(make_kernel(object()), True)


if __name__ == "__main__":
    unittest.main()
