// T1 files, as spaces and as projects.
#include "project/plan/plan.h"
#include "project/plan/space_source.h"
#include "space/enumerator.h"
#include "support/test_project.h"

using namespace tutti;
using namespace tutti::test;

namespace {

const char* const example = R"({
"ConfigurationSpace": {
  "TuningParameters": [{"Name": "block_size_x", "Type": "int", "Values": "[8 * i for i in range(1, 3)]", "Default": 8},
                       {"Name": "OFF", "Type": "float", "Values": [0, 0.01, 1], "Default": 0}],
  "Conditions": [{"Expression": "block_size_x == 8 or OFF == 0", "Parameters": ["block_size_x", "OFF"]}]},
"KernelSpecification": {
  "Language": "OpenCL", "KernelName": "scale", "KernelFile": "k.cl", "CompilerOptions": [""], "Stream": null,
  "GlobalSizeType": "OpenCL", "GlobalSize": {"X": "64", "Y": "1"}, "LocalSize": {"X": "block_size_x"},
  "Arguments": [
    {"Name": "in", "Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly", "Size": 64, "FillType": "Generator", "DataSource": "i + 1"},
    {"Name": "out", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly", "Size": 64, "FillType": "Constant", "FillValue": 1},
    {"Type": "int32", "MemoryType": "Scalar", "FillValue": 3}],
  "ReferenceArguments": [{"Name": "r", "TargetName": "out", "FillType": "Generator", "DataSource": "3 * i + 4",
                          "ValidationMethod": "SideBySideComparison", "ValidationThreshold": 0.1}]}})";

Count countOf(const Project& project) {
    const Implementation& implementation = project.kernels.at(0).implementations.at(0);
    const Space space = SpaceSource::of(project, implementation, implementation.sizes.at(0)).open({}, {});
    return Enumerator(space).count().value();
}

Project write(const TestProject& scratch, const std::string& from = {}, const std::string& to = {}) {
    scratch.write("k.cl", "__kernel void scale(__global const float* in, __global float* out, int by) {\n"
                          "int i = get_global_id(0); out[i] += by * in[i] + (float)OFF; }");
    scratch.write("t1.json", std::string(example).replace(std::string(example).find(from), from.size(), to));
    return Project::load(scratch.folder() / "t1.json");
}

TuningTask plan(const Project& project) {
    return planTasks(project, project.kernel(""), {.backend = "opencl", .memoryBytes = 1 << 20}, {}).at(0);
}

} // namespace

class T1Test : public QObject {
    Q_OBJECT

private slots:
    void countsThePublicSpaces() {
        const auto expected = sharedData("t1/expected.csv");
        if (!expected) {
            QSKIP("The public test data is absent.");
        }
        const QStringList rows = QString::fromStdString(textOf(*expected)).trimmed().split('\n').mid(1);
        QVERIFY(rows.size() >= 15);
        for (const QString& row : rows) {
            const Project project = Project::load(expected->parent_path() / row.section(',', 0, 0).toStdString());
            QVERIFY2(countOf(project) == row.section(',', 2).toInt(), qPrintable(row));
            // Their kernels are not among the data, and nothing else may stand in the way.
            const std::string obstacle = project.kernels[0].obstacle.value().cause();
            QVERIFY2(obstacle.starts_with("there is no file") || obstacle.find("nothing to tune") != obstacle.npos,
                     obstacle.c_str());
        }
    }

    void tunesAgainstItsReferenceArguments() {
        const TestProject scratch("");
        const auto counts = [&](const std::string& method) {
            RunControl control;
            return tuneProject(write(scratch, "SideBySideComparison", method), {}, control)
                .devices.at(0)
                .summary.counts.describe();
        };
        QCOMPARE(counts("SideBySideComparison"), "3 ok, 1 wrong result");
        QCOMPARE(counts("AbsoluteDifference"), "2 ok, 2 wrong results"); // 64 × 0.01 is over 0.1.
        QCOMPARE(counts("sidebysiderelativecomparison"), "3 ok, 1 wrong result");
        QVERIFY(exists(scratch.folder() / "t1.results.sqlite"));
    }

    void launchesAsEachTunerDoes() {
        const TestProject scratch("");
        const auto launch = [&](const std::string& from, const std::string& to) {
            return plan(write(scratch, from, to)).variant({16L, 0L}).describeLaunch();
        };
        QCOMPARE(launch("", ""), "grid 4, block 16");
        QCOMPARE(launch(R"("GlobalSizeType": "OpenCL")", R"("GlobalSizeType": "CUDA")"), "grid 64, block 16");
        QCOMPARE(launch(R"("Stream": null)", R"("ProblemSize": [100, 7], "GridDivX": ["block_size_x", 2])"),
                 "grid 4x7, block 16x1");
        QCOMPARE(plan(write(scratch, R"("Size": 64)", R"j("Size": "2 * max(block_size_x)")j")).arguments[0].spec.length,
                 32U);
    }

    void takesItsBudget() {
        const TestProject scratch("");
        RunControl control;
        const Project project =
            write(scratch, "{", R"({"Budget": [{"Type": "ConfigurationFraction", "BudgetValue": 0.5},
                                                                   {"Type": "TuningDuration", "BudgetValue": 600}],)");
        QVERIFY(project.kernels[0].timeLimit == std::chrono::minutes(10));
        QCOMPARE(tuneProject(project, {}, control).measured(), 2U);
    }

    void errorsPointAtTheFaultAndNothingIsExecuted() {
        const TestProject scratch("");
        const std::vector<std::array<std::string, 3>> cases{
            {"[8 * i for i in range(1, 3)]", "open('x', 'w')", "3:64: unknown function 'open'"},
            {"block_size_x == 8", "__import__('os')", "5:19: unknown function '__import__'"},
            {"OFF == 0", "8 // OFF > 1", "5:19: division by zero"},
            {R"("Name": "OFF", )", "", "4:24: this must be an object with the key \"Name\""},
            {"\"int32\"", "\"quad\"", "12:6: 'quad' is not a type of T1"},
            {"\"Generator\"", "\"Script\"", "10:99: Tutti fills by"},
            {R"("TargetName": "out")", R"("TargetName": "gone")", "13:40: no Vector argument is called 'gone'"}};
        for (const auto& fault : cases) {
            CHECK_CONTAINS(errorOf([&] { Enumerator(plan(write(scratch, fault[0], fault[1])).space).count(); }),
                           "t1.json:" + fault[2]);
        }
    }
};

QTEST_GUILESS_MAIN(T1Test)
#include "t1_test.moc"
