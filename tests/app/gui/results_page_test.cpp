// The Results page and the Tune page's replays, driven by clicks and keys.
#include "gui/results/results_page.h"
#include "gui/shell/page_rail.h"
#include "plots/results/effects_plot.h"
#include "plots/results/parallel_plot.h"
#include "plots/results/pareto_plot.h"
#include "plots/results/roofline_plot.h"
#include "plots/results/search_path_plot.h"
#include "plots/results/strategies_plot.h"
#include "window_driver.h"

#include <QAbstractItemModelTester>

using namespace tutti;
using namespace tutti::test;

class ResultsPageTest : public QObject, WindowDriver {
    Q_OBJECT

    /// The time is 1 + |x - best| + 10 y ms, and the error falls as x rises. x = 9 fails.
    Path writeSpace(const std::string& name, int best = 3) const {
        std::string text = "x,y,time_ms,error\n";
        for (int row = 0; row < 100; ++row) {
            const int x = row / 10;
            text +=
                fmt::format("{},{},{},{}\n", x, row % 10, x == 9 ? 0 : 1 + std::abs(x - best) + 10 * (row % 10), 9 - x);
        }
        saveFile(settings.path() / name, text);
        return settings.path() / name;
    }

    template <typename Kind>
    Kind* shown() const {
        for (QCustomPlot* plot : window->findChildren<QCustomPlot*>()) {
            if (auto* found = dynamic_cast<Kind*>(plot); found != nullptr && plot->isVisible()) {
                found->replot();
                return found;
            }
        }
        throw std::logic_error("no such plot shows");
    }

    void showTab(const char* tabs, const QString& title) const {
        QTabBar* bar = find<QTabWidget>(tabs)->tabBar();
        for (int tab = 0; tab < bar->count(); ++tab) {
            if (bar->tabText(tab) == title) {
                QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
            }
        }
        WAIT_FOR(window->settled());
    }

    QString label(const char* name) const { return find<QLabel>(name)->text(); }
    QString cell(const char* table, int row, int column) const {
        return find<QTableView>(table)->model()->index(row, column).data().toString();
    }

private slots:
    void init() { showWindow(); }
    void cleanup() { window.reset(); }

    void aFileThatChangesIsReadAgain() {
        open(writeSpace("space.csv"));
        QVERIFY(label("selectionWinner").endsWith("x=3 y=0"));
        writeSpace("space.csv", 5);
        WAIT_FOR(label("selectionWinner").endsWith("x=5 y=0"));
    }

    void aWinnerIsExplainedWidenedAndCompared() {
        const ScopedVariable ceilings("TUTTI_CEILINGS", settings.path() / "ceilings");
        const TestProject project("TILE = [1, 2, 4]\n", "usleep(16000 / TILE);");
        project.tune();
        open(project.folder());
        QTest::mouseClick(find<QPushButton>("goToExplanation"), Qt::LeftButton);
        WAIT_FOR(find<QPushButton>("takeStep") != nullptr && window->settled());
        QCOMPARE(cell("reasons", 0, 2), "2");
        QVERIFY(label("selectionLimit").contains("bound by latency"));

        showTab("resultViews", "Roofline");
        auto* roofline = shown<RooflinePlot>();
        QVERIFY(roofline->readOut(roofline->positionOf(2)).endsWith("TILE=1"));
        QTest::mouseClick(roofline, Qt::LeftButton, {}, roofline->positionOf(2).toPoint());
        QTest::mouseClick(find<QPushButton>("compareWithWinner"), Qt::LeftButton);
        WAIT_FOR(find<QTableView>("codeDiff")->model()->rowCount() > 0);
        QCOMPARE(find<QLineEdit>("rightVariant")->text(), "TILE=1");
        QVERIFY(find<QPlainTextEdit>("diffSource")->toPlainText().contains("usleep(16000 / TILE)"));
        find<QDialog>("variantDiff")->close();

        showTab("resultViews", "Why It Wins");
        WAIT_FOR(window->findChildren<QPushButton*>("takeStep").size() == 1);
        QTest::mouseClick(find<QPushButton>("takeStep"), Qt::LeftButton);
        WAIT_FOR(status().startsWith("Finished: 2 measured"));
        QCOMPARE(textOf(project.folder() / "work.lanai"), "TILE = [1, 2, 4, 8, 16]\n");
    }

