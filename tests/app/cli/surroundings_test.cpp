// What a user's machine may be like: other programs at work, a full disk, odd names, another locale, and files from
// other versions of Tutti.
#include "core/text.h"
#include "project/stage_manifest.h"
#include "support/graph_project.h"
#include "support/test_project.h"

#include <clocale>
#include <deque>
#include <fstream>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

using namespace tutti;
using namespace tutti::test;

namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string complaintOf(const Output& output) {
    return output.status == 0 ? "" : fmt::format("status {}: {}", output.status, output.errors);
}

/// Runs them all at once, and gives the complaints.
std::string together(const std::vector<Words>& commands) {
    std::deque<Run> runs(commands.begin(), commands.end());
    std::string complaints;
    std::ranges::for_each(runs, [&](Run& run) { complaints += complaintOf(run.finish()); });
    return complaints;
}

void useVersion1(const TestProject& project) {
    project.write("work.tutti", textOf(sourcePath("tests/data/project_v1.tutti")));
}

/// A file system of 2 MiB that only this program and its children see.
class SmallDisk {
public:
    SmallDisk() : mounted_(mount("small", path().c_str(), "tmpfs", 0, "size=2m") == 0) {}
    SmallDisk(const SmallDisk&) = delete;
    SmallDisk& operator=(const SmallDisk&) = delete;
    ~SmallDisk() { umount2(path().c_str(), MNT_DETACH); }

    /// Only a program with one thread can, and not in every container.
    static bool prepare() {
        const auto map = [](const char* file, unsigned id) { std::ofstream(file) << fmt::format("{0} {0} 1", id); };
        if (const unsigned user = getuid(), group = getgid(); unshare(CLONE_NEWNS) != 0) {
            if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
                return false;
            }
            std::ofstream("/proc/self/setgroups") << "deny";
            map("/proc/self/uid_map", user);
            map("/proc/self/gid_map", group);
        }
        return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 && SmallDisk().mounted_;
    }

    const Path& path() const { return folder_.path(); }
    void fill() const { std::ofstream(path() / "filler", std::ios::app) << std::string(2 * mebibyte, ' '); }
    void relieve() const { remove(path() / "filler"); }

private:
    TemporaryFolder folder_;
    bool mounted_;
};

} // namespace

class SurroundingsTest : public QObject {
    Q_OBJECT

public:
    explicit SurroundingsTest(bool canMount) : canMount_(canMount) {}

private:
    bool canMount_;
    const TemporaryFolder shared_;
    const ScopedVariable locales_{"LOCPATH", shared_.path()};
    const Path host_ = shared_.path() / "host";

    /// In a copy of its files.
    std::string runHost(const Path& folder, const std::string& library) const {
        copy(sourcePath("tests/data/host"), folder, fs::copy_options::skip_existing | fs::copy_options::recursive);
        return runToEnd({{"env", "-C", folder, "timeout", "300", host_, library},
                         {{"LC_ALL", "de_DE.UTF-8"},
                          {"IRIS_ARCHS", "opencl"},
                          {"TUTTI_TRACE", "trace.json"},
                          {"TUTTI_CACHE_DIR", folder / "cache"}}})
            .output;
    }

private slots:
    void initTestCase() {
        const Finished built = runToEnd({{"localedef", "-i", "de_DE", "-f", "UTF-8", shared_.path() / "de_DE.UTF-8"}});
        QVERIFY2(built.exit.succeeded(), built.output.c_str());
        QCOMPARE(compileAgainstTutti(
                     {"c++", "-std=c++17", sourcePath("tests/data/host/host.cpp"), "-ltutti", "-liris", "-o", host_}),
                 "");
    }

