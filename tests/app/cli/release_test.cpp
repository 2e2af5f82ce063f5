// What users have from release 0.1.0 keeps working: stored files, the keys of --json, and programs built against it.
#include "core/process.h"
#include "core/text.h"
#include "store/result_reader.h"
#include "store/reuse_key.h"
#include "support/support.h"

#include <fmt/format.h>
#include <set>
#include <sstream>

using namespace tutti;
using namespace tutti::test;

namespace {

namespace fs = std::filesystem;

Path released(const std::string& name) {
    return sourcePath("tests/data/release_0.1.0/" + name);
}

std::vector<std::string> wordsIn(const std::string& text) {
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

/// Adds the path of each key. An empty list stands for every path below it.
void collectKeys(const Json& json, const std::string& path, std::set<std::string>& keys) {
    keys.insert(json.is_array() && json.empty() ? path + "/*/..." : path);
    keys.insert(path);
    if (json.is_structured()) {
        for (const auto& [key, value] : json.items()) {
            collectKeys(value, path + "/" + (json.is_array() ? "*" : key), keys);
        }
    }
}

/// What the command printed if it failed, and else nothing.
std::string failureOf(const std::vector<std::string>& command) {
    const Finished finished = runToEnd({command});
    return finished.exit.succeeded() ? "" : finished.output + finished.exit.describe();
}

/// A library whose debugging information has every public type, and the signature of each released C function.
std::string describeHeaders(const Path& headers, const Path& library) {
    std::string source;
    for (const char* name : {"tutti/online.h", "tutti/online.hpp", "tutti/policy.hpp", "tutti/profiling.h",
                             "tutti/profiling.hpp", "tutti/runtime.hpp", "iris/iris.h", "iris/rt/Command.h",
                             "iris/rt/Device.h", "iris/rt/Policy.h", "iris/rt/Task.h"}) {
        source += fmt::format("#include <{}>\n", name);
    }
    for (const std::string& symbol :
         wordsIn(textOf(released("libtutti.symbols")) + textOf(released("libiris.symbols")))) {
        if (!symbol.starts_with("_Z") && symbol.find("_mpi") == std::string::npos) {
            source += fmt::format("decltype(&{0}) signature_of_{0};\n", symbol);
        }
    }
    const Path file = library.parent_path() / "headers.cpp";
    saveFile(file, source);
    return failureOf({"c++", "-std=c++20", "-g", "-fno-eliminate-unused-debug-types", "-femit-class-debug-always",
                      "-fPIC", "-shared", "-I", headers, file, "-o", library});
}

} // namespace

class ReleaseTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        folder_.emplace();
        fs::current_path(folder_->path());
        cache_.emplace("TUTTI_CACHE_DIR", folder_->path() / "cache");
        fs::copy(released("project"), "project");
    }

    void cleanup() { fs::current_path("/"); }

    void theDatabaseOpensWholeAndUnchanged() {
        restoreDatabase();
        const std::string before = textOf(database_);
        const Json read = runTutti({"results", "project", "--csv", "all.csv", "--json"}).json();
        QCOMPARE(read["rows"].get<int>(), 6);
        QCOMPARE(dumpJson(read["best"]["config"]), R"({"STEP":64,"ROUNDS":10})");
        const auto inSqlite = [&](const std::string& query) {
            return runToEnd({{"sqlite3", ":memory:", ".import --csv all.csv exported",
                              fmt::format("ATTACH '{}' AS stored", database_.string()), query}})
                .output;
        };
        saveFile("all.csv", replaced(textOf("all.csv"), "STEP", "stride")); // SQLite would take it for "step".
        QCOMPARE(
            inSqlite(
                "SELECT count(*) FROM results JOIN exported ON json_extract(configuration, '$.STEP') = stride + 0 AND "
                "json_extract(configuration, '$.ROUNDS') = ROUNDS + 0 AND round(time_ms * 1e6) = time_ns AND "
                "samples + 0 = sample_count AND results.status = exported.status"),
            "6\n");
        QCOMPARE(runTutti({"export", "project", "--format", "flags"}).out, "-DSTEP=64 -DROUNDS=10 -O1\n");
        QVERIFY(textOf(database_) == before);
    }

    void theReuseKeyIsTheReleasedOne() {
        restoreDatabase();
        const Experiment stored = ResultReader(database_).experiments().at(0);
        QCOMPARE(reuseKeyOf(stored), "8c5619117d7436b669b8fe3f5c926ae8");

        QCOMPARE(runTutti({"tune", "project", "--device", "openmp:0", "--db", "new.sqlite", "--budget", "1"}).status,
                 0);
        Json conditions = ResultReader("new.sqlite").experiments().at(0).conditions;
        conditions.erase("checks");
        QCOMPARE(dumpJson(conditions), dumpJson(stored.conditions));
    }

    void aStoredWinnerMustPassTheNewChecks() {
        restoreDatabase();
        // The results become this machine's.
        runTutti({"tune", "project", "--device", "openmp:0", "--db", "new.sqlite", "--budget", "1"});
        Experiment here = ResultReader("new.sqlite").experiments().at(0);
        here.conditions.erase("checks");
        querySqlite(database_, fmt::format("ATTACH 'new.sqlite' AS new; UPDATE experiments SET key = '{}', (device, "
                                           "device_name) = (SELECT device, device_name FROM new.experiments)",
                                           reuseKeyOf(here)));

        const Output output = runTutti({"tune", "project", "--device", "openmp:0", "--budget", "1", "--json"});
        QVERIFY2(output.status == 0, output.errors.c_str());
        QCOMPARE(dumpJson(output.json()["best"]["config"]), R"({"STEP":1,"ROUNDS":10})");
        QCOMPARE(querySqlite(database_, "SELECT count(*), sum(status = 'wrong_result') FROM current_results"), "6|3");
    }

    void theStagedFolderIsTunedWithNoCompiler() {
#ifndef __x86_64__
        QSKIP("Its code is for x86-64.");
#endif
        fs::copy(released("staged"), "staged", fs::copy_options::recursive);
        const ScopedVariable compiler("CC", "false");
        const Output output = runTutti({"tune", "staged", "--strategy", "exhaustive", "--json"});
        QVERIFY2(output.status == 0, output.errors.c_str());
        const Json counts = output.json()["counts"];
        QCOMPARE(counts["ok"].get<int>() + counts["wrong_result"].get<int>(), 6);
    }

    void noKeyOfJsonVanishes() {
        for (const char* example : {"saxpy", "imported", "scenarios"}) {
            fs::copy(sourcePath("projects") / example, example, fs::copy_options::recursive);
        }
        fs::copy(sourcePath("tests/data/scenario_v1.json"), "scenario.json");
        const ScopedVariable settings("TUTTI_CONFIG_DIR", folder_->path());
        std::istringstream lines(textOf(released("json_keys.txt")));
        std::string command;
        std::set<std::string> keys;
        std::string missing;
        for (std::string line; std::getline(lines, line);) {
            if (line.starts_with(' ')) {
                const std::string key = trimmed(line);
                const bool inEmptyList = keys.contains(key.substr(0, key.rfind("/*/")) + "/*/...");
                missing += keys.contains(key) || inEmptyList ? "" : fmt::format("{} lacks {}\n", command, key);
                continue;
            }
            command = line;
            if (command == "hosts") { // It comes last, since other commands would ask these hosts for their devices.
                fs::copy(sourcePath("tests/data/hosts_v1.json"), "hosts.json");
            }
            const Output output = runTutti(wordsIn(command + " --json"));
            QVERIFY2(!output.out.empty(), (command + ": " + output.errors).c_str());
            keys.clear();
            collectKeys(output.json(), "", keys);
        }
        QCOMPARE(missing, "");
    }

    void theLibrariesExportEverySymbol() {
        for (const std::string library : {"libtutti", "libiris"}) {
            const Path file = tuttiPrefix() / "lib" / (library + ".so.0");
            const std::vector<std::string> exported = wordsIn(runToEnd({{"nm", "-D", "--defined-only", file}}).output);
            std::vector<std::string> missing = wordsIn(textOf(released(library + ".symbols")));
            std::erase_if(missing, [&](const std::string& symbol) { return std::ranges::count(exported, symbol) > 0; });
            QCOMPARE(join(missing, " "), "");
        }
    }

    void thePublicTypesKeepTheirLayouts() {
        const auto differences = [](const char* library) {
            const Finished finished =
                runToEnd({{"abidiff", "--non-reachable-types", "--no-added-syms", "old.so", library}});
            const bool changed =
                finished.output.find("[C]") != std::string::npos || finished.output.find("[D]") != std::string::npos;
            return changed || (finished.exit.code & 3) != 0 ? finished.output : ""; // The low bits are its own errors.
        };
        QCOMPARE(describeHeaders(released("include"), folder_->path() / "old.so"), "");
        QCOMPARE(describeHeaders(tuttiPrefix() / "include", folder_->path() / "new.so"), "");
        QCOMPARE(differences("new.so"), "");

        // The comparison must notice a struct that grows.
        fs::copy(released("include"), "grown", fs::copy_options::recursive);
        const Path header = "grown/tutti/runtime.hpp";
        saveFile(header, replaced(textOf(header), "struct Options {", "struct Options { int added = 0;"));
        QCOMPARE(describeHeaders("grown", folder_->path() / "grown.so"), "");
        CHECK_CONTAINS(differences("grown.so"), "Options");
    }

    void aProgramBuiltWithTheOldHeadersRuns() {
        const Path libraries = tuttiPrefix() / "lib";
        const Path sources = sourcePath("tests/data/iris");
        const std::string headers = "-I" + released("include").string();
        QCOMPARE(failureOf({"cc", headers, "-Dtrue=1", "-Dfalse=0", sources / "program.c", "-L", libraries,
                            "-Wl,-rpath," + libraries.string(), "-liris", "-o", "program"}),
                 "");
        QCOMPARE(failureOf({"cc", headers, "-fopenmp", "-fPIC", "-shared", sources / "kernel.openmp.c", "-o",
                            "kernel.openmp.so"}),
                 "");
        QCOMPARE(failureOf({"c++", headers, "-fPIC", "-shared", sources / "policy.cpp", "-o", "libends.so"}), "");
        const ScopedVariable architectures("IRIS_ARCHS", "openmp");
        QCOMPARE(failureOf({"./program"}), "");
    }

private:
    void restoreDatabase() const { querySqlite(database_, ".read '" + released("results.sql").string() + "'"); }

    const Path database_ = "project/results.sqlite";
    std::optional<TemporaryFolder> folder_;
    std::optional<ScopedVariable> cache_;
};

QTEST_GUILESS_MAIN(ReleaseTest)
#include "release_test.moc"
