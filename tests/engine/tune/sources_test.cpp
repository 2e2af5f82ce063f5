// What runs is what the user wrote: parameters take effect, and no edit of a header goes unseen.
#include "core/process.h"
#include "core/text.h"
#include "device/dependencies.h"
#include "support/test_project.h"

#include <rapidcheck.h>

using namespace tutti;
using namespace tutti::test;

namespace {

void include(const TestProject& project, const std::string& lines) {
    project.write("work.c", lines + "\n" + textOf(project.folder() / "work.c"));
}

std::size_t workingVariants(const TestProject& project) {
    return project.tune().devices.at(0).summary.counts[Status::Ok];
}

} // namespace

class SourcesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { setenv("RC_PARAMS", "seed=1 max_success=40", 0); }

    void anEditOfAnyHeaderIsNoticed_data() {
        QTest::addColumn<QByteArray>("variable");
        QTest::addColumn<QByteArray>("lines");
        QTest::newRow("CPATH") << QByteArray("CPATH") << QByteArray("#include <offset.h>");
        QTest::newRow("C_INCLUDE_PATH") << QByteArray("C_INCLUDE_PATH") << QByteArray("#include \"offset.h\"");
        QTest::newRow("named by a macro")
            << QByteArray("CPATH") << QByteArray("#define HEADER(name) <name.h>\n#include HEADER(offset)");
    }

    void anEditOfAnyHeaderIsNoticed() {
        QFETCH(QByteArray, variable);
        QFETCH(QByteArray, lines);
        const TestProject project("x = [0]", "out[0] += OFFSET;");
        const TemporaryFolder elsewhere;
        const ScopedVariable path(variable.constData(), elsewhere.path());
        include(project, lines.toStdString());
        saveFile(elsewhere.path() / "offset.h", "#define OFFSET 0\n");
        QCOMPARE(workingVariants(project), 1U);
        QCOMPARE(project.tune().measured(), 0U);
        saveFile(elsewhere.path() / "offset.h", "#define OFFSET 1\n");
        QCOMPARE(workingVariants(project), 0U);
    }

    void aParameterBeatsAHeadersDefine_data() {
        QTest::addColumn<std::string>("header");
        QTest::newRow("include guard") << std::string("#ifndef TILE_H\n#define TILE_H\n#define TILE 4\n#endif\n");
        QTest::newRow("pragma once") << std::string("#pragma once\n  #  define TILE \\\n 4\n");
        QTest::newRow("for one platform") << std::string("#if defined(__linux__)\n#define TILE 4\n#endif\n");
        QTest::newRow("a fallback") << std::string("#ifndef TILE\n#define TILE 4\n#endif\n");
        QTest::newRow("a header's header") << std::string("#include \"inner.h\"\n");
    }

    void aParameterBeatsAHeadersDefine() {
        QFETCH(std::string, header);
        const TestProject project("TILE = [8, 16]", R"(printf("%d on line %d\n", TILE, __LINE__);)");
        project.write("tile.h", header);
        project.write("inner.h", "#define TILE 4");
        include(project, "#include \"tile.h\"\n#include \"tile.h\"");
        QCOMPARE(workingVariants(project), 2U);
        CHECK_CONTAINS(project.results().at(0).log, "8 on line 9");
        CHECK_CONTAINS(project.results().at(1).log, "16 on line 9");
    }

    void thePrintedCommandBuildsWhatWasMeasured() {
        const TestProject project("TILE = [8, 16]", R"(puts(TILE == 16 ? "is sixteen" : "is another");)");
        project.write("tile.h", "#ifndef TILE_H\n#define TILE_H\n#define TILE 4\n#endif\n");
        include(project, "#include \"tile.h\"");
        const Output output =
            runTutti({"inspect", project.folder(), "--device", "openmp:0", "--config", "TILE=16", "--json"});
        QVERIFY2(output.status == 0, output.errors.c_str());
        const Finished built = runToEnd({{"env", "-C", project.folder(), "sh", "-c",
                                          output.json().at("command").get<std::string>() + " -o built"}});
        QVERIFY2(built.exit.succeeded(), built.output.c_str());
        const std::string code = textOf(project.folder() / "built");
        QVERIFY(code.find("is sixteen") != std::string::npos && code.find("is another") == std::string::npos);
    }

    void readsAnyNameInACompilersRule() {
        QVERIFY(rc::check([] {
            const auto name =
                rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab/. #$é"))));
            const auto names = *rc::gen::container<std::vector<std::string>>(name);
            std::string rule = "out.o:";
            for (const std::string& one : names) {
                rule += (*rc::gen::arbitrary<bool>() ? " " : " \\\n  ") +
                        replaced(replaced(replaced(one, " ", "\\ "), "#", "\\#"), "$", "$$");
            }
            RC_ASSERT(prerequisitesIn(rule + "\n") == names);
        }));
    }
};

QTEST_GUILESS_MAIN(SourcesTest)
#include "sources_test.moc"
