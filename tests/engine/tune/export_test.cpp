// Exported winners, as an application uses them.
#include "core/process.h"
#include "support/test_project.h"
#include "tune/export/formats.h"

using namespace tutti;
using namespace tutti::test;

namespace {

struct Exported {
    explicit Exported(const TestProject& project, bool withProject = true) {
        const RunControl control;
        winners =
            collectWinners({.project = withProject ? std::optional(Project::load(project.folder())) : std::nullopt,
                            .database = project.database(),
                            .mayRun = [](const std::string&) { return true; }},
                           control, [this](const Warning& warning) { warnings += warning.text; });
    }

    std::vector<DeviceWinners> winners;
    std::string warnings;
};

void tuneSize(TestProject& project, const std::string& size, const std::string& tiles) {
    project.request.settings = {{"n", size}, {"TILE", tiles}};
    project.tune();
}

} // namespace

class ExportTest : public QObject {
    Q_OBJECT

private slots:
    void aProgramCompilesAgainstTheHeader() {
        TestProject project("TILE = [8, 64]\nNOTE = ['*/ \"\\\\?\?/ é']\nfloat_ = [0.5]\nregister = [True]",
                            "if (TILE != n) usleep(8000);");
        project.edit([](Json& kernel) {
            kernel["sizes"] = Json::parse(R"([{"n": 8}, {"n": 64}])");
            kernel["implementations"][0]["macros"] = {"TILE"};
        });
        project.tune();
        project.write("tuned.h", formatWinners(Exported(project).winners, ExportFormat::Header));
        project.write(
            "app.c",
            "#define TILE 5\n#include \"tuned.h\"\n#include \"tuned.h\"\n#include <stdio.h>\n"
            "enum { kept = TILE };\n#undef TILE\n"
            "#if __cplusplus >= 201402L\nstatic_assert(work_lookup(0, 0, 64)->parameters.TILE == 64, \"\");\n#endif\n"
            "int main(void) { const work_config* c = work_lookup(\"openmp\", 0, 8);\n"
            "printf(\"%lld %s %g %lld %s %d|\", c->parameters.TILE, c->parameters.NOTE, c->parameters.float_, "
            "c->parameters.register_, c->flags, c->verified);\n"
            "printf(\"%d %d %d %d\", !work_lookup(0, 0, 9), !work_lookup(0, \"other\", 8), work_common(0, "
            "0)->verified, kept); "
            "}\n");
        for (const char* standard : {"-std=c99", "-std=c++11", "-std=c++17"}) {
            const bool c = standard[6] != '+';
            const Finished built =
                runToEnd({{c ? "cc" : "c++", standard, "-Wall", "-Wextra", "-pedantic", "-Werror", "-x",
                           c ? "c" : "c++", project.folder() / "app.c", "-o", project.folder() / "app"}});
            QCOMPARE(built.output, "");
            QCOMPARE(runToEnd({{project.folder() / "app"}}).output, "8 */ \"\\?\?/ é 0.5 1 -DTILE=8 1|1 1 1 5");
        }
    }

    // CLBlast 422: a winner at one size that is wrong at another.
    void theCommonWinnerIsCheckedOnEverySize() {
        TestProject project("TILE = [4, 16]", "if (n % TILE) out[n - 1] = 0; usleep(TILE == 4 ? 5000 : 0);");
        tuneSize(project, "64", "16");
        tuneSize(project, "24", "4");
        const Exported stored(project, false);
        QVERIFY(!stored.winners.at(0).common);
        CHECK_CONTAINS(stored.warnings, "no one configuration has run correctly on every size");

        const Json json = winnersJson(Exported(project).winners);
        QVERIFY(json["winners"][0]["config"]["TILE"] == 16 && json["winners"][1]["config"]["TILE"] == 4);
        QVERIFY(json["common"][0]["config"]["TILE"] == 4 && json["common"][0]["verified"] == true);
        QCOMPARE(querySqlite(project.database(), "SELECT count(*) FROM results"), "2");
    }

    void followsTheSpaceAsItIsNow() {
        TestProject project("COST = [0, 6]\nEXTRA = 1", "usleep(1000 * COST);");
        project.edit([](Json& kernel) { kernel["implementations"][0]["macros"] = {"COST", "EXTRA"}; });
        project.tune();
        project.write("work.lanai", "COST = [6]\nEXTRA = 1");
        QCOMPARE(formatWinners(Exported(project).winners, ExportFormat::Flags), "-DCOST=6 -DEXTRA=1\n");
        project.write("work.lanai", "COST = [6]\nEXTRA = 2");
        CHECK_CONTAINS(Exported(project).warnings, "other flags or another launch");
        project.write("reference.c", "");
        CHECK_CONTAINS(Exported(project).warnings, "the reference has changed");
    }

    void saysWhatIsUnverified() {
        TestProject project("KIND = ['a b']");
        project.tune();
        QCOMPARE(formatWinners(Exported(project).winners, ExportFormat::Flags), "'-DKIND=a b'\n");
        project.setBody("/* Edited. */");
        const Exported stale(project);
        QVERIFY(!stale.winners.at(0).sizes.at(0).verification.verified);
        CHECK_CONTAINS(stale.warnings, "the source has changed since it was tuned");
        project.setBody("out[0] = 9;");
        project.tune();
        CHECK_CONTAINS(errorOf([&] { const Exported none(project); }), "no winner to export");
    }
};

QTEST_GUILESS_MAIN(ExportTest)
#include "export_test.moc"
