// Project files: what they mean, and how they are refused.
#include "project/examples.h"
#include "project/plan/plan.h"
#include "support/test_project.h"

using namespace tutti;
using namespace tutti::test;

class ProjectTest : public QObject {
    Q_OBJECT

private slots:
    void plansArgumentsAndLaunches() {
        TestProject files("block = [48]\nwide = block * 2\n");
        files.write("k.cl", "");
        files.edit([](Json& kernel) {
            kernel["arguments"][1]["length"] = "n * 2 + warp_size";
            kernel["implementations"].push_back(Json::parse(
                R"({"source": "k.cl", "space": "work.lanai", "size": {"n": 1000}, "block": ["wide", 2], "global": ["n", 7]})"));
        });
        const Project project = Project::load(files.folder());
        const DeviceInfo device{.backend = "opencl", .memoryBytes = 1 << 20, .limits = {.warpSize = 32}};
        const KernelSpec spec = planTasks(project, project.kernel(""), device, {}).at(0).variant({48L});
        QCOMPARE(spec.arguments[1].length, 2032U);
        QCOMPARE(spec.describeLaunch(), "grid 11x4, block 96x2");
        QCOMPARE(spec.compilerArguments(), std::vector<std::string>{"-Dblock=48"});
        QCOMPARE(toText(planTasks(project, project.kernel(""), device, {{"n", "10"}}).at(0).size), "n=10");
        CHECK_CONTAINS(
            errorOf([&] { planTasks(project, project.kernel(""), {.id = "cuda:0", .backend = "cuda"}, {}); }),
            "no implementation for cuda:0");
    }

    void errorsPointAtTheFault() {
        const TestProject files("x = [1]");
        const std::string good = "{\"tutti\": 1, \"kernels\": [{\n"
                                 "  \"name\": \"work\", \"size\": {\"n\": 4},\n"
                                 "  \"arguments\": [{\"name\": \"a\", \"type\": \"int8\", \"value\": \"n\"}],\n"
                                 "  \"implementations\": [{\"source\": \"work.c\", \"space\": \"work.lanai\"}]\n"
                                 "}]}";
        const auto errorWith = [&](const std::string& from, const std::string& to) {
            files.write("work.tutti", std::string(good).replace(good.find(from), from.size(), to));
            return errorOf([&] {
                const Project project = Project::load(files.folder());
                planTasks(project, project.kernel(""), {.backend = "openmp", .memoryBytes = 1000}, {});
            });
        };
        QCOMPARE(errorWith("{", "\xEF\xBB\xBF// A comment.\r\n{"), "no error");
        QCOMPARE(errorWith("\"size\"", "\"budget\": 4e1, \"size\""), "no error");
        const std::vector<std::array<std::string, 3>> cases{
            {"4},", "4}", "3:13: this is not valid JSON"},
            {"\"tutti\": 1", "\"tutti\": 2", "1:2: it has version 2 of the project format"},
            {"\"tutti\": 1, ", "", "1:1: this is not a Tutti project"},
            {"\"size\"", "\"Size\"", "2:19: unknown key \"Size\"; did you mean 'size'?"},
            {"\"size\"", "\"name\"", "2:19: the key \"name\" is given twice"},
            {"\"type\"", "\"tpye\"", "3:31: unknown key \"tpye\""},
            {"int8", "int", "3:31: \"type\" must be one of [\"int8\""},
            {"\"size\"", "\"budget\": 0, \"size\"", "2:19: \"budget\" must be a whole number, 1 or more, not 0"},
            {"\"size\"", "\"samples\": \"7\", \"size\"", "2:19: \"samples\" must be a whole number"},
            {"\"source\": \"work.c\", ", "", "4:23: this must be an object with the key \"source\""},
            {"work.c", "gone.c", "4:24: there is no file"},
            {"\"value\": \"n\"", "\"value\": \"m\"", "3:47: in \"m\": unknown name 'm'"},
            {"\"value\": \"n\"", "\"value\": \"n * 100\"", "3:47: \"n * 100\" is 400, which the type int8 cannot hold"},
            {"\"value\": \"n\"", "\"length\": \"x\", \"access\": \"write\"",
             "3:47: 'a' is an output, so \"x\" cannot depend on tuning parameters"},
            {"\"value\": \"n\"", "\"length\": \"n - 4\"", "3:47: \"n - 4\" is 0, but must be a whole number"},
            {"\"value\": \"n\"", "\"length\": 1e12", "1:26: the arguments, with the copies"},
            {"\"space\"", "\"default\": {\"y\": 1}, \"space\"", "4:44: work.lanai has no parameter 'y'"},
            {"\"space\"", "\"grid\": [1], \"space\"", "4:44: \"grid\" has no meaning here"},
            {"4}", std::string(100, '['), "2:93: values may nest at most 64 deep"},
        };
        for (const auto& [from, to, expected] : cases) {
            CHECK_CONTAINS(errorWith(from, to), std::string("work.tutti:").append(expected));
        }
    }

    void aFolderMustHoldOneProject() {
        const TestProject files("x = [1]");
        files.write("other.tutti", "");
        CHECK_CONTAINS(errorOf([&] { Project::load(files.folder()); }), "name one of other.tutti, work.tutti");
        CHECK_CONTAINS(errorOf([&] { Project::load(files.folder().parent_path()); }), "no .tutti file");
    }

    void aCopyLeavesResultsBehindAndOverwritesNothing() {
        const TestProject files("x = [1]");
        files.write("results.sqlite", "");
        const Path copy = files.folder().parent_path() / "copy";
        const Project original = Project::load(files.folder());
        QVERIFY(!exists(Project::load(copyProject(original, copy)).database()));
        CHECK_CONTAINS(errorOf([&] { copyProject(original, copy); }), "new or empty folder");
    }
};

QTEST_GUILESS_MAIN(ProjectTest)
#include "project_test.moc"