    void theHistoryHasDiffsABaselineAndACheck() {
        const TestProject project("TILE = [1]");
        for (const int milliseconds : {1, 30, 10}) {
            project.setBody(fmt::format("usleep({}000);", milliseconds));
            project.tune();
            if (milliseconds == 1) {
                runTutti({"export", project.folder(), "-o", project.folder() / "winners.json"});
            }
        }
        open(project.folder());
        QVERIFY(label("changeSinceRun").startsWith("Since the run before: ") &&
                label("changeSinceRun").endsWith("× faster"));
        window->pages().showPage("results");
        showTab("resultViews", "History");
        QVERIFY(find<QPlainTextEdit>("runDiff")->toPlainText().contains("-usleep(30000);\n+usleep(10000);"));
        find<QTableView>("runs")->selectRow(0);
        QTest::mouseClick(find<QPushButton>("chooseBaseline"), Qt::LeftButton);
        WAIT_FOR(label("changeSinceRun").startsWith("Since the baseline run: ") &&
                 label("selectionLimit").contains("slower than the baseline run"));
        QCOMPARE(cell("runs", 0, 3), "baseline");

        answerFileDialog(project.folder() / "winners.json");
        QTest::mouseClick(find<QPushButton>("checkWinners"), Qt::LeftButton);
        WAIT_FOR(find<QTableView>("winnerChecks") != nullptr);
        QCOMPARE(cell("winnerChecks", 0, 0), "slower");
    }

    void oneSelectionRunsThroughEveryView() {
        open(writeSpace("a.csv"));
        const QAbstractItemModelTester tester(find<QTableView>("selectedResults")->model());
        QCOMPARE(label("selectionWinner"), "Winner: 1.000 ms.  x=3 y=0");
        QCOMPARE(cell("reasons", 0, 3), "+1000.0%");

        auto* parallel = shown<ParallelPlot>();
        QTest::mousePress(parallel, Qt::LeftButton, {}, parallel->positionOf(0, 5).toPoint());
        QTest::mouseMove(parallel, parallel->positionOf(0, 9).toPoint());
        QTest::mouseRelease(parallel, Qt::LeftButton, {}, parallel->positionOf(0, 9).toPoint());
        QCOMPARE(label("selectionSummary"), "50 of 100 results, 10 failed: x 5 to 9");
        showTab("resultViews", "Failures");
        QCOMPARE(cell("failureRegions", 0, 2), "x = 9");
        QCOMPARE(cell("selectedResults", 0, 1), "3.000 ms");

        showTab("resultViews", "Effects");
        QTest::mouseClick(shown<EffectsPlot>(), Qt::LeftButton, {}, shown<EffectsPlot>()->positionOf(1, 2).toPoint());
        QCOMPARE(label("selectionWinner"), "Winner of the selection: 23.00 ms.  x=5 y=2");
        QTest::keyClicks(find<QLineEdit>("resultFilter"), "error < 3");
        QCOMPARE(label("selectionWinner"), "Winner of the selection: 25.00 ms, error 2.  x=7 y=2");

        showTab("resultViews", "Pareto Front");
        auto* pareto = shown<ParetoPlot>();
        QCOMPARE(pareto->front().ranks.size(), 2U);
        QTest::mouseClick(pareto, Qt::LeftButton, {}, pareto->positionOf(pareto->front().ranks[1]).toPoint());
        QCOMPARE(find<QTableView>("selectedResults")->currentIndex().row(), 1);
        QTest::mouseClick(find<QPushButton>("copyConfiguration"), Qt::LeftButton);
        QCOMPARE(QApplication::clipboard()->text(), "x=8 y=2");

        answerFileDialog(settings.path() / "part");
        find<QAction>("exportSelection")->trigger();
        WAIT_FOR(window->settled());
        QVERIFY(runTutti({"results", settings.path() / "part.csv", "--json"}).json()["rows"] == 3);

        QTest::keyClicks(find<QLineEdit>("resultFilter"), ", z = 1");
        QVERIFY(label("selectionSummary").startsWith("The filter is not applied"));
        QTest::mouseClick(find<QPushButton>("clearSelection"), Qt::LeftButton);
        showTab("resultViews", "Heat Map");
        auto* map = shown<ResultMapPlot>();
        QTest::mouseClick(map, Qt::LeftButton, {}, map->centreOf({4, 6}).toPoint());
        QCOMPARE(label("selectionSummary"), "1 of 100 results, 0 failed: y = 4, x = 6");
    }

