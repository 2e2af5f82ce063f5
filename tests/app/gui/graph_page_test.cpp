// The Graph page and the Plugins dock, by clicks, keys and drops.
#include "gui/docks/problems_dock.h"
#include "gui/editor/code_editor.h"
#include "gui/graph/graph_page.h"
#include "gui/graph/graph_view.h"
#include "gui/shell/page_rail.h"
#include "gui/timeline/timeline.h"
#include "support/graph_project.h"
#include "window_driver.h"

using namespace tutti;
using namespace tutti::test;

namespace {

constexpr const char* threeTasks = R"j({"name": "first", "kernel": "add", "arguments": {"from": "a", "to": "b"}},
{"for": {"k": "range(2)"}, "kernel": "add", "size": {"n": 4}, "arguments": {"from": "b", "to": "c + 4 * k"}})j";

void drop(QWidget* target, QPoint point, const QMimeData& data) {
    QDragEnterEvent enter(point, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(target, &enter);
    QVERIFY(enter.isAccepted());
    QDropEvent event(point, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(target, &event);
}

} // namespace

class GraphPageTest : public QObject, WindowDriver {
    Q_OBJECT

    std::optional<GraphProject> project_;

    GraphView& view() const { return *find<GraphView>("graphView"); }
    const GraphPlan& plan() const { return view().scene()->graph->plan; }
    CodeEditor& editor() const { return *window->findChild<GraphPage*>()->editor(); }
    std::string label(const char* name) const { return find<QLabel>(name)->text().toStdString(); }
    std::string problems() const { return window->findChild<ProblemsDock*>()->texts().join('\n').toStdString(); }
    QPoint placeOf(std::size_t task) const { return view().scene()->rectOf(task).center().toPoint(); }
    void clickTask(std::size_t task) const { QTest::mouseClick(view().viewport(), Qt::LeftButton, {}, placeOf(task)); }
    void settle() const { WAIT_FOR(find<QAction>("run")->isEnabled() && window->settled()); }

    void start(const std::string& tasks, const std::string& more = {}) {
        project_.emplace(tasks, more);
        showWindow();
        open(project_->file());
    }
    void run() const {
        click("run");
        settle();
    }
    void type(const char* field, const QString& text) const {
        auto* line = find<QLineEdit>(field);
        line->selectAll();
        QTest::keyClicks(line, text);
        QTest::keyClick(line, Qt::Key_Return);
    }
    void dropFile(const Path& file) const {
        QMimeData data;
        data.setUrls({QUrl::fromLocalFile(toQt(file))});
        drop(window.get(), {5, 5}, data);
        settle();
    }
    void dragPolicy(const QString& name, QPoint to) const {
        auto* list = find<QListWidget>("policies");
        const QModelIndex index = list->model()->match(list->model()->index(0, 0), Qt::UserRole, name).at(0);
        QVERIFY(index.flags().testFlag(Qt::ItemIsDragEnabled));
        drop(view().viewport(), to, *std::unique_ptr<QMimeData>(list->model()->mimeData({index})));
        settle();
    }

private slots:
    void cleanup() {
        if (CodeEditor* open = window->findChild<GraphPage*>()->editor()) {
            open->setModified(false);
        }
        window.reset();
        project_.reset();
        QSettings().clear();
    }

    void aRunColoursTheTasksAndExplainsThem() {
        start(threeTasks, R"(, "policy": "roundrobin")");
        QCOMPARE(label("graphSummary"), "3 tasks");
        run();
        CHECK_CONTAINS(label("graphSummary"), "under roundrobin, unverified");
        const QImage picture = view().viewport()->grab().toImage();
        for (std::size_t task = 0; task < 3; ++task) {
            const QPoint corner = view().scene()->rectOf(task).topLeft().toPoint() + QPoint(5, 5);
            QCOMPARE(picture.pixel(corner),
                     Colours(view().palette()).ofDevice(task % view().scene()->devices.size()).rgb());
        }
        clickTask(1);
        CHECK_CONTAINS(label("taskFacts"), "roundrobin: it was the turn of " + view().scene()->devices[1]);
        CHECK_CONTAINS(label("taskFacts"), "Ran for");

        auto* timeline = find<Timeline>("runTimeline");
        const trace::SliceRef slice = timeline->scene()->selected;
        QVERIFY(slice);
        CHECK_CONTAINS(std::string(timeline->scene()->trace->details[(*timeline->scene()->trace)[slice].details]),
                       "add k=0");
        QTest::keyClick(&view(), Qt::Key_Left);
        QCOMPARE(view().selected(), 0U);
        timeline->change([slice](Scene& scene) { scene.selected = slice; });
        QCOMPARE(view().selected(), 1U);

        answerFileDialog(project_->folder() / "run.paje");
        find<QAction>("saveRunTrace")->trigger();
        settle();
        QVERIFY(runTutti({"trace", project_->folder() / "run.paje", "--json"}).json()["slices"] >= 3);
    }

    void theGraphTakesOnlyItsOwnKindsOfPolicy() {
        start(threeTasks);
        for (const PolicyKind kind : allPolicyKinds) {
            const std::unique_ptr<QMimeData> data(ChosenPolicy{"mine", kind}.toMimeData());
            QDragEnterEvent enter(placeOf(0), Qt::CopyAction, data.get(), Qt::LeftButton, {});
            QApplication::sendEvent(view().viewport(), &enter);
            QCOMPARE(enter.isAccepted(), kind == PolicyKind::Device || kind == PolicyKind::Variant);
            QDragLeaveEvent leave;
            QApplication::sendEvent(view().viewport(), &leave);
        }
    }

    void theFormAndTheTextShareOneUndo() {
        start(threeTasks);
        const std::string original = editor().content();
        clickTask(1);
        type("/graph/tasks/1/arguments/from", "a");
        settle();
        QVERIFY(plan().predecessorsOf(1).empty() && view().selected() == 1U);
        type("/graph/tasks/1/after", "first");
        settle();
        QCOMPARE(plan().predecessorsOf(2), std::vector<std::size_t>{0});
        CHECK_CONTAINS(editor().content(), "// A comment.");

        type("/graph/tasks/1/for/k", "range(3)");
        settle();
        CHECK_CONTAINS(label("noticeText"), "Line 5: 4 elements from element 8 do not lie within 'c'");
        QCOMPARE(plan().tasks.size(), 3U);
        for (int step = 0; step < 3; ++step) {
            find<QAction>("undo")->trigger();
        }
        settle();
        QVERIFY(editor().content() == original && !find<QFrame>("notice")->isVisible() &&
                !find<QAction>("save")->isEnabled());

        editor().setCursorPosition(3, 0);
        editor().insert(R"({"steps": []},)");
        settle();
        QCOMPARE(label("graphSummary"), "4 tasks");
        click("save");
        QCOMPARE(textOf(project_->file()), editor().content());
    }

    void noEditIsLostOrMisplaced() {
        start(threeTasks);
        run();
        clickTask(0);
        QTest::keyClicks(find<QLineEdit>("/graph/tasks/0/devices"), "cpu");
        click("save");
        CHECK_CONTAINS(textOf(project_->file()), R"("to": "b"}, "devices": "cpu"})");
        settle();
        CHECK_CONTAINS(label("graphSummary"), "Before the edits: 3 tasks");

        editor().insertAt(R"({"kernel": "absent"},)", 3, 0);
        settle();
        dragPolicy("sdq", placeOf(0));
        CHECK_CONTAINS(problems(), "correct it before you edit a task");
        QVERIFY(!editor().text().contains("sdq"));

        window->pages().showPage("space");
        settle();
        QCOMPARE(label("count"), "1 valid configuration");
        QVERIFY(std::ranges::count(window->findChildren<CodeEditor*>(), project_->file(), &CodeEditor::file) == 1);
    }

    void aDroppedPluginIsInstalledSetAndDraggedOntoATask() {
        start(threeTasks);
        dropFile(tuttiPrefix() / "plugins/libthreshold.so");
        QCOMPARE(status(), "Installed the policy threshold.");
        type("limit", "x");
        CHECK_CONTAINS(label("complaint"), "must be a whole number");
        type("limit", "5");
        QVERIFY(find<QComboBox>("graphPolicy")->findText("threshold:limit=5") >= 0);
        dragPolicy("threshold", placeOf(2));
        dragPolicy("sdq", {3, 3});
        dragPolicy("cpu", placeOf(0));
        QCOMPARE(plan().tasks[0].policy + "|" + plan().tasks[1].policy + "|" + plan().tasks[2].policy,
                 "cpu||threshold:limit=5");
        QCOMPARE(find<QComboBox>("graphPolicy")->currentText(), "sdq");
        run();
        clickTask(2);
        CHECK_CONTAINS(label("taskFacts"), "threshold: 4 work-items are not over 5");
        QCOMPARE(lacking(textOf("/proc/self/maps"), "threshold.so").empty(), false);
    }

    void aSourceIsBuiltAndThenReloadedWhenItChanges() {
        start(threeTasks, R"(, "policy": "mine")");
        dropFile(project_->writePolicy("mine", R"(return {situation.candidates(), "first thoughts"};)"));
        QCOMPARE(status(), "Installed the policy mine.");
        project_->writePolicy("mine", R"(return {situation.candidates(), "second thoughts"};)");
        WAIT_FOR(status() == "Reloaded the policy mine.");
        run();
        clickTask(0);
        CHECK_CONTAINS(label("taskFacts"), "mine: second thoughts");

        saveFile(project_->folder() / "mine.cpp", textOf(project_->writePolicy("renamed", "return {};")));
        WAIT_FOR(status() == "Installed the policy renamed." && window->settled());
        QVERIFY(!exists(pluginFolder() / "mine.so"));
    }

    void aPluginWaitsForConsent() {
        start(threeTasks, R"(, "policy": "threshold")");
        CHECK_CONTAINS(label("noticeText"), "loaded only if you install it");
        run();
        CHECK_CONTAINS(label("graphSummary"), "under heft");
        QTest::mouseClick(find<QPushButton>("noticeButton"), Qt::LeftButton);
        settle();
        QVERIFY(!find<QFrame>("notice")->isVisible());
        run();
        CHECK_CONTAINS(label("graphSummary"), "under threshold");

        saveFile(project_->folder() / "libtext.so", "text");
        dropFile(project_->folder() / "libtext.so");
        CHECK_CONTAINS(problems(), "libtext.so: this is not a plugin");
    }

    void theWindowOutlivesACrashAndStopsALoop() {
        start(
            R"({"name": "risky", "kernel": "trouble", "arguments": {"how": 1, "to": "a"}}, {"copy": "a", "to": "b"})");
        run();
        CHECK_CONTAINS(problems(), "in task 'risky' on openmp:0");
        QVERIFY(view().scene()->states.at(0).state == profiling::Failed &&
                view().scene()->states[1].state == profiling::Killed);
        clickTask(0);
        type("/graph/tasks/0/arguments/how", "2");
        click("run");
        WAIT_FOR(!view().scene()->states.empty() && view().scene()->states[0].state == profiling::Executing);
        QCOMPARE(view().scene()->states[1].state, profiling::PendingInputs);
        click("stop");
        settle();
        QCOMPARE(status(), "Stopped.");
        QTRY_COMPARE(processesIn(project_->folder()), 0);
    }

    void policiesAreComparedAndReported() {
        start(threeTasks, R"(, "reference": "serial")");
        find<QTabWidget>("graphTabs")->setCurrentIndex(1);
        find<QSpinBox>("repeats")->setValue(2);
        find<QListWidget>("compared")->findItems("random", Qt::MatchExactly).at(0)->setCheckState(Qt::Unchecked);
        QTest::mouseClick(find<QPushButton>("comparePolicies"), Qt::LeftButton);
        settle();
        auto* table = find<QTableView>("comparison");
        const auto cell = [table](int row, int column) { return table->model()->index(row, column).data().toString(); };
        QCOMPARE(table->model()->rowCount(), 7);
        QCOMPARE(cell(table->currentIndex().row(), 4), "1.00×");
        QCOMPARE(cell(6, 0) + " " + cell(6, 5), "roundrobin verified: matches a serial run");
        table->selectRow(6);
        settle();
        CHECK_CONTAINS(label("graphSummary"), "under roundrobin");
        const trace::Trace& trace = *find<Timeline>("policyTimelines")->scene()->trace;
        QCOMPARE(std::ranges::count(trace.tracks, "roundrobin · opencl:0", &trace::Track::name), 1);

        answerFileDialog(project_->folder() / "report.html");
        click("report");
        WAIT_FOR(status().startsWith("Wrote"));
        CHECK_CONTAINS(textOf(project_->folder() / "report.html"), "medians of 2 runs");

        showWindow(); // Another window finds the comparison again.
        open(project_->file());
        QCOMPARE(find<QTableView>("comparison")->model()->rowCount(), 7);
    }

    void anIrisGraphOpensRunsAndBecomesAProject() {
        start("");
        open(sourcePath("projects/imported/diamond.json"));
        dragPolicy("data", {3, 3});
        run();
        QVERIFY(QRegularExpression("5 tasks in .* under data").match(toQt(label("graphSummary"))).hasMatch());
        answerFileDialog(project_->folder() / "mine");
        QTest::mouseClick(find<QPushButton>("noticeButton"), Qt::LeftButton);
        WAIT_FOR(window->findChild<GraphPage*>()->editor() != nullptr && window->settled());
        QCOMPARE(editor().file(), project_->folder() / "mine/mine.tutti");
    }
};

QTEST_MAIN(GraphPageTest)
#include "graph_page_test.moc"
