"""tutti.tune on the CPU, and the spaces that the package writes. package_test runs it."""

import contextlib
import io
import json
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy
import pandas
import tutti
from tutti import _space
from tutti._program import find_program

SCALE = """
void scale(int n, double by, const double* x, double* y) {
    for (int i = 0; i < n - (STEP == 4); ++i) y[i] = by * x[i];
}"""
TRANSPOSE = """
kernel void turn(int rows, int columns, global const int* x, global int* y) {
    const int i = get_global_id(0);
    if (i < rows * columns) y[i % columns * rows + i / columns] = x[i];
}"""

# Each direction is right for separate arrays. Where they overlap, one overwrites what it has yet to read.
MOVE = """
void move(int n, const int* x, int* y) {
    for (int i = 0; i < n; ++i) y[UP ? i : n - 1 - i] = 1 + x[UP ? i : n - 1 - i];
}"""
REVERSE = """
void reverse(int n, const int* x, int* y) {
    for (int i = 0; i < (PAIRS ? n / 2 : n); ++i) {
        const int left = x[i];
        if (PAIRS) y[i] = x[n - 1 - i];
        y[n - 1 - i] = left;
    }
}"""


class TuneTest(unittest.TestCase):
    def setUp(self):
        self.x = numpy.random.default_rng(0).random(5000)
        self.arguments = {"n": len(self.x), "by": 0.1, "x": self.x, "y": numpy.zeros_like(self.x)}

    def tune_scale(self, **options):
        return tutti.tune(SCALE, "scale", self.arguments, {"STEP": [1, 4]}, progress=False, **options)

    def test_c_against_a_reference_gives_records_for_pandas(self):
        results = self.tune_scale(reference=lambda n, by, x, y: by * x)
        table = pandas.DataFrame(results)
        self.assertEqual(list(table.STEP), [1, 4])
        self.assertEqual(list(table.status), ["ok", "wrong_result"])
        self.assertEqual(list(table.time_ms > 0), [True, False])
        self.assertEqual((results.best, results.verified), ({"STEP": 1}, True))
        self.assertFalse(self.arguments["y"].any())
        again = subprocess.check_output([find_program(), "tune", results.project, "--json"], stderr=subprocess.DEVNULL)
        self.assertEqual(json.loads(again)["reused"], 2)

    def test_without_a_reference_the_default_is_one(self):
        self.assertEqual([record["status"] for record in self.tune_scale()], ["ok", "wrong_result"])

    def test_opencl_with_conditions_a_list_and_a_progress_bar(self):
        x = numpy.arange(600, dtype="int32").reshape(30, 20).T  # It is passed by rows, whatever its layout.

        def turned(rows, columns, x, y):
            y[:] = x.T

        arguments = [numpy.int32(20), 30, x, numpy.zeros((30, 20), "int32")]
        conditions = ["WIDTH * 2 <= 64", lambda WIDTH: WIDTH != 2]
        with contextlib.redirect_stderr(io.StringIO()) as shown:
            launch = {"block": "WIDTH", "threads": x.size, "conditions": conditions}
            results = tutti.tune(
                TRANSPOSE, "turn", arguments, {"WIDTH": 2 ** numpy.arange(8)[1::2]}, reference=turned, **launch
            )
        self.assertEqual(sorted((one["WIDTH"], one["status"]) for one in results), [(8, "ok"), (32, "ok")])
        self.assertIn("turn [####################] 2 of 2", shown.getvalue())

    def test_arrays_that_overlap_do_so_for_the_kernel(self):
        memory = numpy.arange(4096, dtype="int32") ** 2
        in_opencl = MOVE.replace("void", "kernel void").replace("const int*", "global const int*")
        in_opencl = in_opencl.replace(" int* y", " global int* y")
        cases = [(0, 1024, [0]), (1024, 0, [1]), (0, 0, [0, 1]), (0, 2048, [0, 1])]
        for source, launch in [(MOVE, {}), (in_opencl, {"block": 1, "grid": 1})]:
            for x, y, right in cases + ([] if launch else [(0, 3, [0])]):
                with self.subTest(x=x, y=y, launch=launch):
                    arguments = [2048, memory[x : x + 2048], memory[y : y + 2048]]
                    options = {"reference": lambda n, x, y: 1 + x, "progress": False, **launch}
                    results = tutti.tune(source, "move", arguments, {"UP": [0, 1]}, **options)
                    self.assertEqual(sorted(one["UP"] for one in results if one["status"] == "ok"), right)
                    self.assertEqual(results.count_of("wrong_result"), 2 - len(right))
        with self.assertRaisesRegex(tutti.Error, "arguments 2 and 3 overlap"):
            tutti.tune(in_opencl, "move", [2048, memory[:-3], memory[3:]], {"UP": [0, 1]}, **options)
        numpy.testing.assert_array_equal(memory, numpy.arange(4096) ** 2)

    def test_an_output_may_be_a_small_part_of_an_input(self):
        self.arguments |= {"n": 10, "y": self.x[-10:]}
        results = self.tune_scale(reference=lambda n, by, x, y: by * x[:n])
        self.assertEqual(([one["status"] for one in results], results.verified), (["ok", "wrong_result"], True))

    def test_an_array_that_is_passed_twice_is_changed_in_place(self):
        def fill(n, x, y):
            y[:] = x[::-1, ::-1]

        by_rows = numpy.arange(600, dtype="int32").reshape(30, 20)
        for x, y in [(by_rows, by_rows), (by_rows.T, by_rows.T)]:
            for reference in [fill, None]:
                options = {"reference": reference, "progress": False}
                results = tutti.tune(REVERSE, "reverse", [600, x, y], {"PAIRS": [1, 0]}, **options)
                self.assertEqual([(one["PAIRS"], one["status"]) for one in results], [(1, "ok"), (0, "wrong_result")])

    def test_faults_are_named(self):
        with self.assertRaisesRegex(tutti.Error, "kernel.c:1:.*oops"):
            tutti.tune("void f(double* x) { oops; }", "f", [self.x], {"A": [1]}, progress=False)
        with self.assertRaisesRegex(tutti.Error, "No configuration worked"):
            self.tune_scale(reference=lambda n, by, x, y: x)
        with self.assertRaisesRegex(tutti.Error, "complex128"):
            tutti.tune(SCALE, "scale", [self.x * 1j], {"A": [1]})
        with self.assertRaisesRegex(tutti.Error, "'arg0' and 'arg1' share memory as two types"):
            tutti.tune(SCALE, "scale", [self.x, self.x.view("int64")], {"A": [1]})

    def test_a_folder_with_other_files_is_left_alone(self):
        with tempfile.TemporaryDirectory() as folder:
            self.tune_scale(folder=Path(folder, "new"))
            self.arguments["n"] = 4000
            self.assertEqual(len(self.tune_scale(folder=Path(folder, "new"))), 2)
            Path(folder, "kernel.c").write_text("mine")
            with self.assertRaisesRegex(tutti.Error, "did not write"):
                self.tune_scale(folder=folder)
            self.assertEqual(Path(folder, "kernel.c").read_text(), "mine")

    def test_a_written_space_has_exactly_its_rows_and_their_values(self):
        chance = random.Random(0)
        everything = _space.combinations({"A": [1, 2, 3], "B": ['a"b', "ü"], "C": [False, True], "D": [0.5, 2.0]})
        for share in [0.1, 0.5, 0.9, 1]:
            rows = [row for row in everything if chance.random() < share or row is everything[0]]
            values = [chance.choice([5, 6]) * row["A"] for row in rows]
            text = _space.parameters_text(_space.values_by_name(rows)) + _space.listing_condition(rows)
            text += _space.derived_value("E", rows, values) + "@iterator\ndef F(E):\n    return E\n"
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "s.lanai").write_text(text)
                command = [find_program(), "space", "s.lanai", "--csv", "s.csv"]
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                listed = pandas.read_csv(Path(folder, "s.csv")).to_dict("records")
            self.assertCountEqual(listed, [{**row, "F": value} for row, value in zip(rows, values)])


if __name__ == "__main__":
    unittest.main()
