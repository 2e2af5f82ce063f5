// Sweeps beyond one process: MPI ranks, staged folders, and hosts behind ssh.
#include "core/text.h"
#include "support/ssh_host.h"
#include "support/test_project.h"
#include "tune/rank_devices.h"

#include <csignal>
#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

namespace {

using Words = std::vector<std::string>;

/// The arguments of mpirun.
Words onRanks(int ranks, const Words& command) {
    Words words = mpirunOptions(ranks);
    words.push_back(findTuttiProgram("tutti").value());
    words.insert(words.end(), command.begin(), command.end());
    words.insert(words.end(), {"--mpi", "--json"});
    return words;
}

Output runOnRanks(int ranks, const Words& command) {
    return Run(onRanks(ranks, command), mpirun).finish();
}

std::string configurationsIn(const Path& database) {
    return querySqlite(database, "SELECT configuration, status FROM results ORDER BY 1");
}

DeviceInfo gpu(int index, const std::string& name, const std::string& driver = "550") {
    return {fmt::format("cuda:{}", index), "cuda", DeviceType::Gpu, name, "sm_90", driver, "13",
            fmt::format("pci{}", index)};
}

/// While "block" exists in `folder`, variants from x = 4 on hang.
std::string hangingIn(const Path& folder) {
    return fmt::format(
        "if (x >= 4) while (access(\"{0}/block\", F_OK) == 0) mkdir(\"{0}/hanging\", 0777), usleep(1000);",
        folder.string());
}

} // namespace

class ClusterTest : public QObject {
    Q_OBJECT

private slots:
    void fourRanksMeasureWhatOneDoesEachOnce() {
        // Each worker notes a variant when it first runs it.
        const TestProject project(
            "x = range(6)\ny = range(3)",
            "if (x == 2) abort();\nif (x == 3) out[0] = -1;\nstatic int calls;\n"
            "if (x == 3 && calls++ == 0) { FILE* f = fopen(\"ran\", \"a\"); fputc('0' + y, f); fclose(f); }");
        const Output four = runOnRanks(4, {"tune", project.folder(), "--strategy", "exhaustive"});
        QVERIFY2(four.status == 0, four.errors.c_str());
        QCOMPARE(dumpJson(four.json()["counts"]),
                 R"({"ok":12,"compile_error":0,"runtime_error":3,"timeout":0,"wrong_result":3})");
        QVERIFY(std::ranges::is_permutation(textOf(project.folder() / "ran"), std::string("012")));
        const Path alone = project.folder() / "alone.sqlite";
        QCOMPARE(runTutti({"tune", project.folder(), "--strategy", "exhaustive", "--db", alone}).status, 0);
        QCOMPARE(configurationsIn(project.database()), configurationsIn(alone));
    }

    void everyStrategyChoosesAlikeOnAnyNumberOfRanks() {
        TestProject project("x = range(8)\ny = range(4)");
        project.edit([](Json& kernel) {
            kernel["metrics"] = Json::parse(R"([{"name": "bowl", "value": "(x - 5) ** 2 + (y - 1) ** 2 + x / 100"}])");
            kernel["objectives"] = {"bowl"};
        });
        for (const std::string strategy : {"auto", "pro", "random"}) {
            const Path many = project.folder() / (strategy + "3.sqlite");
            const Path one = project.folder() / (strategy + "1.sqlite");
            const Path alone = project.folder() / (strategy + ".sqlite");
            Words command{"tune", project.folder(), "--strategy", strategy, "--budget", "14", "--db", one};
            QCOMPARE(runOnRanks(1, command).status, 0);
            command.back() = many;
            QVERIFY(runOnRanks(3, command).json()["measured"] == 14);
            QCOMPARE(configurationsIn(many), configurationsIn(one));
            command.back() = alone;
            if (strategy == "auto") { // Without ranks to feed, it would wait for each result.
                command.insert(command.end(), {"--batch", "4"});
            }
            QCOMPARE(runTutti(command).status, 0);
            QCOMPARE(configurationsIn(many), configurationsIn(alone));
        }
    }