    void oddNamesAndADecimalComma() {
        const TemporaryFolder root;
        const Path folder = root.path() / "Jörg's Ordner 漢 (5%)";
        create_directories(folder / "t m p");
        const ScopedVariable variables[] = {{"LC_ALL", "de_DE.UTF-8"},
                                            {"TMPDIR", folder / "t m p"},
                                            {"XDG_CACHE_HOME", folder},
                                            {"XDG_CONFIG_HOME", folder},
                                            {"TUTTI_CACHE_DIR", folder / "cache"}};
        copy(sourcePath("projects/saxpy"), folder / "grà ph");
        copy(sourcePath("projects/saxpy/saxpy.c"), folder / "säx py.c");
        const Path project = folder / "saxpy.tutti";
        std::vector<Words> commands{
            {"init", folder / "säx py.c"},
            {"stage", project, "--device", "openmp:0", "--sample", "1", "-o", folder / "stä ged"},
            {"tune", folder / "stä ged", "--budget", "1", "--timeout", "30.5"},
            {"merge", folder / "stä ged/results.sqlite", "-o", folder / "results.sqlite"},
            {"results", project, "--csv", folder / "rë sults.csv"},
            {"export", project, "-o", folder / "tü ned.h"},
            {"run", folder / "grà ph", "--policy", "roundrobin", "--device", "openmp:0", "--device", "opencl:0",
             "--trace", folder / "rü n.paje"},
            {"trace", folder / "rü n.paje", "--to", folder / "rü n.json"}};
        for (const Words& command : commands) {
            QCOMPARE(together({command}), "");
        }
        for (const auto& [command, first, second, pointer] :
             {std::tuple("results", "results.sqlite", "rë sults.csv", "/best/time_ms"),
              {"trace", "rü n.paje", "rü n.json", "/duration_ns"}}) {
            QCOMPARE(dumpJson(runTutti({command, folder / first, "--json"}).json().at(Json::json_pointer(pointer))),
                     dumpJson(runTutti({command, folder / second, "--json"}).json().at(Json::json_pointer(pointer))));
        }
        if (findTuttiProgram("tutti-report") && findTuttiProgram("tutti-gui")) { // Qt takes the locale.
            saveFile(folder / "ä.csv", "tile,time_ms\n8,1.625\n16,2.5\n");
            QCOMPARE(together({{"report", folder / "ä.csv", "-o", folder / "ä.html"}}), "");
            CHECK_CONTAINS(textOf(folder / "ä.html"), "1.625 ms");
            QCOMPARE(complaintOf(Run({folder / "ä.csv", "--screenshot", folder / "ä.png"}, "tutti-gui").finish()), "");
            QVERIFY(file_size(folder / "ä.png") > 0);
        }
    }

    void theLibrariesIgnoreTheirHostsLocale() {
        const TemporaryFolder root;
        const Path folder = root.path() / "a hôst";
        for (int run = 0; run < 2; ++run) { // The second reads what the first stored.
            QCOMPARE(runHost(folder, "online"), "locale 1,5\nRATE=0.75\ncompiled 0.75\n");
        }
        QCOMPARE(querySqlite(folder / "work.sqlite", "SELECT configuration, time_ms FROM measurements ORDER BY 2"),
                 "{\"RATE\":0.75}|0.875\n{\"RATE\":1.5}|1.625\n{\"RATE\":1234.5}|1234.625");
        QCOMPARE(runHost(folder, "iris"), "locale 1,5\ncomputed 1234.75\n");
        const Output trace = runTutti({"trace", folder / "trace.json", "--json"});
        QVERIFY(trace.json()["slices"] > 0 && trace.json()["bad_events"] == 0);
    }

