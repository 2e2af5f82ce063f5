// Kernels of several steps, scratch, and inputs whose layout follows the parameters.
#include "core/text.h"
#include "support/ssh_host.h"
#include "support/steps_project.h"
#include "support/support.h"

#include <QTest>
#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

struct StepsProject : TestProject {
    StepsProject() : TestProject("") { makeStepsProject(*this); }

    std::string outcome() const {
        const DeviceOutcome done = tune().devices.at(0);
        return done.summary.counts.describe() + (done.summary.experiment.verified() ? "" : ", unverified") +
               done.firstFailure;
    }

    std::string refusal(const std::function<void(Json&)>& change) {
        makeStepsProject(*this);
        edit(change);
        return errorOf([this] { tune(); });
    }

    /// Row r holds r to r + 11. The graph has `out`, and any further buffers.
    void addGraph(const std::string& moreBuffers = {}) const {
        Json project = Json::parse(textOf(folder() / "work.tutti"));
        project["graph"] =
            Json::parse(R"({"tasks": [{"kernel": "row_sums"}], "buffers": [)" + moreBuffers +
                        R"({"name": "out", "type": "float32", "length": 8, "expected": "12 * i + 66"}]})");
        write("work.tutti", dumpJson(project));
    }
};

const char* const paddedInput = R"({"name": "in", "type": "float32", "length": 136, "fill": "i // 17 + i % 17"}, )";

const char* const headerUser = R"(#include "tuned.h"
#include <stdio.h>
int main(void) {
    const row_sums_config* best = row_sums_lookup(0, 0);
    printf("%d %s(%s) %lu %s %lld %lld", best->step_count, best->steps[0].function, best->steps[0].arguments,
           best->steps[0].grid[0], best->steps[1].function, best->lengths.parts, best->lengths.in);
})";

} // namespace

class StepsTest : public QObject {
    Q_OBJECT

private slots:
    void everyConfigurationMatchesTheReference_data() {
        QTest::addColumn<QString>("device");
        QTest::newRow("C") << "openmp:0";
        QTest::newRow("OpenCL") << "opencl:0";
    }

    void everyConfigurationMatchesTheReference() {
        QFETCH(QString, device);
        StepsProject project;
        project.request.sweep.devices = {device.toStdString()};
        QCOMPARE(project.outcome(), "6 ok");
        QCOMPARE(project.tune().measured(), 0U);
        for (const FullResult& result : project.results()) {
            const auto parts = std::get<std::int64_t>(result.configuration[0]);
            QCOMPARE(result.variant.steps.size(), parts == 1 ? 1U : 2U);
            QCOMPARE(
                toText(result.variant.lengths),
                fmt::format("in={} parts={}", 8 * (12 + std::get<std::int64_t>(result.configuration[1])), 8 * parts));
        }
    }

    void faultsInScratchAreFound_data() { everyConfigurationMatchesTheReference_data(); }

    // The right variant runs first, and leaves the right sums in scratch.
    void faultsInScratchAreFound() {
        QFETCH(QString, device);
        StepsProject project;
        project.request.sweep.devices = {device.toStdString()};
        project.write("work.lanai", "PARTS = [2]\nPAD = [5]\nFAULT = [0, 1, 2]\npitch = 12 + PAD\n");
        project.tune();
        const std::vector<FullResult> results = project.results();
        QCOMPARE(results.at(0).status, Status::Ok);
        QCOMPARE(results.at(1).status, Status::WrongResult);
        CHECK_CONTAINS(results.at(1).log, "out[2]");
        CHECK_CONTAINS(results.at(2).log, "It wrote to parts[16], outside the buffer's 16 elements");
    }

    void allStepsAreTimedAndFilledScratchIsRestored() {
        TestProject project("WAITS = [1, 3]");
        project.write("work.c", "#include <unistd.h>\nvoid wait(int* count) { usleep(10000); ++*count; }\n"
                                "void work(int n, const float* in, float* out, const int* count) {\n"
                                "    while (n--) out[n] = in[n] * (*count - WAITS - 5); }");
        project.edit([](Json& kernel) {
            kernel["arguments"].push_back(
                {{"name", "count"}, {"type", "int32"}, {"length", 1}, {"access", "scratch"}, {"fill", 7}});
            const Json wait{{"function", "wait"}, {"arguments", {"count"}}, {"if", "WAITS > 1"}};
            kernel["implementations"][0]["steps"] = {wait, wait, wait, Json::object()};
            kernel["implementations"][0]["steps"][0].erase("if");
            kernel["implementations"][0]["reference"]["function"] = "work";
        });
        QCOMPARE(project.tune().devices.at(0).summary.counts.describe(), "2 ok");
        QVERIFY(project.results().at(1).timing.median >= std::chrono::milliseconds(30));
    }

