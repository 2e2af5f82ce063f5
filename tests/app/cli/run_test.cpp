// tutti run, compare and import.
#include "core/text.h"
#include "support/graph_project.h"

#include <csignal>

using namespace tutti;
using namespace tutti::test;

namespace {

constexpr const char* twoAdds =
    R"({"name": "first", "kernel": "add", "devices": "opencl", "arguments": {"from": "a", "to": "b"}},
    {"name": "second", "kernel": "add", "devices": "openmp", "arguments": {"from": "b", "to": "c", "step": 10}})";

std::string buffersExpecting(const std::string& formula) {
    return R"({"name": "a", "type": "int32", "length": 8, "fill": "i"}, {"name": "b", "type": "int32", "length": 8},
              {"name": "c", "type": "int32", "length": 8, "expected": ")" +
           formula + "\"}";
}

std::string troubleOf(int how) {
    return fmt::format(R"({{"name": "risky", "kernel": "trouble", "arguments": {{"how": {}, "to": "a"}}}})", how);
}

} // namespace

class RunTest : public QObject {
    Q_OBJECT

private slots:
    void aRunGivesItsFiguresAndItsTrace() {
        const GraphProject project(twoAdds, {}, buffersExpecting("i + 11"));
        const Path trace = project.folder() / "run.json";
        const Output output = runTutti({"run", project.folder(), "--trace", trace, "--explain", "--json"});
        const Json answer = output.json();
        QVERIFY(output.status == 0 && answer["tasks"] == 2 && answer["verified"] == true &&
                answer["bytes_moved"] == 64);
        QVERIFY(answer["tasks_per_device"]["opencl:0"] == 1 && answer["tasks_per_device"]["openmp:0"] == 1);
        QVERIFY(answer["makespan_ms"] == answer["placements"][1]["end_ms"] &&
                answer["critical_path_ms"] <= answer["makespan_ms"]);
        CHECK_CONTAINS(answer["placements"][0]["reason"], "heft");
        QVERIFY(runTutti({"trace", trace, "--json"}).json()["slices"] ==
                5); // The submission, two kernels and two copies.
    }

    void dataCanStartOnADeviceAndBeFetched() {
        const std::string add = R"({"kernel": "add", "devices": "opencl", "arguments": {"from": "a", "to": "c"}})";
        const auto bytesMoved = [](const std::string& tasks, const std::string& place) {
            const GraphProject project(tasks, {},
                                       replaced(buffersExpecting("i + 1"), R"("fill": "i")",
                                                fmt::format(R"("fill": "i", "starts_on": "{}")", place)));
            const Output output = runTutti({"run", project.file(), "--json"});
            return output.status == 0 && output.json()["verified"] == true ? output.json()["bytes_moved"].dump()
                                                                           : output.errors;
        };
        QCOMPARE(bytesMoved(add, "host"), "32");
        QCOMPARE(bytesMoved(add, "OpenCL"), "0");
        QCOMPARE(bytesMoved(add, "accelerator"), "32"); // There is none here.
        QCOMPARE(bytesMoved(add + R"(, {"fetch": "c + 2", "length": 3})", "opencl:0"), "12");
        CHECK_CONTAINS(bytesMoved(add, "opencel"), "test.tutti:2:");
    }

