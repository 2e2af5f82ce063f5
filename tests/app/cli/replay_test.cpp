// tutti results, replay and merge, and strategies that are plugins.
#include "support/graph_project.h"
#include "support/test_project.h"

#include <set>

using namespace tutti;
using namespace tutti::test;

class ReplayTest : public QObject {
    Q_OBJECT

    std::string file(const char* name) const { return folder_.path() / name; }
    static std::string genetic() {
        return findTuttiProgram("tutti").value().parent_path() / "../plugins/libgenetic.so";
    }

    /// Row 20 x + y, under a title. Row 147 is the fastest, and those with y = 19 fail.
    void writeSpace(const char* name, const std::function<double(double)>& scale) const {
        std::string text = "A bowl\n\nx;y;time_ms\n";
        for (int row = 0; row < 400; ++row) {
            const int x = row / 20;
            const int y = row % 20;
            text += fmt::format("{};{};{}\n", x, y,
                                y == 19 ? "" : fmt::format("{}", scale(1 + (x - 7) * (x - 7) + (y - 7) * (y - 7))));
        }
        saveFile(file(name), text);
    }

    Json runs(const char* name, std::vector<std::string> options) const {
        options.insert(options.begin(), {"replay", file(name), "--json"});
        return runTutti(options).json().at("runs");
    }

    TemporaryFolder folder_;
    ScopedVariable plugins_{"TUTTI_PLUGIN_DIR", folder_.path() / "plugins"};

private slots:
    void initTestCase() {
        writeSpace("bowl.csv", [](double time) { return time; });
        writeSpace("steep.csv", [](double time) { return 3 * time * time; });
    }

    void everyStrategyReplaysDistinctRowsBySeed() {
        for (const char* strategy : {"auto", "random", "pro", "genetic:population=8"}) {
            const std::vector<std::string> options{"--strategy", strategy, "--plugin", genetic(), "--budget", "60"};
            const auto with = [&](const char* name, std::vector<std::string> more) {
                more.insert(more.end(), options.begin(), options.end());
                return runs(name, more);
            };
            const Json three = with("bowl.csv", {"--seed", "4", "--repeats", "3"});
            QCOMPARE(three.size(), 3U);
            QCOMPARE(three[0]["rows"].get<std::set<int>>().size(), 60U);
            QVERIFY(three[0]["rows"] != three[1]["rows"]);
            QVERIFY(with("steep.csv", {"--seed", "6"})[0]["rows"] ==
                    three[2]["rows"]); // Only the order of times counts.
            QVERIFY2(strategy == std::string("random") || three[0]["score"] >= 0.5, strategy);
        }
        QCOMPARE(runs("bowl.csv", {"--budget", "999"})[0]["rows"].size(), 400U);
        QVERIFY(runs("bowl.csv", {"--budget", "3", "--prior", file("steep.csv")})[0]["rows"][0] == 147);
    }

    void aStrategyThatMisbehavesIsAnError() {
        saveFile(file("bad.cpp"), R"cpp(#include <tutti/policy.hpp>
            using namespace tutti::policy;
            struct Bad : SearchStrategy {
                bool crash = false;
                void configure(const Parameters& parameters) override { crash = parameters.integer("crash") != 0; }
                void start(const SearchSpace&) override {}
                std::vector<std::size_t> ask(std::size_t) override { return {crash ? *static_cast<volatile std::size_t*>(nullptr) : 400}; }
                void tell(std::size_t, double) override {}
            };
            TUTTI_POLICY(Bad, R"({"name": "bad", "kind": "strategy", "parameters": [{"name": "crash", "type": "integer", "default": 0}]})"))cpp");
        QCOMPARE(compileAgainstTutti({"c++", "-fPIC", "-shared", file("bad.cpp"), "-o", file("libbad.so")}), "");
        for (const auto& [strategy, cause] :
             {std::pair("bad", "400"), {"bad:crash=1", "Segmentation fault"}, {"good", "unknown strategy 'good'"}}) {
            const Output output = runTutti(
                {"replay", file("bowl.csv"), "--budget", "5", "--plugin", file("libbad.so"), "--strategy", strategy});
            QVERIFY(output.status > 0);
            CHECK_CONTAINS(output.errors, cause);
        }
    }

    void aPluginTunesAndResumes() {
        const TestProject project("x = range(30)");
        const std::vector<std::string> command{"tune",     project.folder(), "--strategy", "genetic:population=3",
                                               "--plugin", genetic(),        "--budget",   "6",
                                               "--json"};
        QVERIFY(runTutti(command).json()["measured"] == 6);
        QVERIFY(runTutti(command).json()["reused"] == 6);
        QVERIFY(runTutti({"merge", project.database(), project.database(), "-o", file("all.sqlite"), "--json"})
                    .json()["added"] == 6);
        QVERIFY(runTutti({"results", file("all.sqlite"), file("bowl.csv"), "--json"}).json()["rows"] == 406);
    }

    void aProjectsLimitsHoldWithoutTuningAgain() {
        TestProject project("COST = [0, 10, 20]", "usleep(COST * 1000);");
        project.request.limits = {"COST < 15"};
        project.tune();
        project.edit([](Json& kernel) { kernel["limits"] = {"COST > 0"}; });
        QVERIFY(runTutti({"results", project.folder(), "--json"}).json()["experiments"][0]["best"]["config"]["COST"] ==
                10);
        QCOMPARE(runTutti({"export", project.folder(), "--format", "flags"}).out, "-DCOST=10\n");
        QCOMPARE(runTutti({"export", project.folder(), "--format", "flags", "--objective", "max:time_ms"}).out,
                 "-DCOST=20\n");
        CHECK_CONTAINS(runTutti({"tune", project.folder(), "--limit", "COST = 7"}).errors,
                       "no valid configuration keeps the limit COST = 7");
    }

    void resultsConvertsAndExplains() {
        QCOMPARE(runTutti({"results", file("bowl.csv"), "--t4", file("bowl.json")}).status, 0);
        const Json answer = runTutti({"results", file("bowl.json"), "--limit", "x > 8", "--analyze", "--json"}).json();
        QVERIFY(answer["rows"] == 400 && answer["failed"] == 20 && answer["best"]["time_ms"] == 5);
        QCOMPARE(answer["best"]["config"].dump(), R"({"x":9,"y":7})");
        QVERIFY(answer["experiments"][0]["failure_regions"][0]["region"] == "y = 19");
        const Output onto = runTutti({"results", file("bowl.csv"), "--csv", file("bowl.csv")});
        QVERIFY(onto.status == 2 && textOf(file("bowl.csv")).starts_with("A bowl"));
    }
};

QTEST_GUILESS_MAIN(ReplayTest)
#include "replay_test.moc"
