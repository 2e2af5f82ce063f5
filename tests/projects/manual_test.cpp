// The manual's examples, run as they are written.
#include "core/text.h"
#include "device/tools.h"
#include "support/graph_project.h"
#include "support/test_project.h"

#include <QRegularExpression>

using namespace tutti;
using namespace tutti::test;

namespace {

std::string sample(const std::string& page, const QString& language) {
    const QRegularExpression block("```" + language + "\n(.*?)```", QRegularExpression::DotMatchesEverythingOption);
    return block.match(QString::fromStdString(textOf(sourcePath("docs/" + page)))).captured(1).toStdString();
}

} // namespace

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void theProjectTunes() {
        const TestProject scratch("");
        const Path folder = scratch.folder() / "scale";
        scratch.write("scale/scale.tutti", sample("projects.md", "json"));
        scratch.write("scale/scale.cl", sample("projects.md", "c"));
        scratch.write("scale/scale.lanai", sample("projects.md", "python"));
        const Json answer = runTutti({"tune", folder, "--json"}).json();
        QVERIFY(answer["counts"]["ok"] == 4 && answer["best"]["verified"] == true);
        QVERIFY(querySqlite(folder / "results.sqlite", sample("results.md", "sql")).starts_with('|'));
    }

    void theTutorialEndsInAWorkingProgram() {
        const TestProject scratch("");
        const QString page = QString::fromStdString(textOf(sourcePath("docs/tutorial.md")));
        const QRegularExpression block("```(\\w+)\n(.*?)```", QRegularExpression::DotMatchesEverythingOption);
        const QMap<QString, std::string> files{
            {"c", "transpose.c"}, {"python", "transpose.lanai"}, {"cpp", "main.cpp"}};
        QProcess command;
        command.setWorkingDirectory(QString::fromStdString(scratch.folder()));
        for (const QRegularExpressionMatch& step : block.globalMatch(page)) {
            if (files.contains(step.captured(1))) {
                scratch.write(files[step.captured(1)], step.captured(2).toStdString());
                continue;
            }
            for (const QString& line : step.captured(2).trimmed().split('\n')) {
                const QStringList words = QProcess::splitCommand(line);
                command.start(words[0] == "tutti" ? QString::fromStdString(*findTuttiProgram("tutti")) : words[0],
                              words.mid(1));
                QVERIFY2(command.waitForFinished(300'000) && command.exitCode() == 0,
                         qPrintable(line + command.readAllStandardError()));
            }
        }
        CHECK_CONTAINS(command.readAllStandardOutput().toStdString(), "out[100] is 7, with tiles of ");
    }

    void theLoopTutorialGoesRound() {
        const TestProject scratch("");
        copy(sourcePath("projects/pipeline"), scratch.folder() / "pipeline");
        remove(scratch.folder() / "pipeline/results.sqlite");
        scratch.write("pipeline/pipeline.tutti",
                      replaced(textOf(sourcePath("projects/pipeline/pipeline.tutti")), "1024", "75"));
        std::string printed;
        const QRegularExpression command("^tutti .*", QRegularExpression::MultilineOption);
        for (const auto& line : command.globalMatch(QString::fromStdString(textOf(sourcePath("docs/loop.md"))))) {
            std::vector<std::string> words =
                wordsOf(replaced(line.captured().toStdString(), "--budget 12", "--budget 2"));
            words.front() = findTuttiProgram("tutti").value();
            words.insert(words.begin(), {"env", "-C", scratch.folder()});
            const Finished finished = runToEnd({words});
            QVERIFY2(finished.exit.succeeded(), finished.output.c_str());
            printed += finished.output;
        }
        for (const char* part : {"could save at most", "ran its winner", "It assumes", "were predicted to take"}) {
            CHECK_CONTAINS(printed, part);
        }
        QCOMPARE(querySqlite(scratch.folder() / "pipeline/results.sqlite",
                             "SELECT count(*), min(status), max(status) FROM results"),
                 "12|ok|ok");
        for (const char* part : {"Untuned", "Tuned kernels", "Planned", "were predicted to take"}) {
            CHECK_CONTAINS(textOf(scratch.folder() / "story.html"), part);
        }
    }

    void anInstalledCopyServesPkgConfigAndTheShell() {
        const TemporaryFolder prefix;
        outputOf({{"cmake", "--install", tuttiPrefix(), "--prefix", prefix.path()}});
        saveFile(prefix.path() / "main.c", sample("online.md", "c"));
        std::vector<std::string> build = wordsOf(trimmed(outputOf(
            {{"pkg-config", "--cflags", "--libs", "tutti"}, {{"PKG_CONFIG_PATH", prefix.path() / "lib/pkgconfig"}}})));
        build.insert(build.begin(), {"cc", prefix.path() / "main.c", "-o", prefix.path() / "main"});
        outputOf({build});
        QCOMPARE(outputOf({{"env", "-C", prefix.path(), "./main"}}), "tile=48\n");
        // It would bind the program's first thread to one core.
        QVERIFY(outputOf({{"ldd", prefix.path() / "lib/libtutti.so"}}).find("gomp") == std::string::npos);
        QCOMPARE(outputOf({{"bash", "-c",
                            "source \"$0\"; COMP_WORDS=(tutti tune --bud); COMP_CWORD=2; _tutti; echo $COMPREPLY",
                            prefix.path() / "share/bash-completion/completions/tutti"}}),
                 "--budget\n");
        CHECK_CONTAINS(textOf(prefix.path() / "share/man/man1/tutti.1"), ".SS tutti doctor");

        const std::string program = prefix.path() / "bin/tutti";
        QVERIFY(runToEnd({{program, "doctor"}}).exit.succeeded());
        const Path example = prefix.path() / "share/tutti/projects/pipeline";
        const Command tune{{program, "tune", example, "--device", "openmp:0", "--budget", "1", "--set", "side=20"},
                           {{"HOME", prefix.path()}, {"TUTTI_CACHE_DIR", prefix.path() / "cache"}}};
        CHECK_CONTAINS(runToEnd(tune).output, "1 measured");
        CHECK_CONTAINS(runToEnd({{program, "results", example}, tune.environment}).output, "1 ok");
        QVERIFY(!exists(example / "results.sqlite") &&
                exists(prefix.path() / "tutti-examples/pipeline/results.sqlite"));

        const Finished broken =
            runToEnd({{program, "doctor"},
                      {{"TUTTI_CACHE_DIR", prefix.path() / "main/cache"}, {"CC", "absent"}, {"CXX", "absent"}}});
        QCOMPARE(broken.exit.code, 1);
        CHECK_CONTAINS(broken.output, "set TUTTI_CACHE_DIR");
        CHECK_CONTAINS(broken.output, "Install a compiler");
    }

    void everyCommandInTheManualHasItsOptions() {
        const QString reference = QString::fromStdString(runTutti({"--markdown"}).out);
        QCOMPARE(textOf(sourcePath("docs/cli.md")), reference.toStdString());
        QString manual = QString::fromStdString(textOf(sourcePath("README.md")));
        for (const auto& page : std::filesystem::directory_iterator(sourcePath("docs"))) {
            manual += page.path().extension() == ".md" ? QString::fromStdString(textOf(page)) : "";
        }
        std::size_t checked = 0;
        for (const auto& line :
             QRegularExpression("(?:`|\n|  |bin/|-n \\d+ )tutti ([a-z]+)([^`#\n]*)").globalMatch(manual)) {
            const QString section = reference.section("## tutti " + line.captured(1) + '\n', 1).section("\n## ", 0, 0);
            QVERIFY2(!section.isEmpty() || line.captured(1) == "worker" || line.captured(1) == "agent",
                     qPrintable(line.captured()));
            const QString words = line.captured(2).remove(QRegularExpression("'[^']*'|--json| -- .*"));
            for (const auto& option : QRegularExpression(" (--?[a-z][-a-z0-9]*)").globalMatch(words)) {
                QVERIFY2(section.contains(QRegularExpression("[` ]" + option.captured(1) + "[` ,]")),
                         qPrintable(line.captured()));
                ++checked;
            }
        }
        QVERIFY(checked > 50);
    }

    void everyLinkLeadsSomewhere() {
        const QRegularExpression link("\\]\\(([^ )#:]*)(#([^)]*))?\\)");
        for (const auto& page : std::filesystem::directory_iterator(sourcePath("docs"))) {
            const QString text = page.path().extension() == ".md" ? QString::fromStdString(textOf(page)) : "";
            for (const auto& found : link.globalMatch(text)) {
                const Path target =
                    found.captured(1).isEmpty() ? page.path() : sourcePath("docs/" + found.captured(1).toStdString());
                const QString heading = "\n#+ " + found.captured(3).replace('-', "\\W+") + '\n';
                QVERIFY2(exists(target) &&
                             (found.captured(3).isEmpty() ||
                              QString::fromStdString(lowerCase(textOf(target))).contains(QRegularExpression(heading))),
                         qPrintable(found.captured() + " in " + page.path().c_str()));
            }
        }
    }

    void theEngineKeepsItsLayers() {
        const QString list = QString::fromStdString(textOf(sourcePath("engine/CMakeLists.txt")));
        const QRegularExpression include("(?m)^#include (<Q|.(\\w+)/.*\")");
        QStringList allowed;
        for (const auto& layer : QRegularExpression("add_subdirectory.(\\w+)").globalMatch(list)) {
            allowed.append(layer.captured(1));
            for (const auto& file :
                 std::filesystem::recursive_directory_iterator(sourcePath("engine/" + allowed.last().toStdString()))) {
                for (const auto& found :
                     include.globalMatch(file.is_regular_file() ? QString::fromStdString(textOf(file)) : "")) {
                    QVERIFY2(allowed.contains(found.captured(2)),
                             qPrintable(found.captured() + " in " + file.path().c_str()));
                }
            }
        }
        QVERIFY(allowed.size() > 10);
    }

    void theProfilingSamplesBuildAgainstTheLibrary() {
        const TemporaryFolder folder;
        const Path library = findTuttiProgram("tutti")->parent_path() / "../lib";
        for (const auto& [language, compiler, standard] :
             {std::array{"c", "cc", "-std=c99"}, {"cpp", "c++", "-std=c++20"}}) {
            const Path source = folder.path() / (std::string("tool.") + language);
            saveFile(source, sample("profiling.md", language));
            const Finished built =
                runToEnd({{compiler, standard, "-Wall", "-Werror", source, "-I", sourcePath("engine/include"), "-L",
                           library, "-ltutti", "-o", folder.path() / "tool"}});
            QCOMPARE(built.output, "");
            const Finished run = runToEnd({{"env", "-C", folder.path(), "./tool"}, {{"LD_LIBRARY_PATH", library}}});
            QCOMPARE(run.output, "upload: 4096 bytes\n1 completed\n");
            QVERIFY(runTutti({"trace", folder.path() / "run.json", "--json"}).json()["slices"] == 1);
            std::filesystem::remove(folder.path() / "run.json");
        }
    }

    void theOnlineSamplesFindTheirMinima() {
        const TemporaryFolder folder;
        const auto output = [&](const std::string& compiler, const std::string& language,
                                std::vector<std::string> run) {
            const Path source = folder.path() / ("main." + language);
            saveFile(source, sample("online.md", QString::fromStdString(language)));
            const std::string log = compileAgainstTutti(
                {compiler, "-Wall", "-Werror", "-DOMPI_SKIP_MPICXX", source, "-ltutti", "-o", folder.path() / "main"});
            run.insert(run.begin(), {"env", "-C", folder.path()});
            run.emplace_back("./main");
            return log + runToEnd({run}).output;
        };
        QCOMPARE(output("cc", "c", {}), "tile=48\n");
        // Nothing is lost without the last call, and a child's does not wait for its parent's threads.
        saveFile(folder.path() / "forks.c",
                 "#include <sys/wait.h>\n#include <unistd.h>\n" +
                     replaced(replaced(sample("online.md", "c"), "solver", "forks"), "tutti_online_destroy(tuner);",
                              "fflush(stdout); if (fork() == 0) tutti_online_destroy(tuner); else wait(NULL);"));
        QCOMPARE(compileAgainstTutti({"cc", folder.path() / "forks.c", "-ltutti", "-o", folder.path() / "forks"}), "");
        QCOMPARE(runToEnd({{"env", "-C", folder.path(), "./forks"}}).output, "tile=48\n");
        QCOMPARE(querySqlite(folder.path() / "forks.sqlite", "SELECT count(*) FROM results"), "16");

        // Runs of two iterations each add a result, though they end without that call.
        saveFile(folder.path() / "brief.c",
                 replaced(replaced(replaced(sample("online.md", "c"), "solver", "brief"), "step < 100", "step < 2"),
                          "tutti_online_destroy(tuner);", ""));
        QCOMPARE(compileAgainstTutti({"cc", folder.path() / "brief.c", "-ltutti", "-o", folder.path() / "brief"}), "");
        for (const char* rows : {"1", "2", "3"}) {
            runToEnd({{"env", "-C", folder.path(), "./brief"}});
            QCOMPARE(querySqlite(folder.path() / "brief.sqlite", "SELECT count(*) FROM results"), rows);
        }

        std::vector<std::string> ranks = mpirunOptions(3);
        ranks.insert(ranks.begin(), mpirun);
        QCOMPARE(output("mpicxx.openmpi", "cpp", ranks), "depth=12\ndepth=12\ndepth=12\n");

        saveFile(folder.path() / "main.f90", R"(program main
            use mpi
            use tutti_online
            use tutti_online_mpi
            type(tutti_tuner) :: tuner
            character(:), allocatable :: order
            integer :: code, depth
            call MPI_Init(code)
            call tuner%create('fortran')
            call tutti_use_mpi(tuner, MPI_COMM_WORLD)
            call tuner%add_range('depth', 1, 9, 1)
            call tuner%add_values('order', '["rows", "columns"]')
            call tuner%option('strategy', 'exhaustive')
            call tuner%start()
            do while (.not. tuner%converged())
                call tuner%fetch()
                call tuner%get('depth', depth)
                call tuner%get('order', order)
                call tuner%report(1d0 * abs(depth - 6) + len(order))
            end do
            call tuner%get('absent', depth, code)
            print '(a, 1x, l1)', tuner%configuration(), code == tutti_unknown_name
            call tuner%destroy()
            call MPI_Finalize(code)
            end program)");
        const Path modules = sourcePath("engine/include/tutti");
        QCOMPARE(compileAgainstTutti({"mpifort.openmpi", "-std=f2008", "-Wall", "-Werror", "-J", folder.path(),
                                      modules / "online.f90", modules / "online_mpi.f90", folder.path() / "main.f90",
                                      "-ltutti", "-o", folder.path() / "main"}),
                 "");
        ranks.insert(ranks.end(), {"--wdir", folder.path(), folder.path() / "main"});
        QCOMPARE(runToEnd({ranks}).output, "depth=6 order=rows T\ndepth=6 order=rows T\ndepth=6 order=rows T\n");
    }

    void theGraphRunsUnderTheSamplePolicy() {
        const GraphProject scratch("");
        saveFile(scratch.file(), sample("graphs.md", "json"));
        saveFile(scratch.folder() / "step.c", sample("graphs.md", "c"));
        saveFile(scratch.folder() / "patient.cpp", sample("plugins.md", "cpp"));
        const Path library = scratch.folder() / "libpatient.so";
        QCOMPARE(compileAgainstTutti({"c++", "-fPIC", "-shared", scratch.folder() / "patient.cpp", "-o", library}), "");
        const Json answer =
            runTutti({"run", scratch.file(), "--plugin", library, "--policy", "patient:most=2", "--json"}).json();
        QVERIFY(answer["tasks"] == 12 && answer["verified"] == true);
    }

    void theRuntimeSampleBuildsAgainstTheLibrary() {
        const GraphProject scratch("");
        saveFile(scratch.folder() / "main.cpp", sample("runtime.md", "cpp"));
        saveFile(scratch.folder() / "scale.cl", sample("runtime.md", "c"));
        QCOMPARE(compileAgainstTutti({"c++", "-std=c++20", "-Wall", "-Werror", scratch.folder() / "main.cpp", "-ltutti",
                                      "-o", scratch.folder() / "main"}),
                 "");
        QCOMPARE(runToEnd({{"env", "-C", scratch.folder(), "./main"}}).output, "8\n");
    }

    void theScenarioTakesItsTime() {
        const TestProject scratch("");
        scratch.write("s.json", sample("scenarios.md", "json"));
        QVERIFY(runTutti({"simulate", scratch.folder() / "s.json", "--json"}).json()["makespan_us"] == 50);
    }

    void thePipeSampleBuildsAgainstTheLibrary() {
        const GraphProject scratch("");
        saveFile(scratch.folder() / "main.cpp", sample("partitions.md", "cpp"));
        saveFile(scratch.folder() / "stages.cl", sample("partitions.md", "c"));
        QCOMPARE(compileAgainstTutti({"c++", "-std=c++20", "-Wall", "-Werror", scratch.folder() / "main.cpp", "-ltutti",
                                      "-o", scratch.folder() / "main"}),
                 "");
        QCOMPARE(runToEnd({{"env", "-C", scratch.folder(), "POCL_MAX_PTHREAD_COUNT=2", "./main"}}).output, "499500\n");
    }

    void theSpaceHasItsCount() {
        // By hand: tiles up to 256, 128 and 64 for the three vectors, which is 20, 8 and 3 pairs of block and tile.
        const TestProject scratch(sample("lanai.md", "python"));
        QVERIFY(runTutti({"space", scratch.folder() / "work.lanai", "--json"}).json()["valid"] == 31);
        CHECK_CONTAINS(textOf(sourcePath("docs/lanai.md")), "31 here");
    }
};

QTEST_GUILESS_MAIN(ManualTest)
#include "manual_test.moc"