    void anOptionalVariantRunsWhereItIsFoundAndCanBeTheBaseline() {
        const GraphProject project(
            R"j({"for": {"p": "range(parts)"}, "kernel": "add", "devices": "openmp", "size": {"n": "int(8 / parts)"}, "arguments": {"from": "a + 2 * p", "to": "c + 2 * p"}})j",
            R"(, "size": {"parts": 4}, "baseline": {"variants": ["Library"], "size": {"parts": 1}})",
            buffersExpecting("i + 1"));
        const std::string plain = textOf(project.file());
        const auto runWith = [&](const std::string& source, const std::string& library) {
            const Json own{{"name", "Library"},
                           {"optional", true},
                           {"source", "library.c"},
                           {"libraries", Json::array({library})}};
            saveFile(project.folder() / "library.c", source + textOf(project.folder() / "k.c"));
            saveFile(project.file(), replaced(plain, R"([{"source": "k.c"}, )",
                                              fmt::format(R"([{}, {{"source": "k.c"}}, )", dumpJson(own))));
            return runTutti({"run", project.file(), "--explain", "--json"});
        };
        const Json found = runWith("", "m").json();
        QVERIFY(found["tasks"] == 4 && found["placements"][0]["variant"] == "Library");
        QVERIFY(found["baseline"]["name"] == "Library" && found["baseline"]["device"] == "openmp:0");
        QVERIFY(qFuzzyCompare(found["baseline"]["share"].get<double>(),
                              found["baseline"]["time_ms"].get<double>() / found["makespan_ms"].get<double>()));
        CHECK_CONTAINS(runTutti({"run", project.file()}).out, "% of the speed of Library, which takes");
        for (const Output& missing : {runWith("", "nowhere"), runWith("#include <nowhere.h>\n", "m")}) {
            QVERIFY2(missing.status == 0, missing.errors.c_str());
            QVERIFY(missing.json()["placements"][0]["variant"] == "k.c" && !missing.json().contains("baseline"));
        }
        CHECK_CONTAINS(runWith("a mistake\n", "m").errors, "does not compile");
        saveFile(project.file(), plain);
        CHECK_CONTAINS(runTutti({"run", project.file()}).errors, R"(no implementation with the "name" 'Library')");
    }

    void aCrashAmongTasksThatRanAheadIsTracedToItsTask() {
        const GraphProject project(
            R"j({"for": {"s": "range(60)"}, "kernel": "add", "devices": "opencl", "arguments": {"from": "a", "to": "b", "step": "s"}})j");
        saveFile(project.folder() / "k.cl", "__kernel void add(int n, int s, __global const int* from, __global int* "
                                            "to) { to[(long)(s == 41) << 44] = s; }");
        const Output output = runTutti({"run", project.file()});
        QCOMPARE(output.status, 1);
        CHECK_CONTAINS(output.errors, "in task 'add s=41' on opencl:0\n");
    }

    void verificationIsTrueFalseOrNull() {
        const GraphProject project(twoAdds);
        QVERIFY(runTutti({"run", project.file(), "--json"}).json()["verified"].is_null());
        project.setGraph(twoAdds, {}, buffersExpecting("i + 11 if i != 5 else 0"));
        const Output wrong = runTutti({"run", project.file(), "--json"});
        QVERIFY(wrong.status == 1 && wrong.json()["verified"] == false);
        CHECK_CONTAINS(wrong.errors, "c[5] is 16, but the reference gives 0");

        project.setGraph(R"({"kernel": "add", "arguments": {"from": "a", "to": "b"}})", R"(, "reference": "serial")");
        QVERIFY(runTutti({"run", project.file(), "--policy", "opencl", "--json"}).json()["verified"] == true);
        saveFile(project.folder() / "k.cl", "__kernel void add(int n, int s, __global const int* from, __global int* "
                                            "to) { to[get_global_id(0)] = 1; }");
        QVERIFY(runTutti({"run", project.file(), "--policy", "opencl", "--json"}).json()["verified"] == false);
    }

    void theExamplesAreRightUnderEveryPolicy() {
        const GraphProject scratch("");
        for (const std::vector<std::string>& own :
             std::initializer_list<std::vector<std::string>>{{"cholesky", "--set", "tiles=4", "--set", "tile=37"},
                                                             {"audio", "--set", "n=500", "--set", "taps=40"},
                                                             {"saxpy"},
                                                             {"imported"}}) {
            std::vector<std::string> arguments{"compare", sourcePath("projects/" + own[0]), "--repeats", "2", "--json"};
            arguments.insert(arguments.end(), own.begin() + 1, own.end());
            const Output output = runTutti(arguments);
            QVERIFY2(output.status == 0, output.errors.c_str());
            const Json answer = output.json();
            QCOMPARE(answer["policies"].size(), 8U);
            for (const Json& policy : answer["policies"]) {
                QVERIFY(policy["verified"] == true && policy["makespans_ms"].size() == 2);
                QVERIFY(policy["makespan_ms"] >= answer["critical_path_ms"]);
            }
        }
    }

