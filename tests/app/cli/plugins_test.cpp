// Plugins from the command line: consent, installing, refusals, misbehaviour, and building against an installation.
#include "core/process.h"
#include "support/graph_project.h"

using namespace tutti;
using namespace tutti::test;

namespace {

constexpr const char* oneAdd = R"({"name": "only", "kernel": "add", "arguments": {"from": "a", "to": "b"}})";

Path threshold() {
    return tuttiPrefix() / "plugins/libthreshold.so";
}

/// A copy of the threshold plugin with each `from` replaced.
Path altered(const Path& folder, const std::string& from, const std::string& to) {
    Path file = folder / "libaltered.so";
    saveFile(file, QByteArray::fromStdString(textOf(threshold()))
                       .replace(QByteArray::fromStdString(from), QByteArray::fromStdString(to))
                       .toStdString());
    return file;
}

std::string refusalOf(const Path& file) {
    const Output output = runTutti({"plugins", "--add", file});
    return output.status == 2 ? output.errors : "not refused";
}

} // namespace

class PluginsTest : public QObject {
    Q_OBJECT

private slots:
    void theThresholdExampleRuns() {
        const GraphProject scratch("");
        const Json answer = runTutti({"run", sourcePath("projects/saxpy"), "--plugin", threshold(), "--policy",
                                      "threshold", "--explain", "--json"})
                                .json();
        QVERIFY(answer["verified"] == true);
        CHECK_CONTAINS(answer["placements"][0]["reason"], "8 work-items are not over 16, so it wants a CPU");
        CHECK_CONTAINS(answer["placements"][1]["reason"], "32 work-items are over 16, so it wants a GPU");
    }

    void aProjectLoadsNoPluginWithoutConsent() {
        const GraphProject project(oneAdd, R"(, "policy": "mine")");
        const Path mark = project.folder() / "loaded";
        const Path library = project.buildPolicy(
            "mine",
            fmt::format(R"(return {{}}; }} static inline bool ran = fopen("{}", "w"); void f() {{)", mark.string()));
        const Output without = runTutti({"run", project.file(), "--json"});
        CHECK_CONTAINS(without.errors, "loaded only with your consent: give --plugin " + library.string());
        QVERIFY(without.json()["policy"] == "heft");
        QCOMPARE(runTutti({"run", project.file(), "--policy", "mine"}).status, 2);
        QVERIFY(!exists(mark));

        QVERIFY(runTutti({"plugins", "--add", library, "--json"}).json().back()["name"] == "mine");
        QVERIFY(exists(mark) && remove(library));
        QVERIFY(runTutti({"run", project.file(), "--json"}).json()["policy"] == "mine");
        QVERIFY(runTutti({"plugins", "--remove", "mine", "--json"}).json().back()["file"].is_null());
        CHECK_CONTAINS(runTutti({"run", project.file()}).errors, "there is no device policy 'mine'");
    }

    void whatIsNoUsablePluginIsRefusedWithTheReason() {
        const GraphProject project("");
        const Path& folder = project.folder();
        CHECK_CONTAINS(refusalOf(folder / "k.c"), "k.c: error: this is not a plugin: it is not a shared library");
        QCOMPARE(compileAgainstTutti({"cc", "-fPIC", "-shared", folder / "k.c", "-o", folder / "libk.so"}), "");
        CHECK_CONTAINS(refusalOf(folder / "libk.so"), "this library is not a plugin");
        saveFile(folder / "libshort.so", textOf(threshold()).substr(0, 5000));
        CHECK_CONTAINS(refusalOf(folder / "libshort.so"), "cut short");
        CHECK_CONTAINS(refusalOf(altered(folder, "TUTTI PLUGIN 1", "TUTTI PLUGIN 7")),
                       "version 7 of the policy interface");
        CHECK_CONTAINS(refusalOf(project.buildPolicy("heft", "return {};")), "belongs to one of Tutti's own");
        CHECK_CONTAINS(refusalOf(project.buildPolicy("early", "return {}; } Mine() { std::abort();")),
                       "a process that loaded this plugin was ended by signal 6");
        CHECK_CONTAINS(refusalOf(project.writePolicy("broken", "nonsense")), "broken.cpp:6:");
        if (findTuttiProgram("tutti-plugin")) {
            CHECK_CONTAINS(refusalOf(altered(folder, "org.tutti.Policy/1", "org.other.Widget/1")),
                           "has the interface 'org.other.Widget/1'");
            // Qt's note holds the format's version, and then Qt's major and minor ones.
            const std::string note("qt-project!\0\1", 13);
            const std::string own{QT_VERSION_MAJOR, QT_VERSION_MINOR};
            CHECK_CONTAINS(refusalOf(altered(folder, note + own, note + std::string{5, 15})), "Qt 5.15");
            CHECK_CONTAINS(refusalOf(altered(folder, note + own, note + std::string{6, 99})), "Qt 6.99");
        }
        QVERIFY(!exists(folder / "installed"));
    }

