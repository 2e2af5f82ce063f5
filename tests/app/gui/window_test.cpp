// The window, driven by clicks and keys.
#include "core/cache.h"
#include "core/hash.h"
#include "core/text.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/editor_tabs.h"
#include "gui/graph/graph_view.h"
#include "gui/shell/page_rail.h"
#include "gui/space/space_page.h"
#include "gui/timeline/timeline.h"
#include "gui/trace/trace_page.h"
#include "gui/tune/tune_page.h"
#include "plots/convergence_plot.h"
#include "plots/samples_plot.h"
#include "store/result_writer.h"
#include "support/scenarios.h"
#include "support/ssh_host.h"
#include "support/traces.h"
#include "window_driver.h"

#include <algorithm>

using namespace tutti;
using namespace tutti::test;

namespace {

/// What a screen reader would call it. A list's own text is its value, and no name.
QString spokenName(QWidget& control) {
    for (const QLabel* label : control.window()->findChildren<QLabel*>()) {
        if (label->buddy() == &control) {
            return label->text();
        }
    }
    const bool namesItself =
        control.inherits("QAbstractButton") || control.inherits("QTabBar") || control.inherits("QLabel");
    return namesItself ? QAccessible::queryAccessibleInterface(&control)->text(QAccessible::Name)
                       : control.accessibleName();
}

/// Adds the controls in view that have no name or keep Tab, and those whose Alt key is another's too.
void findFaults(const QWidget& area, QSet<QString>& faults) {
    QSet<QKeySequence> keys;
    const auto claim = [&](const QString& text) {
        if (const QKeySequence key = QKeySequence::mnemonic(text); !key.isEmpty() && keys.contains(key)) {
            faults.insert("the key of " + text);
        }
        keys.insert(QKeySequence::mnemonic(text));
    };
    for (QWidget* one : area.findChildren<QWidget*>()) {
        if (const auto* bar = qobject_cast<QMenuBar*>(one)) {
            std::ranges::for_each(bar->actions(), claim, &QAction::text);
        }
        if (!one->isVisible() || one->window() != &area) {
            continue;
        }
        if (one->inherits("QPushButton") || one->inherits("QCheckBox") ||
            (one->inherits("QLabel") && static_cast<QLabel*>(one)->buddy() != nullptr)) {
            claim(one->property("text").toString());
        }
        if (one->property("tabKeyNavigation").toBool() && !one->inherits("QHeaderView")) {
            faults.insert("Tab does not leave " + one->accessibleName());
        }
        if ((one->focusPolicy() & Qt::TabFocus) != 0 && one->focusProxy() == nullptr && spokenName(*one).isEmpty()) {
            faults.insert(
                QString("the name of %1 '%2' in %3")
                    .arg(one->metaObject()->className(), one->objectName(), one->parent()->metaObject()->className()));
        }
    }
}

} // namespace

class WindowTest : public QObject, WindowDriver {
    Q_OBJECT

private slots:
    void init() { showWindow(); }
    void cleanup() { window.reset(); }

