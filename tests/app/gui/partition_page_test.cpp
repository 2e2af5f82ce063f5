// The Partition page, by clicks, drags and keys.
#include "app/gui/window_driver.h"
#include "gui/docks/problems_dock.h"
#include "gui/editor/code_editor.h"
#include "gui/partition/partition_page.h"
#include "gui/partition/schedule_view.h"
#include "plots/partition/level_plot.h"
#include "support/scenarios.h"

#include <QAbstractItemModelTester>
#include <QSpinBox>
#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;

class PartitionPageTest : public QObject, WindowDriver {
    Q_OBJECT

private:
    PartitionPage& page() const { return *window->findChild<PartitionPage*>(); }
    ScheduleView& view() const { return *find<ScheduleView>("schedule"); }
    std::string summary() const { return find<QLabel>("scenarioSummary")->text().toStdString(); }
    std::string notice() const {
        const auto* text = find<QLabel>("scenarioNoticeText");
        return text->isVisible() ? text->text().toStdString() : "";
    }
    QString cell(const char* table, int row, int column) const {
        return find<QTableView>(table)->model()->index(row, column).data().toString();
    }
    void press(const char* button) const { QTest::mouseClick(find<QPushButton>(button), Qt::LeftButton); }

    void settle() const {
        WAIT_FOR(window->settled());
        window->grab(); // It finishes the layout, which would else move the plot under the pointer.
        view().replot();
    }

    void type(const char* name, int row, int column, const QString& text) const {
        auto* table = find<QTableView>(name);
        find<QTabWidget>("scenarioTables")->setCurrentWidget(table->parentWidget());
        table->setCurrentIndex(table->model()->index(row, column));
        table->edit(table->currentIndex());
        auto* field = qobject_cast<QLineEdit*>(table->indexWidget(table->currentIndex()));
        QTest::keyClicks(field, text);
        QTest::keyClick(field, Qt::Key_Return);
        QCoreApplication::processEvents();
        settle();
    }

    void undo() const {
        find<QAction>("undo")->trigger();
        settle();
    }

