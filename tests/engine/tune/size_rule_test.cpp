// The exported rule for sizes that were not tuned, as a program uses it.
#include "core/lists.h"
#include "core/process.h"
#include "core/random.h"
#include "core/text.h"
#include "space/c_translation.h"
#include "space/interpretation.h"
#include "support/test_project.h"
#include "tune/export/formats.h"

#include <fmt/format.h>
#include <sstream>

using namespace tutti;
using namespace tutti::test;

namespace {

/// What the program prints, or the compiler's complaints.
std::string outputOfProgram(const Path& folder, const std::string& source, const std::string& standard) {
    saveFile(folder / "app.c", source);
    const bool c = standard.find('+') == std::string::npos;
    const Finished built = runToEnd({{c ? "cc" : "c++", "-std=" + standard, "-Wall", "-Wextra", "-pedantic", "-Werror",
                                      "-x", c ? "c" : "c++", folder / "app.c", "-o", folder / "app"}});
    return built.exit.succeeded() ? runToEnd({{folder / "app"}}).output : built.output;
}

/// Tunes at the sizes, writes tuned.h, and returns the export's warnings.
std::string tuneAndExport(TestProject& project, const std::vector<int>& sizes, bool mayRun = true) {
    project.edit([&](Json& kernel) {
        kernel["sizes"] = listOf(sizes, [](int n) { return Json{{"n", n}}; });
        kernel["samples"] = 3;
    });
    project.tune();
    std::string warnings;
    const auto winners = collectWinners({.project = Project::load(project.folder()),
                                         .database = project.database(),
                                         .mayRun = [=](const std::string&) { return mayRun; }},
                                        RunControl(), [&](const Warning& warning) {
                                            const bool isOfTheMachine =
                                                warning.text.find("other work disturbed") != std::string::npos;
                                            warnings += isOfTheMachine ? "" : warning.text + '\n';
                                        });
    project.write("tuned.h", formatWinners(winners, ExportFormat::Header));
    return warnings;
}

/// "TILE/verified" for each size, or "-" where nothing is offered.
std::string tilesAt(const TestProject& project, const std::string& sizes, const std::string& standard = "c99") {
    return outputOfProgram(project.folder(),
                           "#include \"tuned.h\"\n#include <stdio.h>\nint main(void) { const int sizes[] = {" + sizes +
                               "};\n"
                               "for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; ++i) { work_config c;\n"
                               "if (work_choose(0, 0, sizes[i], &c) < 0) printf(\"- \");\n"
                               "else printf(\"%lld/%d \", c.parameters.TILE, c.verified); } }\n",
                           standard);
}

Space spaceAt(const std::string& text, std::int64_t m, std::int64_t n) {
    SpaceOptions options;
    options.surroundings = {{"M", [m] { return Value(m); }}, {"N", [n] { return Value(n); }}};
    return {text, "test.lanai", options};
}

/// A number that depends on M, N and T.
std::string randomExpression(Random& random, int depth) {
    const std::array leaves{"M", "N", "T", "2", "3", "7"};
    if (depth == 0) {
        return leaves.at(random.below(leaves.size()));
    }
    const std::array forms{
        "({} + {})",          "({} - {})",         "({} * {})",      "({} // {})",   "({} % {})",
        "min({}, {})",        "max({}, 1, {})",    "({} and {})",    "({} or {})",   "int({} < {} <= 12)",
        "math.ceil({} / {})", "int({} / {})",      "abs({} - {})",   "({} & {})",    "({} if N % 2 else {})",
        "int({} in (4, {}))", "(({} >> 1) + -{})", "({} ** 2 ^ {})", "sum([{}, {}])"};
    const std::string left = randomExpression(random, depth - 1);
    return fmt::format(fmt::runtime(forms.at(random.below(forms.size()))), left, randomExpression(random, depth - 1));
}

} // namespace