    void whatCannotRunIsNamedFirst() {
        const GraphProject project(
            troubleOf(1) + R"(, {"name": "far", "kernel": "trouble", "devices": "opencl", "arguments": {"to": "a"}})");
        const auto refusal = [&](std::vector<std::string> more) {
            more.insert(more.begin(), {"run", project.file()});
            const Output output = runTutti(more);
            return output.status == 2 ? output.errors : "not refused: " + std::to_string(output.status);
        };
        CHECK_CONTAINS(refusal({}), "can run task 'far': kernel 'trouble' has no implementation for 'opencl'");
        project.setGraph(troubleOf(1));
        CHECK_CONTAINS(refusal({"--policy", "hef"}), "there is no device policy 'hef'; did you mean 'heft'?");
        CHECK_CONTAINS(refusal({"--policy", "opencl"}), "no device can run task 'risky'");
        CHECK_CONTAINS(refusal({"--set", "n=1"}), "'n'");
        CHECK_CONTAINS(refusal({"--trace", "out.txt"}), "out.txt");
        saveFile(project.folder() / "k.c", "void other(void) {}");
        CHECK_CONTAINS(refusal({}), "kernel 'trouble' does not compile for openmp:0");
    }

    void aCrashOrALoopEndsTheRunWithItsTask() {
        const GraphProject project(troubleOf(1));
        const Output crashed = runTutti({"run", project.file()});
        QCOMPARE(crashed.status, 1);
        CHECK_CONTAINS(crashed.errors, "(Segmentation fault) in task 'risky' on openmp:0");
        project.setGraph(troubleOf(2));
        const Output looped = runTutti({"run", project.file(), "--timeout", "0.3"});
        QCOMPARE(looped.status, 1);
        CHECK_CONTAINS(looped.errors, "task 'risky' on openmp:0 has not ended within 300.0 ms");
        QTRY_COMPARE(processesIn(project.folder()), 0);
    }

    void oneRunLeavesNothingToTheNext() {
        const GraphProject project(R"({"kernel": "add", "arguments": {"from": "a", "to": "b"}})");
        const Json answer = runTutti({"compare", project.file(), "--policy", "opencl", "--policy", "depend", "--device",
                                      "openmp", "--device", "opencl", "--json"})
                                .json();
        QVERIFY(answer["policies"][0]["bytes_moved"] == 32 &&
                answer["policies"][1]["tasks_per_device"]["openmp:0"] == 1);
    }

    void anInterruptLeavesNoWorker() {
        const GraphProject project(troubleOf(2));
        for (const int signal : {SIGINT, SIGKILL}) {
            Run run({"run", project.file(), "--timeout", "500"});
            // QTRY_VERIFY would look once more, perhaps just between two workers.
            QVERIFY(QTest::qWaitFor([&] { return processesIn(project.folder()) > 0; }, 60'000));
            run.signal(signal);
            QVERIFY(run.finish().status != 0);
            QTRY_COMPARE(processesIn(project.folder()), 0);
        }
    }

    void anImportedGraphRuns() {
        const GraphProject scratch("");
        const Path folder = scratch.folder() / "new";
        const Json made = runTutti({"import", sourcePath("projects/imported/diamond.json"), "-o", folder, "--set",
                                    "items=96", "--json"})
                              .json();
        QVERIFY(made["tasks"] == 5 && made["size"]["user_bytes"] == 384);
        QVERIFY(runTutti({"run", folder, "--json"}).json()["tasks"] == 5);
        CHECK_CONTAINS(runTutti({"import", sourcePath("projects/imported/diamond.json"), "-o", folder}).errors, "new");
    }

    void aReportShowsTheLatestComparison() {
        if (!findTuttiProgram("tutti-report")) {
            QSKIP("This build has no reports.");
        }
        const GraphProject project(
            R"({"name": "<b>bold</b>", "kernel": "add", "arguments": {"from": "a", "to": "b"}})");
        const Path report = project.folder() / "report.html";
        QCOMPARE(runTutti({"report", project.folder(), "-o", report}).status, 0);
        CHECK_CONTAINS(textOf(report), "has not been run");
        QCOMPARE(runTutti({"compare", project.folder(), "--policy", "opencl", "--policy", "data", "--report",
                           project.folder() / "r.pdf"})
                     .status,
                 0);
        QVERIFY(textOf(project.folder() / "r.pdf").starts_with("%PDF"));
        QCOMPARE(runTutti({"report", project.folder(), "-o", report}).status, 0);
        for (const char* part : {"medians of 5 runs", ">opencl<", ">data<", "Critical path", "Timelines"}) {
            CHECK_CONTAINS(textOf(report), part);
        }
    }
};

QTEST_GUILESS_MAIN(RunTest)
#include "run_test.moc"
