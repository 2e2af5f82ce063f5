// No command loses a user's file or results, leaves rubbish, or shows them to other users.
#include "core/cache.h"
#include "support/scenarios.h"
#include "support/test_project.h"

#include <tutti/runtime.hpp>

#include <csignal>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace tutti;
using namespace tutti::test;

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr int cannotRefuseLocks = 77;

/// The fourth variant waits while the file "block" exists, and makes the folder "waiting".
constexpr const char* waitingBody = R"(if (x == 3) while (access("block", F_OK) == 0) mkdir("waiting", 0777);)";

/// As on Lustre without `flock`, every attempt to lock a file fails from now on.
void refuseFileLocks() {
    std::array program{sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                       sock_filter BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 3),
                       sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[1])),
                       sock_filter BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_SETLK, 0, 1),
                       sock_filter BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
                       sock_filter BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    const sock_fprog filter{program.size(), program.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0) {
        _exit(cannotRefuseLocks);
    }
}

std::size_t entriesIn(const Path& folder) {
    return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
}

} // namespace

class LossesTest : public QObject {
    Q_OBJECT

private slots:
    // First, while this program has one thread.
    void aForkedChildIsToldThatTheRuntimeIsItsParents() {
        auto parents = std::make_unique<runtime::Runtime>(runtime::Options{.devices = "openmp", .history = ""});
        int runs = 0;
        const auto run = [&] {
            parents->wait(parents->submit(runtime::Task().host([&runs](const runtime::Call&) { ++runs; })));
        };
        run();
        const pid_t child = fork();
        if (child == 0) {
            alarm(60);
            const bool told = lacking(errorOf(run), "a forked child cannot use its parent's runtime").empty();
            parents.reset();
            _exit(told ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        run();
        QVERIFY(status == 0 && runs == 2);
    }

    void noOutputReplacesAFileOfTheProject() {
        TestProject project("x = [1]", "#include \"parts/tile.h\"");
        project.write("parts/tile.h", "#include \"deeper.h\"\n");
        project.write("parts/deeper.h", "// Nothing yet.\n");
        project.write("in.bin", std::string(1024, '\0'));
        project.edit([](Json& kernel) { kernel["arguments"][1]["file"] = "in.bin"; });
        project.tune();
        const Path& folder = project.folder();
        const TemporaryFolder elsewhere;
        create_symlink(folder / "work.c", elsewhere.path() / "link.h");
        saveFile(elsewhere.path() / "t.json", R"([{"ph": "X", "ts": 1, "dur": 1, "name": "a"}])");
        const std::vector<Words> commands{{"export", folder, "--force", "-o"},
                                          {"export", project.database(), "--force", "--format", "json", "-o"},
                                          {"results", project.database(), "--csv"},
                                          {"results", folder, "--t4"},
                                          {"space", folder / "work.lanai", "--csv"},
                                          {"tune", folder, "--device", "openmp:0", "--trace"},
                                          {"trace", elsewhere.path() / "t.json", "--to"}};
        for (const Path& file :
             {folder / "work.tutti", folder / "work.c", folder / "work.lanai", folder / "reference.c",
              folder / "parts/deeper.h", folder / "parts/../in.bin", elsewhere.path() / "link.h"}) {
            const std::string before = readRawFile(file, mebibyte);
            for (Words command : commands) {
                command.push_back(file);
                const Output output = runTutti(command);
                QVERIFY2(output.status == 2 && readRawFile(file, mebibyte) == before,
                         (command[0] + " onto " + file.string() + ": " + output.errors).c_str());
            }
        }
    }

    void aMergeDoesNotReplaceASource() {
        const TestProject project("x = [1]");
        project.tune();
        QCOMPARE(runTutti({"merge", project.database(), "-o", project.folder() / "work.lanai"}).status, 2);
        QCOMPARE(textOf(project.folder() / "work.lanai"), "x = [1]");
    }

    void aHeaderIsReplacedOnlyIfTuttiWroteItOrByForce() {
        const TestProject project("x = [1]");
        project.tune();
        const Path header = project.folder() / "notes.h";
        saveFile(header, "int mine;\n");
        const Output refused = runTutti({"export", project.folder(), "-o", header});
        QVERIFY(refused.status == 2 && textOf(header) == "int mine;\n");
        CHECK_CONTAINS(refused.errors, "--force");
        QCOMPARE(runTutti({"export", project.folder(), "-o", header, "--force"}).status, 0);
        CHECK_CONTAINS(textOf(header), "work_lookup");
        QCOMPARE(runTutti({"export", project.folder(), "-o", header}).status, 0);
    }

    void exportSaysWhatItRunsAndCanBeToldNotTo() {
        TestProject project("TILE = [4, 16]", R"(mkdir("ran", 0777);)");
        for (const auto& [size, tile] : {std::pair("64", "16"), {"32", "4"}}) {
            project.request.settings = {{"n", size}, {"TILE", tile}};
            project.tune();
        }
        QVERIFY(remove(project.folder() / "ran"));
        QCOMPARE(runTutti({"export", project.folder(), "--no-run"}).status, 0);
        QVERIFY(!exists(project.folder() / "ran"));
        CHECK_CONTAINS(runTutti({"export", project.folder()}).errors, "Compiling and running work on openmp:0");
        QVERIFY(exists(project.folder() / "ran"));
    }

    void aSweepWhoseDatabaseIsDeletedFailsAndSavesItsResults() {
        const TestProject project("x = range(6)", waitingBody);
        project.write("block", "");
        Run sweep({"tune", project.folder(), "--device", "openmp:0", "--timeout", "100"});
        QTRY_VERIFY_WITH_TIMEOUT(exists(project.folder() / "waiting"), 60'000);
        for (const char* name : {"results.sqlite", "results.sqlite-wal", "results.sqlite-shm", "block"}) {
            remove(project.folder() / name);
        }
        const Output output = sweep.finish();
        QCOMPARE(output.status, 1);
        CHECK_CONTAINS(output.errors, "results.sqlite: error: it was deleted, moved or replaced during the sweep");
        QVERIFY(resultsIn(project.folder() / "recovered.results.sqlite").size() >= 3);
    }

    void theDatabaseAloneHasTheResultsAfterAKill() {
        const TestProject project("x = range(6)", waitingBody);
        project.write("block", "");
        Run sweep({"tune", project.folder(), "--device", "openmp:0", "--timeout", "100"});
        const auto rowsInACopy = [&] {
            const TemporaryFolder folder;
            copy(project.database(), folder.path() / "copy");
            return querySqlite(folder.path() / "copy", "SELECT count(*) FROM results");
        };
        QTRY_VERIFY_WITH_TIMEOUT(exists(project.folder() / "waiting") && rowsInACopy() == "3", 60'000);
        sweep.signal(SIGKILL);
        sweep.finish();
        QCOMPARE(rowsInACopy(), "3");
    }

    void withoutLocksResultsAreReadButStoredElsewhere() {
        const TestProject project("x = [1]");
        project.tune();
        const Output sweep = Run({"tune", project.folder(), "--device", "openmp:0"}, "tutti", refuseFileLocks).finish();
        if (sweep.status == cannotRefuseLocks) {
            QSKIP("System calls cannot be filtered here.");
        }
        QCOMPARE(sweep.status, 2);
        CHECK_CONTAINS(sweep.errors, "Choose a file on a local disk with --db");
        QVERIFY(Run({"results", project.folder(), "--json"}, "tutti", refuseFileLocks).finish().json()["rows"] == 1);
    }

    void aKilledExportLeavesNoFile() {
        const TemporaryFolder folder;
        saveFile(folder.path() / "s.lanai", "a = range(1000)\nb = range(1000)\nc = range(1000)\n");
        for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
            Run writing({"space", folder.path() / "s.lanai", "--csv", folder.path() / "all.csv"});
            QTest::qWait(300);
            writing.signal(signal);
            QVERIFY(writing.finish().status != 0);
            QCOMPARE(entriesIn(folder.path()), 1U);
        }
    }

    void otherUsersCannotReadTheCache() {
        const TestProject project("x = [1]");
        create_directories(cacheFolder() / "kernels"); // As 0.1.0 left it.
        permissions(cacheFolder() / "kernels", fs::perms::all);
        QCOMPARE(runTutti({"tune", project.folder(), "--device", "openmp:0"}).status, 0);
        QVERIFY(entriesIn(cacheFolder() / "kernels") > 0);
        for (const fs::directory_entry& entry : fs::directory_iterator(cacheFolder())) {
            const fs::perms others = entry.status().permissions() & (fs::perms::group_all | fs::perms::others_all);
            QVERIFY2(others == fs::perms::none || !entry.is_directory(), entry.path().c_str());
        }
    }

    void aCacheThatCannotBeWrittenDoesNotHideOpenCl() {
        const TemporaryFolder folder;
        saveFile(folder.path() / "file", "");
        const ScopedVariable cache("XDG_CACHE_HOME", folder.path() / "file" / "cache"); // Closed even to root.
        const ScopedVariable temporary("TMPDIR", folder.path());
        CHECK_CONTAINS(runTutti({"devices"}).out, "opencl:0");
    }

    void calibrationKeepsTheWrittenFigures() {
        const TestProject project("x = [1]");
        const std::string text = "// Mine.\n" + scenarioText(R"({"run": {"project": "work.tutti", "kernel": "work"}})");
        project.write("s.json", text);
        const Output output = runTutti({"calibrate", project.folder() / "s.json", "--device", "openmp:0"});
        QVERIFY2(output.status == 0, output.errors.c_str());
        QCOMPARE(textOf(project.folder() / "s.json.bak"), text);
        const std::string calibrated = textOf(project.folder() / "s.json");
        QVERIFY(calibrated != text && calibrated.starts_with("// Mine.\n"));
    }

    void aScenarioThatDoesNotFitTheDeviceIsNotCalibrated() {
        const TemporaryFolder folder;
        copy(sourcePath("projects"), folder.path(), fs::copy_options::recursive);
        const Path file = folder.path() / "scenarios" / "aud.json";
        const ScopedVariable two("OMP_NUM_THREADS", "2");
        const Output output = runTutti({"calibrate", file, "--device", "openmp:0"});
        QCOMPARE(output.status, 2);
        CHECK_CONTAINS(output.errors, "it does not fit openmp:0");
        QCOMPARE(textOf(file), textOf(sourcePath("projects/scenarios/aud.json")));
    }
};

QTEST_GUILESS_MAIN(LossesTest)
#include "losses_test.moc"