    void aKilledJobResumes() {
        const TestProject project("x = range(9)");
        project.setBody(hangingIn(project.folder()));
        project.write("block", "");
        const Words command{"tune", project.folder(), "--strategy", "exhaustive", "--timeout", "100"};
        Run job(onRanks(3, command), mpirun);
        QTRY_VERIFY_WITH_TIMEOUT(exists(project.folder() / "hanging") && project.rows() == 4, 60'000);
        job.signal(SIGTERM);
        job.finish();
        QVERIFY(QTest::qWaitFor([&] { return processesIn(project.folder()) == 0; }, 10'000));
        remove(project.folder() / "block");
        const Json rest = runOnRanks(3, command).json();
        QVERIFY(rest["reused"] == 4 && rest["measured"] == 5 && rest["counts"]["ok"] == 9);
    }

    void ranksShareOutGpusAndUnlikeOnesAreKeptApart() {
        const std::vector<DeviceInfo> pair{gpu(0, "H100"), gpu(1, "H100")};
        const RankAssignment seating = assignDevices({{"a", {0}, pair},
                                                      {"a", {1}, pair},
                                                      {"a", {2}, pair},
                                                      {"b", {0}, pair},
                                                      {"c", {0}, {gpu(0, "A100")}},
                                                      {"d", {0}, {gpu(0, "H100", "535")}}},
                                                     {});
        QCOMPARE(seating.groups.size(), 3U);
        QCOMPARE(dumpJson(seating.groups[0].members), R"([[0,"cuda:0"],[1,"cuda:1"],[3,"cuda:0"],[3,"cuda:1"]])");
        QVERIFY(seating.groups[0].device.id != seating.groups[2].device.id);
        CHECK_CONTAINS(seating.warnings.at(0), "only 5 of the 6 ranks");
    }

    void aStagedFolderMovesToANodeWithNoCompiler() {
        const TestProject project("x = range(5)", "#if x == 1\n#error not one\n#endif");
        const TemporaryFolder elsewhere;
        for (const int ranks : {0, 2}) {
            const auto run = [&](Words command) {
                return ranks > 0 ? runOnRanks(ranks, command) : (command.emplace_back("--json"), runTutti(command));
            };
            const Path staged = elsewhere.path() / "staged";
            const Path moved = elsewhere.path() / fmt::format("moved {}", ranks);
            const Json made = run({"stage", project.folder(), "--device", "openmp:0", "-o", staged}).json();
            QVERIFY(made["configurations"] == 5 && made["failed"] == 1);
            rename(staged, moved);
            const ScopedVariable c("CC", "no-such-compiler");
            const ScopedVariable cpp("CXX", "no-such-compiler");
            const ScopedVariable cache("TUTTI_CACHE_DIR", elsewhere.path() / "cache");
            const Json tuned = run({"tune", moved}).json();
            QVERIFY(tuned["counts"]["ok"] == 4 && tuned["counts"]["compile_error"] == 1);
            QVERIFY(tuned["best"]["verified"] == true);
        }
    }

    void aStagedFolderThatDoesNotMatchIsRefused() {
        const TestProject project("x = range(2)");
        const TemporaryFolder staged;
        QCOMPARE(runTutti({"stage", project.folder(), "--device", "openmp:0", "-o", staged.path()}).status, 0);
        const auto refusal = [&](const std::string& device) {
            const Output output = runTutti({"tune", project.folder(), "--staged", staged.path(), "--device", device});
            return output.status == 2 ? output.errors : "not refused";
        };
        CHECK_CONTAINS(refusal("opencl:0"), "opencl:0");
        project.write("work.lanai", "x = range(3)");
        CHECK_CONTAINS(refusal("openmp:0"), "no code for x=2");
        project.setBody("// Changed.");
        CHECK_CONTAINS(refusal("openmp:0"), "work.c has changed");
    }

    void aHeaderThatStaysBehindIsCheckedWhereItIs() {
        const TemporaryFolder library;
        const TemporaryFolder staged;
        TestProject project("x = [1]", "#include <factor.h>\nout[0] += FACTOR;");
        project.edit(
            [&](Json& kernel) { kernel["implementations"][0]["options"] = {"-isystem" + library.path().string()}; });
        const Words stage{"stage", project.folder(), "--device", "openmp:0", "-o", staged.path()};
        saveFile(library.path() / "factor.h", "#define FACTOR 0\n");
        QCOMPARE(runTutti(stage).status, 0);
        saveFile(library.path() / "factor.h", "#define FACTOR 5\n");
        CHECK_CONTAINS(runTutti({"tune", staged.path()}).errors, "factor.h has changed");
        QCOMPARE(runTutti(stage).status, 0);
        saveFile(library.path() / "factor.h", "// Another machine's.\n");
        last_write_time(library.path() / "factor.h", last_write_time(library.path()) - std::chrono::hours(1));
        CHECK_CONTAINS(runTutti({"tune", staged.path()}).errors, "another version of this header");
        remove(library.path() / "factor.h");
        QVERIFY(runTutti({"tune", staged.path(), "--json"}).json()["counts"]["wrong_result"] == 1);
    }

    void codeIsStagedForAGpuThatIsNotHere() {
        TestProject project("x = [1, 2]");
        project.write("work.hip",
                      "extern \"C\" __global__ void work(int n, const float* in, float* out) { *out = x; }\n");
        project.edit([](Json& kernel) {
            kernel["implementations"][0].update({{"source", "work.hip"}, {"block", {64}}, {"grid", {1}}});
        });
        const TemporaryFolder staged;
        const Output made = runTutti({"stage", project.folder(), "--for", "gfx90a", "-o", staged.path(), "--json"});
        QVERIFY2(made.status == 0 && made.json()["failed"] == 0, made.errors.c_str());
        const Output refused = runTutti({"tune", staged.path(), "--device", "openmp:0"});
        QCOMPARE(refused.status, 2);
        CHECK_CONTAINS(refused.errors, "gfx90a");
    }

    void aHostTunesAndRunsGraphs() {
        const SshHost host;
        const Path prefix = host.writeScript("queue", "test \"$1\" = 'a b' && shift && exec \"$@\"");
        const Output added = runTutti({"hosts", "--add", "box", "--prefix", prefix.string() + " 'a b'"});
        QVERIFY2(added.status == 0, added.errors.c_str());
        CHECK_CONTAINS(runTutti({"devices", "--json"}).out, "opencl:0@box");

        const TestProject project("x = range(3)\nword = ['$(id);`id`']",
                                  "#include \"../outside.h\"\nif (x == BAD) abort();");
        project.write("../outside.h", "#define BAD 1\n");
        const Json tuned = runTutti({"tune", project.folder(), "--device", "openmp:0@box", "--json"}).json();
        QVERIFY(tuned["counts"]["ok"] == 2 && tuned["counts"]["runtime_error"] == 1);
        QCOMPARE(querySqlite(project.database(), "SELECT DISTINCT device_id FROM measurements"), "openmp:0@box");

        const Path example = sourcePath("projects/cholesky");
        const Output run = runTutti({"run", example, "--device", "openmp:0", "--device", "openmp:0@box", "--policy",
                                     "roundrobin", "--set", "tiles=3", "--set", "tile=32", "--json"});
        QVERIFY2(run.status == 0, run.errors.c_str());
        QVERIFY(run.json()["verified"] == true && run.json()["tasks_per_device"]["openmp:0@box"] > 0);

        QCOMPARE(replaced(host.commands(), prefix.string() + " 'a b' tutti agent\n", ""), "");
        QTRY_VERIFY(is_empty(host.scratch()));
    }

    void aDroppedConnectionKeepsWhatWasMeasured() {
        const SshHost host;
        const TestProject project("x = range(6)");
        project.setBody(hangingIn(project.folder()));
        project.write("block", "");
        QCOMPARE(runTutti({"hosts", "--add", "box"}).status, 0);
        const Words command{"tune", project.folder(), "--device", "openmp:0@box", "--timeout", "100", "--json"};
        Run sweep(command);
        QTRY_VERIFY_WITH_TIMEOUT(exists(project.folder() / "hanging") && project.rows() == 4, 60'000);
        host.dropConnections();
        const Output lost = sweep.finish();
        QCOMPARE(lost.status, 1);
        CHECK_CONTAINS(lost.errors, "the connection to box was lost");
        // The hanging kernel would make its folder again.
        QVERIFY(QTest::qWaitFor([&] { return QTest::qSleep(100), !remove(project.folder() / "hanging"); }, 10'000));

        remove(project.folder() / "block");
        const Json rest = runTutti(command).json();
        QVERIFY(rest["reused"] == 4 && rest["measured"] == 2);
    }

    void anInterruptEndsAConnectionThatStillWaits() {
        const SshHost host;
        const TemporaryFolder queue;
        QCOMPARE(runTutti({"hosts", "--add", "box"}).status, 0);
        // Only the first connection is made. A graph's worker asks for the second.
        const ScopedVariable client(
            "TUTTI_SSH",
            host.writeScript("waiting",
                             fmt::format("mkdir {0}/first && exec {1} \"$@\"\ncd {0}\nexec sleep 100",
                                         shellLine({queue.path()}), environmentVariable("TUTTI_SSH").value())));
        for (const Words& command :
             {Words{"run", sourcePath("projects/cholesky"), "--device", "openmp:0@box"}, Words{"devices"}}) {
            Run waiting(command);
            QTRY_VERIFY_WITH_TIMEOUT(processesIn(queue.path()) == 1, 60'000);
            waiting.signal(SIGINT);
            QCOMPARE(waiting.finish().status, 1);
            QTRY_COMPARE(processesIn(queue.path()), 0);
        }
    }

    void aMissingOrMismatchedProgramIsNamed() {
        const SshHost host;
        const auto trouble = [](const std::string& program) {
            const Output output = runTutti({"hosts", "--add", "box", "--program", program});
            return output.status == 1 ? output.errors : "no trouble";
        };
        CHECK_CONTAINS(trouble("/opt/nowhere/tutti"), "cannot start '/opt/nowhere/tutti' on box");
        CHECK_CONTAINS(trouble(host.writeScript("old", "echo \"Tutti's agent, version 0.0.1 (protocol 1)\"; cat")),
                       "is version 0.0.1");
        CHECK_CONTAINS(trouble("true"), "did not answer as Tutti");
        QCOMPARE(runTutti({"hosts", "--add=-oProxyCommand=x"}).status, 2);
        QVERIFY(runTutti({"hosts", "--remove", "box", "--json"}).json().empty());
    }
};

QTEST_GUILESS_MAIN(ClusterTest)
#include "cluster_test.moc"
