// The Trace page, driven by clicks and keys.
#include "core/process.h"
#include "gui/docks/problems_dock.h"
#include "gui/timeline/timeline.h"
#include "gui/trace/table_pane.h"
#include "gui/trace/trace_page.h"
#include "plots/file_dialogs.h"
#include "support/traces.h"
#include "trace/formats/formats.h"
#include "window_driver.h"

#include <QAbstractItemModelTester>

using namespace tutti;
using namespace tutti::test;

class TracePageTest : public QObject, WindowDriver {
    Q_OBJECT

private slots:
    void init() {
        showWindow();
        dropFiles({write("launches.json", chromeText(launchesTrace))});
        WAIT_FOR(window->settled());
    }
    void cleanup() { window.reset(); }

    void slicesAreDrawnWhereTheyAreClicked() {
        QCOMPARE(find<QLabel>("traceSummary")->text(), "launches.json: 11 slices on 3 tracks, over 100.0 µs");
        const Colours colours(timeline()->palette());
        const QImage picture = timeline()->viewport()->grab().toImage();
        QCOMPARE(picture.pixelColor(pointAt("C", 85)),
                 QColor(colours.of(scene().trace->labels)
                            .at(std::ranges::find(scene().trace->labels, "C", &trace::Label::name) -
                                scene().trace->labels.begin())));
        QCOMPARE(picture.pixelColor(pointAt("C", 50)), colours.background);
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, pointAt("upload", 10));
        CHECK_CONTAINS(
            details(),
            "Duration 16 µs Track gpu / Thread 7 Category gpu_memcpy Inside phase After cudaMemcpyAsync bytes 32000");
        QTest::keyClick(timeline(), Qt::Key_Right);
        QCOMPARE(selected(), "A");
        QTest::keyClick(timeline(), Qt::Key_Up);
        QCOMPARE(selected(), "phase");
    }

    void aFewKernelsNeverShareAColour() {
        const std::vector<QRgb> fills =
            Colours(timeline()->palette()).of({{"blur", "", trace::Kind::Kernel}, {"smooth", "", trace::Kind::Kernel}});
        QVERIFY(fills[0] != fills[1]);
    }

    void aProposedNameLeavesTheEndingToTheDialog() {
        QCOMPARE(nameBeside("/a.b/host.pt.trace.json.gz", "-report"), "/a.b/host-pt-trace-report");
    }

    void aWholePathCanBeTypedIntoAFileDialog() {
        const QString file = toQt(write("other.json", "[]"));
        QTimer::singleShot(0, [&] {
            auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
            std::ignore = QTest::qWaitFor([name] { return name->hasFocus(); });
            QTest::keyClicks(name, file);
            dialog->accept();
            if (dialog->isVisible()) {
                dialog->reject();
            }
        });
        QCOMPARE(askFileToOpen(window.get(), "Open", QFileInfo(file).path(), {"All (*)"}), file);
    }

    void theDetailsFollowTheTheme() {
        const auto restore = qScopeGuard([] { applyTheme(Theme::Light); });
        applyTheme(Theme::Dark);
        WAIT_FOR(
            find<QTextBrowser>("Details")->toHtml().contains(QApplication::palette().placeholderText().color().name()));
    }

    void aTraceThatChangesIsReadAgain() {
        write("launches.json", R"([{"ph": "X", "name": "new", "ts": 0, "dur": 5, "pid": 1, "tid": 1}])");
        WAIT_FOR(find<QLabel>("traceSummary")->text().contains("1 slice on"));
    }

    void wheelAndKeysMoveTheView() {
        const QPoint at = pointAt("C", 70);
        QWheelEvent wheel(at, at, {}, {0, 360}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(timeline()->viewport(), &wheel);
        QVERIFY(scene().view.length() < 50'000 && std::abs(pointAt("C", 70).x() - at.x()) <= 2);
        const trace::Range view = scene().view;
        QTest::keyClicks(timeline(), "a");
        QVERIFY(scene().view.start < view.start && scene().view.length() == view.length());
        QTest::keyClicks(timeline(), "dm" + QString(80, 'w'));
        QVERIFY(scene().view.length() == 20 && scene().markers.size() == 1);
        QTest::keyClicks(timeline(), QString(80, 's'));
        QVERIFY(scene().view == scene().bounds());
        auto* overview = find<QWidget>("overview");
        drag(overview, {pointAt("C", 20).x(), 5}, {pointAt("C", 40).x(), 5}, {});
        QVERIFY(std::abs(scene().view.start - 20'000) < 300 && std::abs(scene().view.end - 40'000) < 300);
    }

    void tracksFoldPinAndFilter() {
        const auto names = [this] {
            QString all;
            for (const TrackRow& row : scene().rows.all()) {
                all += row.first ? toQt(scene().trace->tracks[row.track].name) + ',' : "+,";
            }
            return all;
        };
        QCOMPARE(names(), "gpu,Thread 7,+,Thread 8,host,main,+,");
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {},
                          scene().pinButtonOf(scene().rows.all()[5]).center());
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {},
                          scene().foldButtonOf(scene().rows.all()[2]).center());
        QCOMPARE(names(), "main,+,gpu,host,");
        QTest::keyClick(timeline(), Qt::Key_Space);
        QTest::keyClicks(find<QLineEdit>("filter"), "THREAD 8");
        QCOMPARE(names(), "main,+,gpu,Thread 8,");
    }

    void searchStepsThroughItsMatches() {
        QTest::keyClicks(find<QLineEdit>("search"), "launch");
        QTest::keyClick(find<QLineEdit>("search"), Qt::Key_Return);
        WAIT_FOR(selected() == "launchA");
        QCOMPARE(find<QLabel>("matches")->text(), "3 found");
        find<QAction>("previous")->trigger();
        QCOMPARE(selected(), "launchC");
    }

    void aRangeHasStatisticsAndExports() {
        drag(timeline()->viewport(), pointAt("C", 50), pointAt("C", 80), Qt::ShiftModifier);
        WAIT_FOR(window->settled());
        QAbstractItemModel* model = find<TablePane>("Range")->findChild<QTableView*>()->model();
        const QAbstractItemModelTester tester(model);
        model->sort(0);
        QVERIFY(find<TablePane>("Range")->isVisible() && model->rowCount() == 5);
        QCOMPARE(model->index(0, 0).data(), "C");
        QVERIFY(std::abs(model->index(0, 2).data().toString().section(' ', 0, 0).toDouble() - 17) < 0.2);

        answerFileDialog(settings.path() / "part.paje");
        find<QAction>("saveRange")->trigger();
        WAIT_FOR(status().startsWith("Wrote"));
        QCOMPARE(trace::readTrace(settings.path() / "part.paje").sliceCount(), 5);
        for (const char* name : {"view.png", "view.svg", "view.pdf"}) {
            answerFileDialog(settings.path() / name);
            find<QAction>("saveView")->trigger();
        }
        QCOMPARE(QImage(toQt(settings.path() / "view.png")).size(), 2 * timeline()->viewport()->size());
        CHECK_CONTAINS(textOf(settings.path() / "view.svg"), ">upload</text>");
        CHECK_CONTAINS(runToEnd({{"pdftotext", settings.path() / "view.pdf", "-"}}).output, "upload");
    }

    void findingsLeadToTheirEvidenceAndThePathFadesTheRest() {
        const auto colourOf = [this](const char* name, int time) {
            return timeline()->viewport()->grab().toImage().pixel(pointAt(name, time));
        };
        const std::pair before(colourOf("C", 85), colourOf("B", 40));
        find<QCheckBox>("criticalPath")->click();
        QVERIFY(colourOf("C", 85) == before.first && colourOf("B", 40) != before.second);
        auto* findings = find<QTextBrowser>("Findings");
        findings->setFocus();
        for (const Qt::Key key : {Qt::Key_Tab, Qt::Key_Tab, Qt::Key_Tab, Qt::Key_Return}) {
            QTest::keyClick(findings, key);
        }
        QVERIFY(scene().range == trace::Range(45'000, 60'000) && scene().view.length() < 30'000 &&
                findings->isVisible());
    }

    void aBaselineIsComparedAndReported() {
        answerFileDialog(write("old.json", chromeText("g q kernel C 0 54")));
        find<QAction>("compare")->trigger();
        WAIT_FOR(find<TablePane>("Comparison")->isVisible());
        QCOMPARE(find<TablePane>("Comparison")->findChild<QTableView*>()->model()->index(1, 6).data(), "2.00×");
        answerFileDialog(settings.path() / "report.html");
        click("report");
        WAIT_FOR(status().startsWith("Wrote"));
        CHECK_CONTAINS(textOf(settings.path() / "report.html"), "Against old.json");
    }

    void namesStayText() {
        dropFiles({write("<i>.json", chromeText("<u>g q kernel <b>x</b>&amp; 0 10 {\"<hr>\":\"<img>\"}"))});
        WAIT_FOR(window->settled());
        const QPoint at = pointAt("<b>x</b>&amp;", 5);
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, at);
        CHECK_CONTAINS(details(), "<b>x</b>&amp; Start 0 ns Duration 10 µs Track <u>g / q Category kernel <hr> <img>");
        CHECK_CONTAINS(find<QTextBrowser>("Findings")->toPlainText().toStdString(), "<b>x</b>&amp; takes");
        QHelpEvent hover(QEvent::ToolTip, at, timeline()->viewport()->mapToGlobal(at));
        QApplication::sendEvent(timeline()->viewport(), &hover);
        QVERIFY(QTextDocumentFragment::fromHtml(QToolTip::text()).toPlainText().startsWith("<b>x</b>&amp;"));
    }

    void aFailedOrCancelledOpeningLeavesTheTraceShown() {
        dropFiles({write("notes.trace", "hello")});
        WAIT_FOR(window->settled());
        CHECK_CONTAINS(window->findChild<ProblemsDock*>()->texts().join("").toStdString(),
                       "notes.trace: it is not a trace");
        window->findChild<TracePage*>()->open(write("other.json", chromeText("g q kernel k 0 1")));
        for (QPushButton* cancel : window->findChildren<QPushButton*>("cancelTrace")) {
            cancel->click();
        }
        QThreadPool::globalInstance()->waitForDone();
        QApplication::processEvents();
        QVERIFY(window->settled() && scene().trace->sliceCount() == 11);
    }

    void aSweepOffersItsTrace() {
        const TestProject project("x = [1, 2]");
        open(project.folder());
        click("run");
        WAIT_FOR(!find<QPushButton>("offered")->text().isEmpty());
        find<QPushButton>("offered")->click();
        CHECK_CONTAINS(slicesOf(*scene().trace), "Compile job 1:compile");
    }

    void theRulerStaysShortFarFromTheStart() {
        const Ruler near = rulerOf({{100, 2'600'100}, 0, 1000}, 100, 90);
        QVERIFY(near.base.empty() && near.ticks.size() == 6 && near.ticks[3].text == "1.5 ms");
        const Ruler far = rulerOf({{43'000'012'300, 43'000'013'300}, 0, 1000}, 0, 90);
        QVERIFY(far.base == "43.000012 s" && far.ticks.at(0).text == "+0.3 µs");
    }

