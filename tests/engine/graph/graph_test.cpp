// Reading, unrolling, laying out and editing graphs, and importing IRIS's.
#include "core/random.h"
#include "core/text.h"
#include "graph/graph_devices.h"
#include "graph/graph_layout.h"
#include "project/graph/iris_graph.h"
#include "project/json/json_document.h"
#include "support/graph_project.h"

#include <set>

using namespace tutti;
using namespace tutti::test;

namespace {

GraphPlan planOf(const Path& file, const std::vector<Setting>& settings = {}) {
    return GraphPlan::of(Project::load(file), settings);
}

/// "name<predecessor,predecessor", for each task.
std::string linksOf(const GraphPlan& plan) {
    std::vector<std::string> parts;
    for (const PlannedTask& task : plan.tasks) {
        std::vector<std::string> before;
        std::ranges::transform(plan.predecessorsOf(&task - plan.tasks.data()), std::back_inserter(before),
                               [&](std::size_t other) { return plan.tasks[other].name; });
        parts.push_back(task.name + (before.empty() ? "" : "<" + join(before, ",")));
    }
    return join(parts, " ");
}

std::string edited(const std::string& text, const std::string& place, const std::string& key, const Json& value) {
    return JsonDocument(text, "t").withMember(text, Json::json_pointer(place), key, value);
}

} // namespace

class GraphTest : public QObject {
    Q_OBJECT

private slots:
    void dependenciesFollowFromTheBuffers() {
        const GraphProject project(R"(
            {"name": "ab", "kernel": "add", "arguments": {"from": "a", "to": "b"}},
            {"name": "ac", "kernel": "add", "arguments": {"from": "a", "to": "c"}},
            {"name": "low", "kernel": "add", "size": {"n": 4}, "arguments": {"from": "b", "to": "d"}},
            {"name": "high", "kernel": "add", "size": {"n": 4}, "arguments": {"from": "c", "to": "d + 4"}},
            {"name": "back", "copy": "d + 3", "to": "a", "length": 2},
            {"after": "low"}, {"after": "join"})");
        QCOMPARE(linksOf(planOf(project.file())), "ab ac low<ab high<ac back<ab,ac,low,high join<low join #2<join");
    }

    void choleskyUnrollsToItsKnownCounts() {
        for (const std::size_t tiles : {1, 3, 10}) {
            const GraphPlan plan = planOf(sourcePath("projects/cholesky"), {{"tiles", std::to_string(tiles)}});
            QCOMPARE(plan.tasks.size(), tiles * (tiles + 1) * (tiles + 2) / 6);
            const GraphLayout layout = GraphLayout::of(plan);
            QCOMPARE(layout.columns.size(), 3 * tiles - 2);
            // A gemm waits for two solves, a syrk and a trsm for one task; and each but a tile's first for the one
            // before.
            QCOMPARE(layout.dependencies, (tiles - 1) * tiles * (tiles + 1) / 2);
        }
    }

