// The `tutti` program's answers and exit statuses.
#include "support/test_project.h"

#include <algorithm>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

using namespace tutti;
using namespace tutti::test;

class CliTest : public QObject {
    Q_OBJECT

private slots:
    void listsDevices() {
        const Json devices = runTutti({"devices", "--json"}).json();
        const auto host = std::ranges::find_if(devices, [](const Json& device) { return device["id"] == "openmp:0"; });
        QVERIFY(host != devices.end());
        QVERIFY((*host)["backend"] == "openmp" && (*host)["type"] == "cpu" && (*host)["compute_units"] >= 1);
        CHECK_CONTAINS(runTutti({"selftest", "--device", "openmp:0"}).out, " passed, 0 failed");
    }

    void countsAndListsASpace() {
        const TestProject project(
            "a = range(1, top + 1)\nb = ['x,y']\n@condition\ndef c(a):\n    return a == warp_size");
        const std::string space = project.folder() / "work.lanai";
        const std::string csv = project.folder() / "out.csv";
        const Output output =
            runTutti({"space", "--set", "top=3", space, "--device", "openmp:0", "--csv", csv, "--json"});
        QCOMPARE(output.json().dump(), R"({"parameters":["a","b"],"valid":2,"exact":true})");
        QCOMPARE(textOf(csv), "a,b\n2,\"x,y\"\n3,\"x,y\"\n");
        const Output misspelt =
            runTutti({"space", space, "--set", "top=3", "--set", "warp_sise=1", "--device", "openmp"});
        QCOMPARE(misspelt.status, 2);
        CHECK_CONTAINS(misspelt.errors, "did you mean 'warp_size'");
    }

    void tunesAndReadsBack() {
        const TestProject project("COST = [20, 2, 0]\nKIND = ['a']", "usleep(COST * 1000); if (!COST) out[1] = 9;");
        const Output output = runTutti({"tune", project.folder(), "--json"});
        QCOMPARE(output.status, 0);
        const Json answer = output.json();
        QCOMPARE(answer["counts"].dump(),
                 R"({"ok":2,"compile_error":0,"runtime_error":0,"timeout":0,"wrong_result":1})");
        QCOMPARE(answer["best"]["config"].dump(), R"({"COST":2,"KIND":"a"})");
        QVERIFY(answer["measured"] == 3 && answer["reused"] == 0 && answer["best"]["time_ms"] >= 2);
        const Json stored = runTutti({"results", project.database(), "--json"}).json();
        QVERIFY(stored["rows"] == 3 && stored["failed"] == 1);
        for (const char* key : {"config", "time_ms", "samples", "verified", "device"}) {
            QCOMPARE(stored["best"].at(key).dump(), answer["best"].at(key).dump());
        }
        CHECK_CONTAINS(runTutti({"tune", project.folder()}).out, "winner    COST=2 KIND=a");
    }

    void budgetsComeFromTheFlagThenTheProject() {
        TestProject project("x = range(5)");
        project.edit([](Json& kernel) { kernel["budget"] = 2; });
        const auto tried = [&](std::vector<std::string> flags) {
            flags.insert(flags.begin(), {"tune", project.folder(), "--device", "openmp:0", "--json"});
            return runTutti(flags).json()["counts"]["ok"].get<int>();
        };
        QCOMPARE(tried({}), 2);
        QCOMPARE(tried({"--strategy", "exhaustive", "--budget", "3"}), 3);
        QCOMPARE(tried({"--strategy", "exhaustive"}), 5);
    }

    void withNoWinnerItFailsAndSaysWhy() {
        const TestProject project("x = [1]", "misspelt_name = 1;");
        const Output output = runTutti({"tune", project.folder(), "--json"});
        QCOMPARE(output.status, 1);
        QVERIFY(output.json()["best"].is_null());
        CHECK_CONTAINS(output.errors, "misspelt_name");
    }