class SizeRuleTest : public QObject {
    Q_OBJECT

private slots:
    // Each space has one parameter, T, and is judged by the interpreter at each size.
    void conditionsInCAgreeWithTheInterpreter() {
        std::vector<std::string> spaces{
            "T = [t for t in (2, 4, 8) if M % t == 0]",
            "T = [t for t in range(1, M + 1) if M % t == 0]",
            "T = range(M % 3, N, 2)",
            "T = [4] if M > N else [8] + list(range(N))",
            "T = [4]\nshare = 24 // (M - 6)",
            "@iterator\ndef T():\n    if M > 9:\n        return [2]\n    return N // 2",
            "T = [4]\n@condition\ndef c(T):\n    return any([s % T != 0 for s in (M, N) if s > 5])"};
        spaces.emplace_back(
            "T = [4]\ndef up(a, b=2):\n    return (a + b - 1) // b\n@condition\ndef c(T):\n    x, y = up(M), up(N, T)\n"
            "    if x > 5:\n        x -= 3\n    elif y == 1:\n        return False\n    if x == y:\n        return "
            "True");
        Random random(3);
        while (spaces.size() < 150) {
            spaces.push_back(fmt::format("import math\nT = [4]\n@condition\ndef c(T):\n    return {} % 3 == 0",
                                         randomExpression(random, 3)));
        }
        std::string source =
            fmt::format("#include <stdio.h>\n#define TUTTI_CONSTEXPR\n{}\nint main(void) {{\n", cTranslationHelpers);
        std::vector<std::pair<std::string, std::string>> verdicts; // Beside each space's text.
        const Configuration four{std::int64_t{4}};
        for (const std::string& text : spaces) {
            std::vector<std::string> exclusions;
            try {
                const Space space = spaceAt(text, 8, 8);
                exclusions = CTranslation(space, four, {{"M", "m"}, {"N", "n"}}).exclusions();
            } catch (const Error& error) {
                CHECK_CONTAINS(error.cause(), "division by zero"); // Of constants, which leaves nothing to translate.
                continue;
            }
            exclusions.emplace_back("!tutti_ok");
            source += fmt::format("for (double m = 1; m < 17; m += 1) for (double n = 1; n < 17; n += 3) {{\n"
                                  "int tutti_ok = 1; putchar({} ? '.' : 'x'); }} puts(\"\");\n",
                                  join(exclusions, " || "));
            std::string& expected = verdicts.emplace_back(text, "").second;
            for (int m = 1; m < 17; ++m) {
                for (int n = 1; n < 17; n += 3) {
                    bool valid = false;
                    errorOf([&] { valid = isValid(spaceAt(text, m, n), four); });
                    expected += valid ? 'x' : '.';
                }
            }
        }
        QVERIFY(verdicts.size() > 120);
        const TemporaryFolder folder;
        std::istringstream output(outputOfProgram(folder.path(), source + "}\n", "c99"));
        for (const auto& [text, expected] : verdicts) {
            std::string line;
            std::getline(output, line);
            QVERIFY2(line == expected, fmt::format("{}\n{}\n{}", text, line, expected).c_str());
        }
    }

    void theRulePicksByNearnessWhereTheConditionsHold() {
        TestProject project(
            "TILE = [1, 4, 16]\n@condition\ndef ragged(TILE):\n    return n % TILE != 0",
            "if (n % TILE) out[0] = 9; usleep(TILE == (n < 200 ? 4 : 16) ? 1000 : TILE == 1 ? 9000 : 5000);");
        QCOMPARE(tuneAndExport(project, {32, 64, 512, 1024}), "");
        for (const char* standard : {"c99", "c++11", "c++17"}) {
            QCOMPARE(tilesAt(project, "32, 48, 36, 768, 772, 771, 4096, 0", standard),
                     "4/1 4/1 4/1 16/1 4/1 1/1 16/0 - ");
        }
        QCOMPARE(outputOfProgram(project.folder(),
                                 "#include \"tuned.h\"\n#include <cstdio>\ntemplate <int T> int tile() { return T; }\n"
                                 "static_assert(work_lookup(0, 0, 768) == nullptr, \"\");\n"
                                 "int main() { auto show = [](auto choice, const work_config& c) {\n"
                                 "printf(\"%d at %lld|\", tile<decltype(choice)::TILE>(), c.size.n); };\n"
                                 "work_dispatch(0, 0, 768, show); work_dispatch(0, 0, 40, show);\n"
                                 "printf(\"%d\", work_dispatch(0, \"other\", 40, show)); }\n",
                                 "c++14"),
                 "16 at 768|4 at 40|0");
    }