    template <typename Event>
    void send(QMimeData& data, QWidget* target) const {
        Event event(target->rect().center(), Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(target, &event);
    }

    TemporaryFolder folder_;
    const Path file_ = folder_.path() / "s.json";
    /// 12 workgroups on 2 CUs, and 4 on the other 2.
    const std::string text_ =
        scenarioText(R"({"workgroups": 12}, {"workgroups": 4, "sub_device": "b"})",
                     R"({"sub_devices": [{"name": "a", "compute_units": 2}, {"name": "b", "compute_units": 2}]})");

    void openOnTheHost(const Path& file) {
        open(file);
        find<QComboBox>("device")->setCurrentIndex(find<QComboBox>("device")->findData(QStringList{"openmp:0"}));
        emit find<QComboBox>("device")->activated(0);
    }

    /// On a copy, which it returns.
    Path runExample(const std::string& name) {
        const Path copied = folder_.path() / name;
        copy(sourcePath("projects"), copied, std::filesystem::copy_options::recursive);
        Path file = copied / "scenarios" / (name + ".json");
        openOnTheHost(file);
        click("run");
        return file;
    }

private slots:
    void init() {
        saveFile(file_, text_);
        showWindow();
        open(file_);
        settle();
        CHECK_CONTAINS(summary(), "Makespan 60.00 µs, utilization 67%");
    }

    void cleanup() { window.reset(); }

    void aBoundaryIsDraggedAndUndone() {
        const QPoint from(view().axisRect()->center().x(), std::lround(view().boundaryPosition(0)));
        const QPoint to(from.x(), std::lround(view().yAxis->coordToPixel(2.5)));
        CHECK_CONTAINS(view().readOut(from).toStdString(), "a has 2 CUs");
        QTest::mousePress(&view(), Qt::LeftButton, {}, from);
        QTest::mouseMove(&view(), to);
        settle();
        CHECK_CONTAINS(summary(), "Makespan 40.00 µs");
        QCOMPARE(page().document().editor()->content(), text_);
        QTest::mouseRelease(&view(), Qt::LeftButton, {}, to);
        settle();
        QCOMPARE(cell("sub_devices", 0, 1) + cell("sub_devices", 1, 1), "31");
        undo();
        CHECK_CONTAINS(summary(), "Makespan 60.00 µs");
        QCOMPARE(page().document().editor()->content(), text_);
    }

    void anArrivalIsDraggedAndSaved() {
        const QPoint from = view().arrivalPosition(1).toPoint();
        const QPoint to = from + QPoint(std::lround(view().xAxis->coordToPixel(50) - view().xAxis->coordToPixel(0)), 0);
        QTest::mousePress(&view(), Qt::LeftButton, {}, from);
        QTest::mouseMove(&view(), to);
        QTest::mouseRelease(&view(), Qt::LeftButton, {}, to);
        settle();
        click("save");
        QVERIFY(std::abs(runTutti({"simulate", file_, "--json"}).json()["makespan_us"].get<double>() - 70) < 0.2);
    }

    void tablesEditAndRefuse() {
        QCOMPARE(cell("kernelOutcomes", 0, 6), "workgroup slots");
        type("kernels", 0, 4, "20");
        CHECK_CONTAINS(summary(), "Makespan 100.0 µs");
        type("kernels", 0, 3, "-2");
        CHECK_CONTAINS(notice(), "That was not changed: \"arrival_us\" must be");
        type("sub_devices", 0, 1, "3");
        CHECK_CONTAINS(notice(), "need 5 compute units");
        type("sub_devices", 1, 1, "Adaptive");
        QCOMPARE(notice(), "");
        CHECK_CONTAINS(summary(), "Makespan 70.00 µs");
        type("sub_devices", 0, 0, "mine");
        QCOMPARE(cell("kernels", 0, 1), "mine");
        find<QTabWidget>("scenarioTables")->setCurrentWidget(find<QTableView>("kernels")->parentWidget());
        press("add_kernels");
        settle();
        QCOMPARE(cell("kernelOutcomes", 2, 0), "kernel 3");
        for (int step = 0; step < 5; ++step) {
            undo();
        }
        QCOMPARE(page().document().editor()->content(), text_);
    }

    void policiesAreComparedAndPlanned() {
        find<QTabWidget>("partitionTabs")->setCurrentIndex(1);
        settle();
        QCOMPARE(cell("policyOutcomes", 2, 0) + " " + cell("policyOutcomes", 2, 2) + " " + cell("policyOutcomes", 2, 6),
                 "leftover 40.00 µs 4.00×");
        const QAbstractItemModelTester tester(find<QTableView>("policyOutcomes")->model());
        find<QTabWidget>("partitionTabs")->setCurrentIndex(2);
        press("plan");
        settle();
        press("applyPlan");
        settle();
        CHECK_CONTAINS(summary(), "Makespan 40.00 µs");
        QVERIFY(!find<QPushButton>("tuneForNeighbours")->isEnabled());
    }

    void aDroppedPluginBecomesThePolicy() {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(toQt(tuttiPrefix() / "plugins/libwork_left.so"))});
        send<QDragEnterEvent>(data, &page());
        send<QDropEvent>(data, &page());
        WAIT_FOR(find<QComboBox>("scenarioPolicy")->currentText() == "work_left");
        settle();
        CHECK_CONTAINS(summary(), "Makespan 40.00 µs");
    }

    void manyKernelsShareColoursAndMarksButNoneIsLeftOut() {
        const auto show = [this](int stems) {
            Json scenario = Json::parse(R"({"gpu": {"compute_units": 1}, "policy": "leftover"})");
            for (int kernel = 0; kernel < 36; ++kernel) {
                scenario["kernels"].push_back({{"name", fmt::format("k{} f={}", kernel % stems, kernel)},
                                               {"workgroups", 1},
                                               {"workgroup_size", 1},
                                               {"workgroup_us", 1 + kernel}});
            }
            page().document().editor()->changeTo(scenario.dump());
            settle();
        };
        show(3);
        QCOMPARE(view().groups().names, (std::vector<std::string>{"k0 (12)", "k1 (12)", "k2 (12)"}));
        QCOMPARE(view().legend->itemCount(), 3);
        CHECK_CONTAINS(view().readOut(view().arrivalPosition(35)).toStdString(), "36 kernels arrive here");
        find<QTableView>("kernelOutcomes")->selectRow(35);
        CHECK_CONTAINS(view().readOut(view().arrivalPosition(35)).toStdString(), "k2 f=35 arrives at");

        show(36);
        QCOMPARE(view().groups().names.front() + ", " + view().groups().names.back(), "k35 f=35, others (29)");
        const Levels levels =
            Levels::of(Simulation::of(*page().document().scenario(), {.historyLimit = pictureHistoryLimit}),
                       Levels::Kind::Allocation);
        QCOMPARE(std::ranges::count(levels.series.back().tops, 1.0), 36);
    }

    void workShorterThanAPixelStillShows() {
        page().document().editor()->changeTo(
            scenarioText(R"({"workgroups": 4}, {"workgroups": 4, "arrival_us": 1e6})"));
        settle();
        const QImage picture = view().grab().toImage();
        const QPoint at(std::lround(view().arrivalPosition(1).x()), std::lround(view().yAxis->coordToPixel(0)));
        const QColor colour = Colours(view().palette()).ofDevice(1);
        QVERIFY(std::ranges::any_of(std::array{-1, 0, 1},
                                    [&](int x) { return picture.pixel(at + QPoint(x, 0)) == colour.rgb(); }));
    }

    void aFaultyTextSaysWhereAndRecovers() {
        page().document().editor()->changeTo(text_.substr(0, 40));
        settle();
        CHECK_CONTAINS(notice(), "out of date: this is not valid JSON");
        undo();
        QCOMPARE(notice(), "");
    }

    void runCalibratesAndChecks() {
        const Path file = runExample("tex");
        WAIT_FOR(status().startsWith("Finished"));
        CHECK_CONTAINS(find<QLabel>("deviceHeadline")->text().toStdString(), "results verified");
        QCOMPARE(cell("measurements", 1, 0), "End of ground");
        CHECK_CONTAINS(page().document().editor()->content(), "\"calibrated_on\": \"openmp:0\"");
        find<QAction>("save")->trigger();
        QCOMPARE(textOf(file.string() + ".bak"), textOf(sourcePath("projects/scenarios/tex.json")));
    }

    void aScenarioThatDoesNotFitTheDeviceStaysAsItIs() {
        const ScopedVariable two("OMP_NUM_THREADS", "2");
        const Path file = runExample("aud");
        WAIT_FOR(window->findChild<ProblemsDock*>()->texts().join("").contains("it does not fit openmp:0"));
        QCOMPARE(page().document().editor()->content(), textOf(file));
        QCOMPARE(textOf(file), textOf(sourcePath("projects/scenarios/aud.json")));
    }

    void aKernelIsTunedForItsNeighbours() {
        copy(sourcePath("projects/scenarios/kernels"), folder_.path() / "kernels");
        const std::string text =
            scenarioText(R"({"run": {"project": "kernels/overlap.tutti", "kernel": "walks", "size": {"walkers": 256}}},
                                                 {"run": {"project": "kernels/overlap.tutti", "size": {"rows": 16, "columns": 2048}}})");
        saveFile(folder_.path() / "pair.json", text);
        openOnTheHost(folder_.path() / "pair.json");
        settle();
        find<QTabWidget>("partitionTabs")->setCurrentIndex(2);
        find<QComboBox>("tunedKernel")->setCurrentText("k1");
        find<QSpinBox>("neighbourBudget")->setValue(2);
        press("tuneForNeighbours");
        WAIT_FOR(status() == "Tuned.");
        CHECK_CONTAINS(find<QLabel>("deviceHeadline")->text().toStdString(),
                       "verified: matches the reference. 2 configurations");
        settle();
        QCOMPARE(toQt(toText(page().document().scenario()->kernels[1].code->configuration)),
                 cell("measurements", 0, 0));
        undo();
        QCOMPARE(page().document().editor()->content(), text);
    }

    void itExportsThePlanAsCode() {
        answerFileDialog(folder_.path() / "plan.py");
        find<QAction>("exportPlan")->trigger();
        CHECK_CONTAINS(textOf(folder_.path() / "plan.py"), "PARTS: list[int] = [2, 2]");
        QCOMPARE(textOf(folder_.path() / "plan.py"), runTutti({"export", file_, "--format", "python"}).out);
    }

    void itExportsATraceAndAReport() {
        answerFileDialog(folder_.path() / "t.json");
        find<QAction>("saveScenarioTrace")->trigger();
        settle();
        QVERIFY(runTutti({"trace", folder_.path() / "t.json", "--json"}).json()["slices"] == 16);
        type("kernels", 0, 4, "20");
        answerFileDialog(folder_.path() / "r.html");
        click("report");
        WAIT_FOR(status().endsWith("r.html."));
        CHECK_CONTAINS(textOf(folder_.path() / "r.html"), "100.0 µs");
    }
};

QTEST_MAIN(PartitionPageTest)
#include "partition_page_test.moc"