private:
    Path write(const std::string& name, const std::string& text) const {
        saveFile(settings.path() / name, text);
        return settings.path() / name;
    }

    static void drag(QWidget* widget, QPoint from, QPoint to, Qt::KeyboardModifiers keys) {
        QTest::mousePress(widget, Qt::LeftButton, keys, from);
        QMouseEvent move(QEvent::MouseMove, to, widget->mapToGlobal(to), Qt::NoButton, Qt::LeftButton, keys);
        QApplication::sendEvent(widget, &move);
        QTest::mouseRelease(widget, Qt::LeftButton, keys, to);
    }

    Timeline* timeline() const { return find<Timeline>("timeline"); }
    const Scene& scene() const { return *timeline()->scene(); }
    std::string selected() const { return scene().selected ? scene().trace->labelOf(scene().selected).name : ""; }
    std::string details() const { return find<QTextBrowser>("Details")->toPlainText().simplified().toStdString(); }

    /// In the row of a slice, at a time in microseconds.
    QPoint pointAt(const std::string& name, int time) const {
        const std::vector<trace::NameStatistics> names = statisticsOf(*scene().trace);
        const trace::SliceRef slice = std::ranges::find(names, name, &trace::NameStatistics::name)->longestSlice;
        const QRect row = scene().rectOf(*scene().rows.ofPlace(scene().trace->trackOf(slice), slice.lane));
        return {static_cast<int>(scene().scale().x(1000 * time)), row.center().y()};
    }
};

QTEST_MAIN(TracePageTest)
#include "trace_page_test.moc"