    void aNeedThatTheSpaceDoesNotStateIsFound() {
        TestProject project("TILE = [1, 16]", "if (n % TILE) out[0] = 9; usleep(TILE == 1 ? 4000 : 0);");
        CHECK_CONTAINS(tuneAndExport(project, {32, 256}),
                       "TILE=16 is offered only for multiples of n=32, since at n=97");
        QCOMPARE(tilesAt(project, "96, 100"), "16/1 1/1 ");

        project.setBody("if (TILE == 16 && (n & (n - 1))) out[0] = 9; usleep(TILE == 1 ? 4000 : 0);");
        CHECK_CONTAINS(tuneAndExport(project, {32, 256}), "TILE=16 is offered only for the tuned sizes");
        QCOMPARE(tilesAt(project, "256, 96"), "16/1 1/1 ");
    }

    void withoutACheckTheRuleStaysAsAlignedAsTheTunedSizes() {
        TestProject project("TILE = [1]");
        tuneAndExport(project, {32, 256}, false);
        QCOMPARE(tilesAt(project, "256, 96, 100"), "1/1 1/0 - ");
    }

    void theLaunchIsWorkedOutForTheSize() {
        TestProject project("TILE = [8]");
        project.request.sweep.devices = {"opencl:0"};
        project.write("work.cl", "__kernel void work(int n, __global const float* in, __global float* out) {\n"
                                 "    const int i = get_global_id(0);\n    if (i < n) out[i] = 2 * in[i];\n}\n");
        project.edit([](Json& kernel) {
            kernel["implementations"][0].update({{"source", "work.cl"}, {"block", {"TILE"}}, {"global", {"n"}}});
        });
        QCOMPARE(tuneAndExport(project, {32, 256}), "");
        QCOMPARE(outputOfProgram(project.folder(),
                                 "#include \"tuned.h\"\n#include <stdio.h>\nint main(void) { work_config c;\n"
                                 "if (work_choose(\"opencl\", 0, 81, &c) == 0) printf(\"%lu %lu %lu\", c.grid[0], "
                                 "c.grid[1], c.block[0]); }\n",
                                 "c99"),
                 "11 1 8");
    }

    void aConditionWithNoTranslationLeavesNoRule() {
        TestProject project("import math\nTILE = [1]\n@condition\ndef c(TILE):\n    return math.sin(n) > 2");
        CHECK_CONTAINS(tuneAndExport(project, {32, 256}), "math.sin() of a size has no translation into C");
        QVERIFY(textOf(project.folder() / "tuned.h").find("work_choose") == std::string::npos);
    }

    void cmakeTunesOrTakesStoredWinners() {
        TestProject project("TILE = [1, 2]", "usleep(TILE == 1 ? 4000 : 0);");
        project.tune();
        project.setBody("usleep(TILE == 2 ? 4000 : 0);"); // So a new sweep has another winner.
        const TemporaryFolder root;
        saveFile(root.path() / "app.c", "#include <stdio.h>\n#include \"tuned.h\"\n"
                                        "int main(void) { printf(\"%lld\", work_common(0, 0)->parameters.TILE); }\n");
        saveFile(
            root.path() / "CMakeLists.txt",
            fmt::format(
                "cmake_minimum_required(VERSION 3.20)\nproject(app C)\ninclude([[{}]])\nadd_executable(app app.c)\n"
                "tutti_add_winners(app PROJECT [[{}]] DEVICE openmp:0 STORED [[{}]])\n",
                (tuttiPrefix() / "lib/cmake/Tutti/TuttiConfig.cmake").string(), project.folder().string(),
                project.database().string()));
        for (const auto& [retune, tile] : {std::pair("OFF", "2"), {"ON", "1"}}) {
            const Path build = root.path() / retune;
            const Finished configured = runToEnd(
                {{"cmake", "-GNinja", "-S", root.path(), "-B", build, fmt::format("-DTUTTI_RETUNE={}", retune)}});
            QVERIFY2(configured.exit.succeeded(), configured.output.c_str());
            const Finished built = runToEnd({{"cmake", "--build", build}});
            QVERIFY2(built.exit.succeeded(), built.output.c_str());
            QCOMPARE(runToEnd({{build / "app"}}).output, tile);
        }
    }
};

QTEST_GUILESS_MAIN(SizeRuleTest)
#include "size_rule_test.moc"