    void aReferenceMayAlsoDeclareTheScratchOrBeTheDefault() {
        StepsProject project;
        project.write("reference.c",
                      replaced(textOf(project.folder() / "reference.c"), "float* out", "float* parts, float* out"));
        QCOMPARE(project.outcome(), "6 ok");
        project.edit([](Json& kernel) { kernel["implementations"][0]["reference"] = "default"; });
        QCOMPARE(project.outcome(), "6 ok");
    }

    void aKernelThatIgnoresItsLayoutIsWrongAndAnEditedLayoutIsMeasuredAgain() {
        StepsProject project;
        QCOMPARE(project.outcome(), "6 ok");
        project.edit([](Json& kernel) { kernel["arguments"][1]["fill"] = "i // 17 + i % 17"; });
        CHECK_CONTAINS(project.outcome(), "3 ok, 3 wrong result");
    }

    void layoutsOfOneLengthHaveTheirOwnContents() {
        StepsProject project;
        const auto writeSpace = [&](const std::string& columns) {
            project.write("work.lanai", "PARTS = [2]\nPAD = [0, 5]\nFAULT = [0]\npitch = 12 + PAD\n"
                                        "def element(i):\n    return i // pitch + i % " +
                                            columns + "\n");
        };
        writeSpace("pitch");
        project.edit([](Json& kernel) { kernel["arguments"][1].update({{"length", 136}, {"fill", "element(i)"}}); });
        QCOMPARE(project.outcome(), "2 ok");
        writeSpace("pitch # A comment changes nothing.");
        QCOMPARE(project.tune().measured(), 0U);
        writeSpace("17"); // The default's layout stays the same, and the other does not.
        CHECK_CONTAINS(project.outcome(), "1 ok, 1 wrong result");
    }

    void aSingleStepWithItsOwnArgumentsIsExported() {
        TestProject project("X = [1]");
        project.write("work.c", "void work(int n, const float* in, float* out) { while (n--) out[n] = 2 * in[n]; }\n"
                                "void turned(float* out, const float* in, int n) { work(n, in, out); }");
        project.edit([](Json& kernel) {
            kernel["implementations"][0]["steps"] = {{{"function", "turned"}, {"arguments", {"out", "in", "n"}}}};
            kernel["implementations"][0]["reference"] = {{"source", "work.c"}, {"function", "work"}};
        });
        project.tune();
        const Json winner = runTutti({"export", project.folder(), "--json"}).json()["winners"][0];
        QCOMPARE(dumpJson(winner["steps"][0]["arguments"]), R"(["out","in","n"])");
    }

    void badStepsAreRefused() {
        StepsProject project;
        const auto firstStep = [](const char* key, const Json& value) {
            return [=](Json& kernel) { kernel["implementations"][0]["steps"][0][key] = value; };
        };
        const auto argument = [](int place, const char* key, const Json& value) {
            return [=](Json& kernel) { kernel["arguments"][place][key] = value; };
        };
        const std::string unknown = project.refusal(firstStep("arguments", {"pitch", "in", "part"}));
        CHECK_CONTAINS(unknown, "work.tutti:");
        CHECK_CONTAINS(unknown, "kernel 'row_sums' has no argument 'part'; did you mean 'parts'?");
        CHECK_CONTAINS(project.refusal(firstStep("if", "PART > 1")), "PART");
        CHECK_CONTAINS(project.refusal(firstStep("block", {4})), "a C or C++ function is called once");
        CHECK_CONTAINS(project.refusal(argument(2, "length", "10 ** 14")),
                       "the scratch buffer 'parts' needs 400000.0 GB, and openmp:0 has");
        CHECK_CONTAINS(project.refusal(argument(2, "length", "PARTS * 10 ** 14")), "the scratch buffer 'parts' needs");
        CHECK_CONTAINS(project.refusal(argument(2, "random", {0, 1})), "scratch is poisoned");
        CHECK_CONTAINS(project.refusal(argument(3, "length", "8 * PARTS")), "'out' is an output");
        CHECK_CONTAINS(project.refusal([](Json& kernel) { kernel["implementations"][1].erase("block"); }),
                       "a launch needs");
    }