    void aPolicyThatMisbehavesEndsTheRun() {
        const GraphProject project(oneAdd);
        for (const auto& [body, message] :
             {std::pair("std::abort();", "(Aborted) in policy 'bad'"),
              {"for (volatile int i = 0;;) i = 1;", "policy 'bad' has not decided within 500.0 ms"},
              {R"(throw std::runtime_error("unsure");)", "task 'only' failed: policy 'bad' failed: unsure"}}) {
            const Output output = runTutti({"run", project.file(), "--plugin", project.buildPolicy("bad", body),
                                            "--policy", "bad", "--timeout", "0.5"});
            CHECK_CONTAINS(output.errors, message);
            QCOMPARE(output.status, 1);
        }
        const Json both = runTutti({"compare", project.file(), "--plugin", project.buildPolicy("bad", "std::abort();"),
                                    "--policy", "bad", "--policy", "ftf", "--json"})
                              .json();
        QVERIFY(both["policies"][0]["killed"] == 1 && both["policies"][1]["makespans_ms"].size() == 5 &&
                both["best"] == "ftf");
        const Json wild = runTutti({"run", project.file(), "--plugin", project.buildPolicy("wild", "return {{99}};"),
                                    "--policy", "wild", "--explain", "--json"})
                              .json();
        CHECK_CONTAINS(wild["placements"][0]["reason"], "no such device can run it, so the first that can does");
    }

    void theTemplateBuildsAgainstAnInstallation() {
        const GraphProject project(oneAdd);
        const Path prefix = project.folder() / "pre fix";
        const Path mine = project.folder() / "mine";
        const auto succeeds = [](const std::vector<std::string>& command) {
            const Finished finished = runToEnd({command});
            return finished.exit.succeeded() ? "" : finished.output + finished.exit.describe();
        };
        QCOMPARE(succeeds({"cmake", "--install", tuttiPrefix(), "--prefix", prefix}), "");
        QCOMPARE(succeeds({prefix / "bin/tutti", "plugins", "--new", mine}), "");
        for (const std::string qt : {"-UTUTTI_PLUGIN_QT", "-DTUTTI_PLUGIN_QT=OFF"}) {
            QCOMPARE(succeeds({"cmake", "-G", "Ninja", "-S", mine, "-B", mine / "build",
                               "-DCMAKE_PREFIX_PATH=" + prefix.string(), qt}),
                     "");
            QCOMPARE(succeeds({"cmake", "--build", mine / "build"}), "");
            const Path library = mine / "build/libpolicy.so";
            QCOMPARE(textOf(library).find("libQt6Core") != std::string::npos, qt.starts_with("-U"));
            CHECK_CONTAINS(runToEnd({{prefix / "bin/tutti", "run", project.file(), "--plugin", library, "--policy",
                                      "my_policy:backend=opencl", "--explain"}})
                               .output,
                           "my_policy: it prefers opencl");
        }
        saveFile(mine / "main.c",
                 "#include <iris/iris.h>\nint main(void) { return iris_init(0, 0, 1) || iris_finalize(); }");
        QCOMPARE(succeeds({"cc", mine / "main.c", "-I", prefix / "include", "-L", prefix / "lib", "-liris", "-o",
                           mine / "main"}),
                 "");
        QCOMPARE(succeeds({"env", "LD_LIBRARY_PATH=" + (prefix / "lib").string(), mine / "main"}), "");
    }
};

QTEST_GUILESS_MAIN(PluginsTest)
#include "plugins_test.moc"