    void openRunPickTheWinnerReport() {
        TestProject project("COST = [24, 12, 0, 3]", "usleep(COST * 1000); if (!COST) out[5] = 42;");
        project.edit([](Json& kernel) { kernel["implementations"][0]["default"] = {{"COST", 24}}; });
        answerFileDialog(project.folder() / "work.tutti");
        click("open");
        WAIT_FOR(window->settled() && find<QAction>("run")->isEnabled());
        QVERIFY(find<QComboBox>("device")->currentText().startsWith("openmp:0"));
        QVERIFY(!find<QAction>("report")->isEnabled());

        click("run");
        WAIT_FOR(status() == "Finished: 4 measured, 0 reused." && window->settled());
        QCOMPARE(find<QLabel>("winner")->text(), "COST=3");
        QCOMPARE(table()->model()->rowCount(), 4);

        // A point in the plot selects its row and its log; the button goes back to the winner and its samples.
        auto* plot = window->findChild<ConvergencePlot*>();
        plot->replot();
        QTest::mouseClick(plot, Qt::LeftButton, {}, plot->positionOf(2).toPoint());
        QCOMPARE(selected(ResultModel::StatusColumn), "wrong result");
        WAIT_FOR(find<QPlainTextEdit>("log")->isVisible() &&
                 find<QPlainTextEdit>("log")->toPlainText().contains("out[5] is 42"));
        QTest::mouseClick(find<QPushButton>("showWinner"), Qt::LeftButton);
        QCOMPARE(selected(ResultModel::FirstParameterColumn), "3");
        const auto& samples =
            dynamic_cast<SamplesPlot&>(*find<QTabWidget>("tuneViews")->widget(0)->findChild<QTabWidget*>()->widget(0));
        WAIT_FOR(samples.isVisible() && samples.sampleCount() == project.results().at(3).samples.size());
        QTest::mouseClick(find<QPushButton>("copyFlags"), Qt::LeftButton);
        WAIT_FOR(QApplication::clipboard()->text() == "-DCOST=3");

        QHeaderView* header = table()->horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionPosition(0) + 20, 8});
        QCOMPARE(table()->currentIndex().row(), 3);

        answerFileDialog(project.folder() / "out");
        click("report");
        WAIT_FOR(status().startsWith("Wrote "));
        CHECK_CONTAINS(textOf(project.folder() / "out.html"), "-DCOST=3");

        for (const auto& [ending, start] : {std::pair("png", "\x89PNG"), {"svg", "<?xml"}, {"pdf", "%PDF"}}) {
            const Path picture = project.folder() / (std::string("plot.") + ending);
            plot->exportTo(toQt(picture));
            QVERIFY(textOf(picture).starts_with(start));
        }
    }

    void theWinnerFollowsTheSpaceAndOutputsAreKept() {
        TestProject project("x = [3, 2, 1]", "usleep(x * x * 3000);");
        project.edit([](Json& kernel) { kernel["implementations"][0]["reference"] = "default"; });
        project.tune();
        open(project.folder());
        WAIT_FOR(find<QLabel>("winner")->text() == "x=1");
        project.write("work.lanai", "x = [3, 2]");
        WAIT_FOR(find<QLabel>("winner")->text() == "x=2");

        QTest::mouseClick(find<QPushButton>("keepOutputs"), Qt::LeftButton);
        WAIT_FOR(status().startsWith("Kept the outputs"));
        QVERIFY(exists(project.folder() / "kept/work/n=256/out.npy"));
    }

    void theSweepTabFollowsAnObjectiveThatIsNoTime() {
        TestProject project("x = [1, 2, 3]", "usleep(1000 * x);");
        project.edit([](Json& kernel) {
            kernel["metrics"] = Json::parse(R"([{"name": "loss", "value": "-x * x"}])");
            kernel["objectives"] = {"loss"};
        });
        project.tune();
        open(project.folder());
        WAIT_FOR(table()->model()->rowCount() == 3);
        QCOMPARE(table()->currentIndex().row(), 0);
        QCOMPARE(selected(ResultModel::FirstParameterColumn + 1), "-9");
        auto* plot = window->findChild<ConvergencePlot*>();
        plot->replot();
        QCOMPARE(plot->yAxis->label(), "loss");
        QVERIFY(std::abs(plot->yAxis->pixelToCoord(plot->positionOf(1).y()) + 4) < 1e-6);
    }

    void thePipelineGoesRoundTheLoop() {
        const TestProject scratch("");
        const Path folder = scratch.folder() / "pipeline";
        copy(sourcePath("projects/pipeline"), folder);
        remove(folder / "results.sqlite");
        saveFile(folder / "pipeline.tutti", replaced(textOf(folder / "pipeline.tutti"), "1024", "256"));
        open(folder);
        find<QSpinBox>("budget")->setValue(2);
        find<QComboBox>("device")->setCurrentIndex(1);
        QTest::keyClick(find<QComboBox>("device"), Qt::Key_Up);
        const auto finish = [this](const char* start) {
            WAIT_FOR(find<QAction>("run")->isEnabled() && status().startsWith(start) && window->settled());
        };
        click("run");
        finish("Finished under");

        auto* graph = window->findChild<GraphView*>();
        auto* timeline = window->findChild<TracePage*>()->findChild<Timeline*>("timeline");
        graph->select(4);
        const trace::SliceRef slice = timeline->scene()->selected;
        QVERIFY(slice && timeline->scene()->trace->labelOf(slice).name == "edges");
        graph->select(0);
        window->pages().showPage("trace");
        timeline->change([&](Scene& scene) { scene.selected = slice; });
        QVERIFY(graph->selected() == 4U);

        find<QAction>("tuneCostliest")->trigger();
        WAIT_FOR(find<QLabel>("adviceText")->isVisible() && window->settled());
        const QString advice = find<QLabel>("adviceText")->text();
        CHECK_CONTAINS(advice.toStdString(), "could save at most");
        QCOMPARE(window->findChild<SpacePage*>()->editors()->current()->file().filename().string(),
                 advice.section(' ', 0, 0).toStdString() + "_cpu.lanai");
        QTest::mouseClick(find<QPushButton>("adviceButton"), Qt::LeftButton);
        finish("Finished: 2 measured");

        window->pages().showPage("graph");
        graph->select(std::nullopt);
        QTest::mouseClick(find<QPushButton>("tuneGraph"), Qt::LeftButton);
        finish("Finished: 4 measured, 2 reused");
        window->pages().showPage("graph");
        click("run");
        finish("Finished under");
        CHECK_CONTAINS(find<QLabel>("taskFacts")->text().toStdString(), "3 of 3 variants");

        window->pages().showPage("trace");
        answerFileDialog(folder / "shared.json");
        find<QAction>("makeScenario")->trigger();
        WAIT_FOR(find<QPushButton>("runGraphWithPlan")->isVisible() && window->settled());
        QTest::mouseClick(find<QPushButton>("runGraphWithPlan"), Qt::LeftButton);
        WAIT_FOR(find<QLabel>("taskFacts")->text().contains("were predicted to take") && window->settled());

        answerFileDialog(folder / "story");
        click("report");
        WAIT_FOR(status().startsWith("Wrote "));
        CHECK_CONTAINS(textOf(folder / "story.html"), "Planned: 36 tasks");
    }

    void thePaletteFindsACommandAndHelpFollowsThePage() {
        find<QAction>("palette")->trigger();
        QTest::keyClicks(find<QLineEdit>("paletteFilter"), "view PART");
        QTest::keyClick(find<QLineEdit>("paletteFilter"), Qt::Key_Return);
        WAIT_FOR(window->pages().currentPage()->isAncestorOf(find<QComboBox>("scenarioGpu")));
        find<QAction>("help")->trigger();
        const auto* manual = find<QTextBrowser>("manual");
        QVERIFY(manual->isVisible());
        QCOMPARE(manual->cursorForPosition({40, 8}).block().text(), "The Partition page");
    }

    void unsavedChangesOutliveACrash() {
        const TestProject project("x = [1]");
        const Path drafts = cacheFolder() / "drafts";
        const Path left = project.folder() / "left";
        open(project.folder());
        const auto editor = [&] {
            return window->findChild<SpacePage*>()->editors()->find(project.folder() / "work.lanai");
        };
        editor()->changeTo("x = [1, 2]");
        const auto isCopy = [](const Path& file) { return !file.has_extension() && textOf(file) == "x = [1, 2]"; };
        WAIT_FOR(std::ranges::any_of(std::filesystem::directory_iterator(drafts), isCopy));
        // A window that ends in good order clears up, so this puts back what a crash would have left.
        const Path kept = *std::find_if(std::filesystem::directory_iterator(drafts), {}, isCopy);
        copy(kept, left);
        showWindow();
        QVERIFY(!exists(kept));
        copy(left, kept);
        open(project.folder());
        WAIT_FOR(editor()->content() == "x = [1, 2]");
        QCOMPARE(textOf(project.folder() / "work.lanai"), "x = [1]");
        editor()->undo();
        QVERIFY(!editor()->isModified() && !exists(kept));
    }

    void aCrashIsOfferedAtTheNextStartAndLeadsToTheFile() {
        const TestProject project("x = [1]");
        const Path file = project.folder() / "work.tutti";
        const Path draft = cacheFolder() / "drafts" / contentHash(weakly_canonical(file).string());
        create_directories(draft.parent_path());
        saveFile(draft, textOf(file) + "// Unsaved.");
        {
            EditorTabs closedAtOnce; // As when the device turns out to need another source.
            closedAtOnce.open(file);
        }
        QSettings().setValue("window/unsaved", QStringList{toQt(file)});
        showWindow();
        QVERIFY(find<QPushButton>("recoveryButton")->isVisible());
        find<QPushButton>("recoveryButton")->click();
        WAIT_FOR(window->isWindowModified());
        const CodeEditor* editor = window->findChild<SpacePage*>()->editors()->current();
        QVERIFY(editor->isVisible() && editor->content().ends_with("// Unsaved."));

        answerQuestion(QMessageBox::Cancel);
        QVERIFY(!window->close());
        answerQuestion(QMessageBox::Save);
        QVERIFY(window->close() && textOf(file).ends_with("// Unsaved.") && !exists(draft));
    }

    void everyControlHasANameAndItsOwnKey() {
        QSet<QString> faults;
        const std::function<void(QWidget*)> visit = [&](QWidget* area) {
            WAIT_FOR(window->settled());
            findFaults(*area->window(), faults);
            for (QTabWidget* tabs : area->findChildren<QTabWidget*>()) {
                for (int tab = 0; tabs->isVisible() && tab < tabs->count(); ++tab) {
                    tabs->setCurrentIndex(tab);
                    visit(tabs->widget(tab));
                }
                tabs->setCurrentIndex(0);
            }
        };
        const auto visitPages = [&] {
            for (const QString& page : window->pages().pageNames()) {
                window->pages().showPage(page);
                visit(window->pages().currentPage());
            }
            QVERIFY(window->minimumSizeHint().width() <= 1366 && window->minimumSizeHint().height() <= 700);
        };
        visitPages();
        const TestProject project("x = range(3)\ny = range(2)");
        project.tune();
        project.write("trace.json", chromeText(launchesTrace));
        for (const Path& file :
             {project.folder() / "trace.json", sourcePath("projects/scenarios/aud.json"), project.folder()}) {
            open(file);
        }
        visitPages();
        for (const char* action : {"settings", "new", "palette"}) {
            find<QAction>(action)->trigger();
            auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            visit(dialog);
            dialog->reject();
        }
        open(sourcePath("projects/saxpy"));
        window->findChild<GraphView*>()->select(0);
        visitPages();
        QCOMPARE(QStringList(faults.values()).join("; "), "");
    }

    void filesAreDroppedTogetherAndOnAnEditor() {
        const TestProject project("x = [1]");
        project.write("trace.json", chromeText(launchesTrace));
        project.write("scenario.json", scenarioText(R"({"workgroups": 1})"));
        project.write("results.csv", "x,time_ms\n1,2\n");
        dropFiles({project.folder() / "work.lanai"});
        const CodeEditor* editor = window->findChild<SpacePage*>()->editors()->current();
        QVERIFY(editor != nullptr && editor->isVisible());
        dropFiles({project.folder(), project.folder() / "trace.json", project.folder() / "scenario.json",
                   project.folder() / "results.csv"},
                  editor);
        QVERIFY(find<QAction>("settings")->isEnabled() && !window->isWindowModified());
        QVERIFY(window->findChild<TracePage*>()->trace() != nullptr);
        CHECK_CONTAINS(find<QLabel>("scenarioSummary")->text().toStdString(), "Makespan");
        window->pages().showPage("results");
        WAIT_FOR(find<QLabel>("selectionWinner")->text().endsWith("x=1"));

        dropFiles({project.folder() / "work.lanai"}); // It now belongs to the open project, which stays.
        QVERIFY(window->findChild<SpacePage*>()->isVisible() && find<QAction>("settings")->isEnabled());
    }

    void theLayoutIsRemembered() {
        const TestProject project("x = [1]");
        open(project.folder() / "work.lanai");
        QSplitterHandle* handle = find<QSplitter>("spaceViews")->handle(1);
        QTest::mousePress(handle, Qt::LeftButton, {}, {9, 3});
        QTest::mouseMove(handle, {9, 60});
        QTest::mouseRelease(handle, Qt::LeftButton, {}, {9, 3});
        const QByteArray dragged = find<QSplitter>("spaceViews")->saveState();
        find<QDockWidget>("devices")->close();
        window->close();
        showWindow();
        QVERIFY(find<QSplitter>("spaceViews")->saveState() != dragged);
        window->restoreLayout();
        QCOMPARE(find<QSplitter>("spaceViews")->saveState(), dragged);
        QVERIFY(find<QDockWidget>("devices")->isHidden());
    }

    void aBacklogOfManyBatchesHasItsWinner() {
        const Path file = settings.path() / "many.sqlite";
        Experiment experiment{.kernel = "many", .device = {.id = "cuda:0"}, .parameters = {"x"}};
        ResultWriter writer(file);
        writer.begin(experiment);
        for (std::int64_t x = 0; x < 6500; ++x) {
            FullResult result{{.configuration = {x}}, {Nanoseconds(1 + std::abs(x - 2500))}};
            writer.save(experiment, result);
        }
        auto* page = window->findChild<TunePage*>();
        const QObject scope;
        connect(page, &Page::changed, &scope, [&] {
            const auto rows = static_cast<std::size_t>(table()->model()->rowCount());
            QCOMPARE(page->summary().counts.total(), rows);
            QVERIFY(rows <= 2500 || find<QLabel>("winner")->text() == "x=2500");
        });
        window->open(toQt(file));
        WAIT_FOR(table()->model()->rowCount() == 6500);
    }

    void addAHostAndTuneOnIt() {
        const SshHost host;
        const TestProject project("x = range(3)");
        open(project.folder());
        const QMenu* menu = find<QPushButton>("hosts")->menu();
        menu->actions().front()->trigger();
        QTest::keyClicks(find<QLineEdit>("ssh"), "a box");
        QTest::keyClick(find<QLineEdit>("ssh"), Qt::Key_Return);
        CHECK_CONTAINS(find<QLabel>("trouble")->text().toStdString(), "not a destination");
        find<QLineEdit>("ssh")->setText("box");
        QTest::keyClick(find<QLineEdit>("ssh"), Qt::Key_Return);

        auto* devices = find<QComboBox>("device");
        WAIT_FOR(devices->findText("openmp:0@box", Qt::MatchStartsWith) == 1);
        QTest::keyClick(devices, Qt::Key_Down);
        click("run");
        WAIT_FOR(status() == "Finished: 3 measured, 0 reused." && window->settled());
        QCOMPARE(querySqlite(project.database(), "SELECT DISTINCT device_id FROM measurements"), "openmp:0@box");

        menu->actions().back()->trigger();
        WAIT_FOR(devices->count() == 1 && devices->currentText().startsWith("openmp:0 "));
    }

    void pauseStopAndResume() {
        const TestProject project("x = range(1000)", "usleep(20000);");
        open(project.folder());
        find<QSpinBox>("budget")->setValue(25);
        QTest::keyClicks(find<QComboBox>("strategy"), "r");
        click("run");
        WAIT_FOR(table()->model()->rowCount() >= 2);
        click("pause");
        QVERIFY(status().startsWith("Paused"));
        const std::size_t atPause = project.rows();
        QTest::qWait(1000);
        QVERIFY(project.rows() <= atPause + 1); // The one being measured may finish.
        click("stop");
        WAIT_FOR(status().startsWith("Stopped"));
        const std::size_t kept = project.rows();
        click("run");
        WAIT_FOR(status().startsWith("Finished"));
        QCOMPARE(status(), QString("Finished: %1 measured, %2 reused.").arg(25 - kept).arg(kept));
    }

    void watchesASweepFromTheCli() {
        const TestProject project("x = range(3)");
        open(project.folder());
        QCOMPARE(runTutti({"tune", project.folder()}).status, 0);
        WAIT_FOR(table()->isVisible() && table()->model()->rowCount() == 3);
        QCOMPARE(runTutti({"tune", project.folder(), "--set", "n=8", "--budget", "2"}).status, 0);
        WAIT_FOR(table()->model()->rowCount() == 2);
        QCOMPARE(toText(window->findChild<TunePage*>()->summary().experiment.size), "n=8");
    }

    void problemsAreShownAndTheWindowLivesOn() {
        const TestProject project("x = [1");
        auto* problems = find<ProblemsDock>("problems");
        project.write("work.bin", std::string(200, '\0'));
        open(project.folder() / "work.bin");
        QVERIFY(problems->isVisible());
        CHECK_CONTAINS(problems->texts().join("").toStdString(), "work.bin: it is no project, space");
        open(project.folder());
        click("run");
        WAIT_FOR(problems->isVisible());
        CHECK_CONTAINS(problems->texts().join("").toStdString(), "work.lanai:1:5: this '[' is never closed");
    }

    void anExampleIsOneClickAway() {
        const auto buttons = window->findChildren<QPushButton*>();
        const auto example = std::ranges::find(buttons, "SGEMM", &QWidget::accessibleName);
        QVERIFY(example != buttons.end());
        QTest::mouseClick(*example, Qt::LeftButton);
        WAIT_FOR(window->findChild<TunePage*>()->isVisible() && find<QAction>("run")->isEnabled());

        answerFileDialog(settings.path() / "mine");
        find<QAction>("template")->trigger();
        WAIT_FOR(status() == toQt(settings.path() / "mine/audio.tutti"));
    }

    void takesAScreenshotWithNoDisplay() {
        const TestProject project("x = range(3)");
        project.tune();
        const ScopedVariable platform("QT_QPA_PLATFORM", "");
        const ScopedVariable display("DISPLAY", "");
        const std::string file = project.folder() / "shot.png";
        const auto shoot = [&](const std::string& input, const std::string& page) {
            return Run({input, "--page", page, "--size", "1366x768", "--theme", "dark", "--screenshot", file},
                       "tutti-gui")
                .finish()
                .status;
        };
        QCOMPARE(shoot(project.database(), "tune"), 0);
        const QImage picture(toQt(file));
        QCOMPARE(picture.size(), QSize(1366, 768));
        QVERIFY(picture.pixelColor(700, 300).lightness() < 100);
        QCOMPARE(shoot(project.database(), "nowhere"), 2);
        QCOMPARE(shoot(project.folder() / "gone", "tune"), 2);
    }

    void itStagesAProjectAndChecksTheMachine() {
        const TestProject project("x = [1, 2]");
        const TemporaryFolder staged;
        showWindow();
        open(project.folder());
        find<QAction>("stage")->trigger();
        const auto outcomeFor = [&](const char* target) {
            find<QComboBox>("stageTarget")->setCurrentText(target);
            find<QLineEdit>("stageFolder")->setText(toQt(staged.path()));
            QTest::mouseClick(find<QPushButton>("stageStart"), Qt::LeftButton);
            const auto* outcome = find<QPlainTextEdit>("stageOutcome");
            return QTest::qWaitFor([&] { return !outcome->document()->isEmpty(); }, 60'000)
                       ? outcome->toPlainText().toStdString()
                       : "";
        };
        CHECK_CONTAINS(outcomeFor("no-such-chip"), "no-such-chip");
        CHECK_CONTAINS(outcomeFor("native"), "Staged 2 configurations");
        QVERIFY(runTutti({"tune", staged.path(), "--json"}).json()["counts"]["ok"] == 2);
        QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Escape);

        find<QAction>("doctor")->trigger();
        WAIT_FOR(find<QPlainTextEdit>("checkup")->toPlainText().contains("openmp:0"));
    }

private:
    QTableView* table() const { return find<QTableView>("sweepResults"); }
    QString selected(int column) const { return table()->currentIndex().siblingAtColumn(column).data().toString(); }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