    void oneConfigurationThatCannotRunDoesNotEndTheSweep() {
        StepsProject project;
        project.edit([](Json& kernel) {
            kernel["arguments"][2]["length"] = "10 ** 14 if PARTS == 3 else 8 * PARTS";
            kernel["implementations"][0]["steps"][1]["if"] = "PARTS == 1 and PAD > 0";
        });
        CHECK_CONTAINS(project.outcome(), "3 ok, 3 runtime error");
        std::string logs;
        std::ranges::for_each(project.results(), [&](const FullResult& result) { logs += result.log; });
        CHECK_CONTAINS(logs, "the scratch buffer 'parts' needs");
        CHECK_CONTAINS(logs, "of every step is false");
    }

    void theyAreStaged() {
        const StepsProject project;
        const Path staged = project.folder().parent_path() / "staged";
        QCOMPARE(runTutti({"stage", project.folder(), "--device", "openmp:0", "-o", staged}).status, 0);
        const ScopedVariable noCompiler("CC", "/nonexistent");
        const ScopedVariable norForCpp("CXX", "/nonexistent");
        const Output tuned = runTutti({"tune", staged, "--strategy", "exhaustive", "--json"});
        QVERIFY2(tuned.status == 0, tuned.errors.c_str());
        QCOMPARE(tuned.json()["counts"]["ok"].get<int>(), 6);
        QVERIFY(tuned.json()["best"]["verified"].get<bool>());
    }

    void theyRunOnAHost() {
        const SshHost host;
        QCOMPARE(runTutti({"hosts", "--add", "box"}).status, 0);
        StepsProject project;
        project.request.sweep.devices = {"opencl:0@box"};
        QCOMPARE(project.outcome(), "6 ok");
        project.addGraph();
        const Output run = runTutti({"run", project.folder(), "--device", "openmp:0@box"});
        CHECK_CONTAINS(run.out + run.errors, "verified: matches the expected values");
    }

    void theyRunInGraphs_data() { everyConfigurationMatchesTheReference_data(); }

    void theyRunInGraphs() {
        QFETCH(QString, device);
        StepsProject project;
        project.request.sweep.devices = {device.toStdString()};
        const auto run = [&] {
            const Output output = runTutti({"run", project.folder(), "--device", device.toStdString()});
            return output.out + output.errors;
        };
        project.request.limits = {"PAD=0", "PARTS=3"}; // The winner has another layout than the default.
        project.tune();
        project.addGraph();
        CHECK_CONTAINS(run(), "PARTS=3 PAD=0");
        CHECK_CONTAINS(run(), "verified: matches the expected values");

        project.addGraph(paddedInput);
        CHECK_CONTAINS(
            run(), "is not used, since it needs 96 elements in in for PAD=0, and the graph's buffer stands for 136");
        CHECK_CONTAINS(run(), "verified: matches the expected values");

        for (const auto& [fault, complaint] : {std::pair(1, "out[2]"), {2, "wrote to parts[16]"}}) {
            project.write("work.lanai", fmt::format("PARTS = [2]\nPAD = [5]\nFAULT = [{}]\npitch = 12 + PAD\n", fault));
            project.edit([fault = fault](Json& kernel) {
                std::ranges::for_each(kernel["implementations"], [&](Json& one) { one["default"]["FAULT"] = fault; });
            });
            project.addGraph();
            CHECK_CONTAINS(run(), complaint);
        }
    }

    void exportGivesTheStepsAndTheLengths() {
        StepsProject project;
        project.request.sweep.devices = {"opencl:0"};
        project.request.limits = {"PAD=5", "PARTS=3"};
        project.tune();
        const Json winner = runTutti({"export", project.folder(), "--json"}).json()["winners"][0];
        QCOMPARE(dumpJson(winner["steps"][1]),
                 R"({"function":"second","arguments":["out","parts"],"grid":[8],"block":[1],"shared_bytes":0})");
        QCOMPARE(dumpJson(winner["lengths"]), R"({"in":136,"parts":24})");
        QCOMPARE(runTutti({"export", project.folder(), "-o", project.folder() / "tuned.h"}).status, 0);
        project.write("user.c", headerUser);
        for (const char* language : {"c", "c++"}) {
            const Path program = project.folder() / "user";
            QCOMPARE(runToEnd({{"cc", "-Wall", "-Wextra", "-x", language, project.folder() / "user.c", "-o", program}})
                         .output,
                     "");
            QCOMPARE(runToEnd({{program}}).output, "2 first(pitch,in,parts) 24 second 24 136");
        }
    }
};

QTEST_GUILESS_MAIN(StepsTest)
#include "steps_test.moc"