    void badUsageExitsWith2() {
        const TestProject project("x = [1]");
        const std::string folder = project.folder();
        const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
            {{}, "Usage"},
            {{"tune"}, "project"},
            {{"tune", folder, "--budget", "-1"}, "--budget must be a whole number from 1 up"},
            {{"tune", folder, "--timeout", "1,5"}, "--timeout must be a number"},
            {{"tune", folder, "--strategy", "magic"}, "unknown strategy 'magic'"},
            {{"tune", folder, "--device", "openmp:7"}, "there is no device openmp:7"},
            {{"tune", folder, "--set", "nobody=1"}, "cannot set 'nobody'"},
            {{"tune", folder, "--db", folder + "/no/such/db"}, "No such file or directory"},
            {{"tune", folder + "/gone"}, "gone: error: cannot read it"},
            {{"results", folder}, "no results yet"},
            {{"results", folder + "/work.c"}, "work.c: error: it is a kernel's source, which `tutti init` takes"}};
        for (const auto& [arguments, cause] : cases) {
            const Output output = runTutti(arguments);
            CHECK_CONTAINS(output.errors, cause);
            QCOMPARE(output.status, 2);
            QCOMPARE(output.out, "");
        }
    }

    void noOutputReplacesAnInputOrADatabase() {
        const TestProject project("x = [1]");
        project.tune();
        const std::string space = project.folder() / "work.lanai";
        const std::string table = project.folder() / "table";
        for (const std::vector<std::string>& arguments :
             {std::vector<std::string>{"space", space, "--csv", project.folder() / "./work.lanai"},
              {"export", project.folder(), "--format", "header", "-o", project.database()},
              {"export", project.folder(), "-o", project.folder() / "work.c"},
              {"results", project.folder(), "--csv", project.folder() / "work.tutti"},
              {"results", project.folder(), "--csv", table, "--t4", table}}) {
            const Output output = runTutti(arguments);
            CHECK_CONTAINS(output.errors, "choose another name");
            QCOMPARE(output.status, 2);
        }
        QVERIFY(textOf(space) == "x = [1]" && project.rows() == 1 && !exists(Path(table)));
        saveFile(table, "x");
        QCOMPARE(runTutti({"results", project.folder(), "--csv", table}).status, 0);
    }

    void aReadOnlyFolderIsReadButNotWritten() {
        const TestProject project("x = [1]");
        project.tune();
        using std::filesystem::perms;
        permissions(project.folder(), perms::owner_read | perms::owner_exec);
        const auto restore = qScopeGuard([&] { permissions(project.folder(), perms::owner_all); });
        const auto asOrdinaryUser = [] { prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); };
        const Output refused = Run({"tune", project.folder()}, "tutti", asOrdinaryUser).finish();
        QCOMPARE(refused.status, 2);
        CHECK_CONTAINS(refused.errors, "Permission denied. Keep them elsewhere with --db");
        QVERIFY(Run({"results", project.database(), "--json"}, "tutti", asOrdinaryUser).finish().json()["rows"] == 1);
        QCOMPARE(Run({"tune", project.folder(), "--db", project.folder() / "../db"}, "tutti", asOrdinaryUser)
                     .finish()
                     .status,
                 0);
    }

    void aFullDiskKeepsWhatWasStored() {
        const TestProject project("x = range(20)\nBULK = ['" + std::string(30'000, 'x') + "']");
        const Output full = Run({"tune", project.folder()}, "tutti", [] {
                                const rlimit small{400'000, 400'000};
                                setrlimit(RLIMIT_FSIZE, &small);
                            }).finish();
        QCOMPARE(full.status, 1);
        CHECK_CONTAINS(full.errors, "results.sqlite: error: cannot store results");
        const std::size_t kept = project.rows();
        QVERIFY(kept > 0 && kept < 20);
        QCOMPARE(project.tune().measured(), 20 - kept);
    }
};

QTEST_GUILESS_MAIN(CliTest)
#include "cli_test.moc"