    void filesStandSideBySideAndMakeAReport() {
        open(writeSpace("a.csv", 2));
        open(writeSpace("<b>.csv", 4));
        QCOMPARE(window->findChild<ResultsPage*>()->findChild<QComboBox*>("resultSet")->currentText(), "<b>.csv");
        showTab("resultViews", "Devices");
        QVERIFY(label("mostPortable").contains("y=0. It reaches 50% of the best speed on both"));
        answerFileDialog(settings.path() / "out");
        click("report");
        WAIT_FOR(status().startsWith("Wrote "));
        const std::string report = textOf(settings.path() / "out.html");
        for (const char* part : {"&lt;b&gt;.csv", "Side by side", "Why it wins", "x = 9", "Medians of 20 replays"}) {
            QVERIFY2(report.find(part) != report.npos, part);
        }
        find<QAction>("closeResults")->trigger();
        WAIT_FOR(window->settled());
        QCOMPARE(label("selectionWinner"), "Winner: 1.000 ms.  x=2 y=0");
    }

    void anAmbiguousTimeIsAskedFor() {
        saveFile(settings.path() / "two.csv", "x,cpu_time_ms,gpu_time_ms\n1,1.5,2.5\n2,3.5,0.5\n");
        open(settings.path() / "two.csv");
        QCOMPARE(label("fileQuestion"), "Which column of two.csv holds the times?");
        QVERIFY(!find<QPushButton>("readFile")->isEnabled());
        find<QComboBox>("fileChoices")->setCurrentText("gpu_time_ms");
        QTest::mouseClick(find<QPushButton>("readFile"), Qt::LeftButton);
        WAIT_FOR(window->settled());
        QVERIFY(label("selectionWinner").startsWith("Winner: 500.0 µs.  x=2") &&
                !find<QWidget>("fileBar")->isVisible());
    }

    void everyViewBearsThinResults() {
        int count = 0;
        for (const char* text :
             {"x,time_ms\n1,2\n", "x,time_ms\n1,\n2,\n", "x,time_ms\n1,\n", "x,time_ms,e\n1,2,\n2,2,5\n3,,6\n"}) {
            const Path file = settings.path() / fmt::format("thin{}.csv", ++count);
            saveFile(file, text);
            open(file);
            for (const auto& [page, views] : {std::pair("results", "resultViews"), {"tune", "tuneViews"}}) {
                window->pages().showPage(page);
                for (int tab = 0; tab < find<QTabWidget>(views)->count(); ++tab) {
                    showTab(views, find<QTabWidget>(views)->tabText(tab));
                    window->grab();
                }
            }
            QCOMPARE(window->findChild<ResultsPage*>()->view()->set().file, file.string());
            QVERIFY(!find<QDockWidget>("problems")->isVisible());
        }
    }

    void theExampleReplaysWithNoDevice() {
        open(sourcePath("projects/nbody"));
        QVERIFY(label("selectionWinner")
                    .startsWith("Winner (verified: matches an unnamed reference): 657.4 µs, 5.44× faster than the "
                                "default (4.46 to 6.64)"));
        window->pages().showPage("tune");
        showTab("tuneViews", "Compare Strategies");
        const std::vector<Convergence>& curves = shown<StrategiesPlot>()->curves();
        QVERIFY(curves.size() == 3 && curves[0].median.size() == 100 && curves[0].median[49] < curves[2].median[49]);

        showTab("tuneViews", "Replay");
        auto* slider = find<QSlider>("moment");
        QTest::keyClick(slider, Qt::Key_Home);
        QCOMPARE(label("replayCaption"),
                 "Measured 1 of 100. Best so far: 3.578 ms, the default. Start: a new simplex.");
        QTest::mouseClick(find<QPushButton>("play"), Qt::LeftButton);
        WAIT_FOR(label("replayCaption").contains("Reflect"));
        QCOMPARE(shown<SearchPathPlot>()->move()->from.size(), 12U);
    }

    void aDroppedStrategySweepsAndItsResultsArrive() {
        const TestProject project("x = range(9)");
        open(project.folder());
        open(findTuttiProgram("tutti").value().parent_path() / "../plugins/libgenetic.so");
        QTest::mouseClick(find<QPushButton>("toGraph"), Qt::LeftButton);
        QCOMPARE(find<QComboBox>("strategy")->currentText(), "genetic");
        find<QSpinBox>("budget")->setValue(5);
        find<QLineEdit>("limits")->setText("x >= 0");
        click("run");
        window->pages().showPage("results");
        WAIT_FOR(status().startsWith("Finished") && window->settled() &&
                 label("selectionSummary").startsWith("5 results"));
        QCOMPARE(find<QLineEdit>("resultFilter")->text(), "x >= 0");
        window->pages().showPage("tune");
        showTab("tuneViews", "Replay");
        QCOMPARE(shown<StrategiesPlot>()->curves().at(0).strategy, "genetic");
    }
};

QTEST_MAIN(ResultsPageTest)
#include "results_page_test.moc"