    void aLayoutRunsLeftToRightAndOverlapsNothing() {
        for (std::uint64_t seed = 0; seed < 30; ++seed) {
            Random random(seed);
            GraphPlan plan = planOf(sourcePath("projects/saxpy"));
            plan.tasks.assign(1 + random.below(400), {});
            std::vector<tasks::GraphNode> nodes(plan.tasks.size());
            for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
                std::generate_n(std::back_inserter(nodes[task].after), task == 0 ? 0 : random.below(1 + seed % 4),
                                [&] { return random.below(task); });
                if (seed % 3 == 0) { // Parts and then the whole, which takes joins.
                    nodes[task].touches = {{0, task % 100 < 80 ? tasks::Touch{task % 100, 1, false, true}
                                                               : tasks::Touch{0, 80, true, false}}};
                }
            }
            plan.links = tasks::linkGraph(nodes);
            const GraphLayout layout = GraphLayout::of(plan);
            std::set<std::pair<std::size_t, double>> cells;
            for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
                const auto [column, row] = layout.cells[task];
                QVERIFY(cells.emplace(column, row).second && row + 1 <= static_cast<double>(layout.rows) &&
                        layout.rows <= 64);
                QVERIFY(std::ranges::all_of(plan.predecessorsOf(task), [&](std::size_t before) {
                    return layout.cells[before].column < layout.cells[task].column;
                }));
            }
        }
    }

    void aGpuIsUsedThroughOneBackEnd() {
        const auto kept = [](const char* project, const std::string& policy) {
            DeviceInfo cuda = presetDevice("h100");
            cuda.id = "cuda:0";
            DeviceInfo opencl = cuda;
            opencl.id = "opencl:1";
            opencl.backend = "opencl";
            std::vector devices{cuda, opencl};
            dropSecondWays(planOf(project), {policy}, devices);
            return devices.size();
        };
        const GraphProject onlyOpenCl("");
        QCOMPARE(kept(sourcePath("projects/saxpy").c_str(), "heft"), 1U);
        QCOMPARE(kept(sourcePath("projects/saxpy").c_str(), "opencl:1"), 2U);
        QCOMPARE(kept(onlyOpenCl.file().c_str(), "heft"), 2U);
    }

    void anOverrideSinglesOutATask() {
        const GraphProject project(
            R"j({"for": {"k": "range(2)"}, "kernel": "add", "policy": "sdq", "arguments": {"from": "a", "to": "b"}})j",
            R"(, "overrides": {"add k=1": {"policy": "cpu"}, "add k=5": {"policy": "gpu"}})");
        const GraphPlan plan = planOf(project.file());
        QCOMPARE(plan.tasks[0].policy + " " + plan.tasks[1].policy, "sdq cpu");
        QCOMPARE(plan.project.warnings.at(0).text, "there is no task 'add k=5' to override");
    }

    void badGraphsAreRefusedWithTheirPlace_data() {
        QTest::addColumn<QString>("tasks");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* tasks, const char* message) { QTest::newRow(message) << tasks << message; };
        row(R"({"name": "x", "steps": [], "after": "z"}, {"name": "y", "steps": [], "after": "x"}, {"name": "z", "steps": [], "after": "y"})",
            "test.tutti:4:1: these tasks wait for each other in a cycle: 'x' → 'z' → 'y' → 'x'");
        row(R"({"kernel": "ad"})", "test.tutti:4:2: the project has no kernel 'ad'; it has add, trouble");
        row(R"({"kernel": "add"})", "the graph has no buffer 'from'");
        row(R"({"kernel": "add", "arguments": {"from": "a", "too": "b"}})", "no argument 'too'; did you mean 'to'?");
        row(R"({"kernel": "add", "arguments": {"from": "a + 1", "to": "b"}})",
            "8 elements from element 1 do not lie within 'a'");
        row(R"({"kernel": "add", "size": {"m": 1}})", "kernel 'add' has no size 'm'");
        row(R"({"steps": [], "after": "nobody"})", "there is no task 'nobody' to come after");
        row(R"({"fetch": "a", "to": "b"})", "this is a fetch");
        row(R"({"copy": "a"})", R"(this needs a "kernel", or "copy" with "to")");
        row(R"j({"for": {"k": "range(10**9)"}, "steps": []})j", "at most 20,000,000 turns");
        row(R"({"for": {"k": "3"}, "steps": []})", "test.tutti:4:");
    }

    void badGraphsAreRefusedWithTheirPlace() {
        QFETCH(QString, tasks);
        QFETCH(QString, message);
        const GraphProject project(tasks.toStdString());
        CHECK_CONTAINS(errorOf([&] { planOf(project.file()); }), message.toStdString());
    }

    void anEditKeepsTheRestOfTheText() {
        const std::string text =
            "{\n  // Why.\n  \"a\": 12,\n  \"list\": [{\"x\": 1.5}, {}, {\"y\": [1], \"z\": \"}\"}] /* End. */\n}";
        const auto with = [&](const std::string& from, const std::string& to) {
            return QString::fromStdString(text).replace(from.c_str(), to.c_str()).toStdString();
        };
        QCOMPARE(edited(text, "", "a", "b"), with("12", "\"b\""));
        QCOMPARE(edited(text, "", "new", Json{{"k", 1}}), with("] /*", "],\n  \"new\": {\"k\": 1} /*"));
        QCOMPARE(edited(text, "/list/0", "x", 2), with("1.5", "2"));
        QCOMPARE(edited(text, "/list/0", "w", true), with("1.5", "1.5, \"w\": true"));
        QCOMPARE(edited(text, "/list/0", "x", {}), with("\"x\": 1.5", ""));
        QCOMPARE(edited(text, "/list/1", "k", 1), with("{}", "{\"k\": 1}"));
        QCOMPARE(edited(text, "/list/2", "y", {}), with("\"y\": [1], ", ""));
        QCOMPARE(edited(text, "/list/2", "z", {}), with(", \"z\": \"}\"", ""));
        QCOMPARE(edited(text, "/list/2", "absent", {}), text);
    }

    void theImportedExampleIsWhatImportMakes() {
        const GraphPlan direct = planOf(sourcePath("projects/imported/diamond.json"));
        QCOMPARE(linksOf(direct), linksOf(planOf(sourcePath("projects/imported"))));
        CHECK_CONTAINS(linksOf(direct), "left<upload right<upload join<left,right");
    }

    void theGraphsOfIrisImport() {
        const auto folder = sharedData("iris");
        if (!folder) {
            QSKIP("The public test data is absent.");
        }
        int graphs = 0;
        for (const Path& file : std::filesystem::directory_iterator(*folder)) {
            if (const Json json = Json::parse(textOf(file)); json.contains("iris-graph")) {
                QCOMPARE(planOf(file).tasks.size(), json["iris-graph"]["graph"]["tasks"].size());
                ++graphs;
            }
        }
        QCOMPARE(graphs, 10);
        const GraphPlan dagger = planOf(*folder / "dagger_100.json");
        QCOMPARE(dagger.tasks.size(), 102U);
        QCOMPARE(dagger.project.warnings.size(), 5U);
        CHECK_CONTAINS(dagger.project.warnings[0].text, "which does not exist");
    }
};

QTEST_GUILESS_MAIN(GraphTest)
#include "graph_test.moc"