    void messagesAreNeverTranslated() { // A full disk is known by its message in a compiler's log.
        QVERIFY(std::setlocale(LC_ALL, "de_DE.UTF-8") != nullptr);
        const std::string message = systemMessage(ENOSPC);
        std::setlocale(LC_ALL, "C");
        QCOMPARE(message, "No space left on device");

        const ScopedVariable locale("LC_ALL", "de_DE.UTF-8");
        TestProject project("x = [1]");
        project.edit([](Json& kernel) {
            kernel = Json::parse(R"({"name": "work", "implementations": [
                {"source": "work.c", "build": ["cp", "work.c", "/dev/full"], "run": ["true"]}]})");
        });
        CHECK_CONTAINS(runTutti({"tune", project.folder()}).errors, "the disk is full");
        QCOMPARE(project.rows(), 0U);
    }

    void severalProgramsShareAProject() {
        const TestProject project("x = [1, 2]");
        useVersion1(project);
        const Path& folder = project.folder();
        const Words tune{"tune", folder, "--device", "openmp:0"};
        const Words run{"run", folder, "--device", "openmp:0", "--policy", "heft", "--trace", folder / "run.json"};
        const Words stage{"stage", folder, "--device", "openmp:0", "-o", folder / "../staged"};
        const Words save{"export", folder, "-o", folder / "tuned.h"};
        QCOMPARE(together({tune, tune, run, run}), "");
        QCOMPARE(together({stage, stage, tune, save, save, {"results", folder, "--csv", folder / "all.csv"}}), "");
        QCOMPARE(querySqlite(project.database(), "PRAGMA integrity_check; SELECT count(*) FROM results"), "ok\n2");
        QCOMPARE(together({{"trace", folder / "run.json"}, {"tune", folder / "../staged"}}), "");
    }

    void severalProgramsChangeTheHosts() {
        const TemporaryFolder folder;
        const ScopedVariable settings("TUTTI_CONFIG_DIR", folder.path());
        Json file{{"tutti_hosts", 1}};
        std::vector<Words> commands;
        for (const char* name : {"a", "b", "c", "d", "e", "f", "g", "h"}) {
            file["hosts"].push_back({{"ssh", name}});
            commands.push_back({"hosts", "--remove", name});
        }
        saveFile(folder.path() / "hosts.json", dumpJson(file));
        QCOMPARE(together(commands), "");
        QCOMPARE(trimmed(runTutti({"hosts", "--json"}).out), "[]");
    }

    void aFullDiskSpoilsNothingAndResultsCanStillBeRead() {
        if (!canMount_) {
            QSKIP("This user cannot mount a file system.");
        }
        const TestProject project("x = [1, 2]");
        useVersion1(project);
        const SmallDisk disk;
        const Path& folder = disk.path();
        copy(project.folder(), folder);
        QCOMPARE(together({{"tune", folder, "--device", "openmp:0"}}), "");
        saveFile(folder / "old.json", "[]");
        disk.fill();

        CHECK_CONTAINS(runTutti({"results", folder}).out, "2 results");
        CHECK_CONTAINS(runTutti({"export", folder, "--format", "flags"}).out, "x=2");
        for (const Words& command :
             std::vector<Words>{{"tune", folder, "--device", "openmp:0", "--set", "x=3"},
                                {"run", folder, "--device", "openmp:0", "--trace", folder / "old.json"},
                                {"results", folder, "--t4", folder / "old.json"},
                                {"export", folder, "-o", folder / "old.json"},
                                {"trace", sourcePath("tests/fuzz/seed.json"), "--to", folder / "old.json"},
                                {"stage", folder, "--device", "openmp:0", "-o", folder / "staged"},
                                {"init", folder / "reference.c", "-o", folder / "new"}}) {
            const Output output = runTutti(command);
            QVERIFY2(output.status == 1, output.errors.c_str());
            CHECK_CONTAINS(replaced(output.errors, "the disk is full", "No space left"), "No space left");
            QCOMPARE(textOf(folder / "old.json"), "[]");
        }
        QVERIFY(std::ranges::none_of(fs::recursive_directory_iterator(folder),
                                     [](const auto& file) { return file.path().extension() == ".part"; }));
        const std::string output = runHost(project.folder(), "online");
        const ScopedVariable database("TUTTI_ONLINE", "database=" + (folder / "online.sqlite").string());
        const std::string warned = runHost(project.folder(), "online");
        CHECK_CONTAINS(warned, "its results are not stored");
        CHECK_CONTAINS(warned, output);

        disk.relieve();
        QCOMPARE(runTutti({"tune", folder, "--device", "openmp:0", "--json"}).json()["reused"].get<int>(), 2);
    }

    void whatAKilledSweepCommittedIsReadOnAFullDisk() {
        if (!canMount_) {
            QSKIP("This user cannot mount a file system.");
        }
        const SmallDisk disk;
        const Path file = disk.path() / "results.sqlite";
        runToEnd({{"sqlite3", file, ".read '" + sourcePath("tests/data/results_v2.sql").string() + "'",
                   "PRAGMA journal_mode = WAL; DELETE FROM results WHERE id > 3", ".system kill -9 $PPID"}});
        QVERIFY(fs::file_size(file.string() + "-wal") > 0 && fs::remove(file.string() + "-shm"));
        disk.fill();
        QCOMPARE(runTutti({"results", file, "--json"}).json()["rows"].get<int>(), 3);
    }

    void aCompilersFullDiskIsNotHeldAgainstAVariant() {
        if (!canMount_) {
            QSKIP("This user cannot mount a file system.");
        }
        const TemporaryFolder folder;
        const ScopedVariable cache("TUTTI_CACHE_DIR", folder.path());
        for (const auto& [variable, device] : {std::pair("TMPDIR", "openmp:0"), {"POCL_CACHE_DIR", "opencl:0"}}) {
            const SmallDisk disk;
            const ScopedVariable scratch(variable, disk.path());
            const Path database = folder.path() / variable;
            disk.fill();
            const Output output =
                runTutti({"tune", sourcePath("projects/saxpy"), "--device", device, "--db", database});
            QCOMPARE(output.status, 1);
            CHECK_CONTAINS(output.errors, "No space left");
            QVERIFY(resultsIn(database).empty());
        }
    }

    // The databases and scenarios have their fixtures in their own tests.
    void version1OfEachFormatOpens() {
        const TestProject project("x = [1, 2]");
        useVersion1(project);
        QCOMPARE(
            dumpJson(runTutti({"tune", project.folder(), "--device", "openmp:0", "--json"}).json()["best"]["config"]),
            R"({"x":2})");
        QVERIFY(runTutti({"run", project.folder(), "--device", "openmp:0", "--json"}).json()["verified"] == true);

        const ScopedVariable settings("TUTTI_CONFIG_DIR", project.folder());
        project.write("hosts.json", textOf(sourcePath("tests/data/hosts_v1.json")));
        QVERIFY(runTutti({"hosts", "--json"}).json() == Json::parse(textOf(project.folder() / "hosts.json"))["hosts"]);

        project.write("tutti-stage.json", textOf(sourcePath("tests/data/stage_v1.json")));
        const StageManifest manifest = StageManifest::read(project.folder());
        QVERIFY(manifest.complete && manifest.target.architecture == "sm_90" && manifest.settings.at(0).value == "64");
        QCOMPARE(toText(withNames(manifest.parameters, manifest.sample.at(1))), "tile=16 order=columns");
    }

    void aNewerVersionIsNamedAndLeftAlone() {
        const TestProject project("x = [1]");
        useVersion1(project);
        const Path& folder = project.folder();
        const ScopedVariable settings("TUTTI_CONFIG_DIR", folder / "settings");
        const auto json = [&](const std::string& name, const std::string& key) {
            project.write(name, fmt::format(R"({{"something": ["new"], "{}": 99}})", key));
            return folder / name;
        };
        const auto sqlite = [&](const std::string& name, const std::string& fixture) {
            querySqlite(folder / name, ".read '" + sourcePath("tests/data/" + fixture).string() + "'");
            querySqlite(folder / name, "PRAGMA user_version = 99");
            return folder / name;
        };
        const Path newProject = json("new/p.tutti", "tutti");
        const Path scenario = json("scenario.json", "tutti_scenario");
        const Path hosts = json("settings/hosts.json", "tutti_hosts");
        const Path manifest = json("staged/tutti-stage.json", "tutti_stage");
        const Path results = sqlite("work.sqlite", "results_v2.sql");
        const Path history = sqlite("history.sqlite", "history_v1.sql");
        querySqlite(folder / "old.sqlite", ".read '" + sourcePath("tests/data/results_v1.sql").string() + "'");
        const std::tuple<Path, std::string, int, Words> cases[] = {
            {newProject, "project", 2, {"tune", newProject}},
            {scenario, "scenario", 2, {"simulate", scenario}},
            {scenario, "scenario", 2, {"plan", scenario, "-o", scenario}},
            {hosts, "hosts", 2, {"hosts", "--remove", "a"}},
            {manifest, "staging", 2, {"tune", folder / "staged"}},
            {manifest, "staging", 2, {"stage", folder, "--device", "openmp:0", "-o", folder / "staged"}},
            {results, "results", 2, {"results", results}},
            {results, "results", 2, {"tune", folder, "--device", "openmp:0", "--db", results}},
            {results, "results", 2, {"merge", folder / "old.sqlite", "-o", results}},
            {results, "results", 2, {"merge", results, "-o", folder / "old.sqlite"}},
            {history, "history", 0, {"run", folder, "--device", "openmp:0", "--policy", "heft", "--history", history}}};
        for (const auto& [file, format, status, command] : cases) {
            const std::string before = textOf(file);
            const Output output = runTutti(command);
            CHECK_CONTAINS(output.errors, file.string());
            CHECK_CONTAINS(output.errors, "version 99 of the " + format + " format");
            QCOMPARE(output.status, status);
            QVERIFY(textOf(file) == before);
        }
        const std::string before = textOf(results);
        const std::string online = runHost(folder, "online");
        CHECK_CONTAINS(online, "version 99 of the results format");
        CHECK_CONTAINS(online, "RATE=0.75");
        QVERIFY(textOf(results) == before);
    }
};

int main(int argc, char** argv) {
    SurroundingsTest test(SmallDisk::prepare()); // Before Qt Test starts its watchdog's thread.
    const QCoreApplication application(argc, argv);
    return QTest::qExec(&test, argc, argv);
}

#include "surroundings_test.moc"
