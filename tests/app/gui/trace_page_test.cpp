// The Trace page, driven by clicks and keys.
#include "core/process.h"
#include "gui/docks/problems_dock.h"
#include "gui/timeline/timeline.h"
#include "gui/trace/flame_graph.h"
#include "gui/trace/trace_page.h"
#include "gui/trace/trace_pane.h"
#include "plots/file_dialogs.h"
#include "support/traces.h"
#include "trace/formats/formats.h"
#include "window_driver.h"

#include <QAbstractItemModelTester>
#include <fmt/format.h>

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
                 colours.of(tintsOf(scene().trace->families).at(scene().trace->labelOf(longest("C")).family)));
        QCOMPARE(picture.pixelColor(pointAt("C", 50)), colours.background);
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, pointAt("upload", 10));
        CHECK_CONTAINS(details(),
                       "Duration 16 µs Operator step Track gpu / Thread 7 Category gpu_memcpy Inside phase Launched by "
                       "cudaMemcpyAsync bytes 32000");
        QTest::keyClick(timeline(), Qt::Key_Right);
        QCOMPARE(selected(), "A");
        QTest::keyClick(timeline(), Qt::Key_Up);
        QCOMPARE(selected(), "phase");
    }

    void aFewKernelsNeverShareAColour() {
        const std::vector<Tint> tints = tintsOf({{"blur", trace::Kind::Kernel},
                                                 {"smooth", trace::Kind::Kernel},
                                                 {"ncclAllReduce", trace::Kind::Kernel, true}});
        QVERIFY(tints[0] != tints[1] && tints[2] == Tint::Collective);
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
        choose(showTab("Kernels"), "All slices");
        QAbstractItemModel* model = viewIn("Kernels")->model();
        const QAbstractItemModelTester tester(model);
        model->sort(0);
        QCOMPARE(model->rowCount(), 5);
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
        QVERIFY(scene().highlight == trace::Range(45'000, 60'000) && scene().view.length() < 30'000);
        QVERIFY(!scene().range && findings->isVisible());
        QTest::keyClick(timeline(), Qt::Key_R);
        QVERIFY(scene().range == trace::Range(45'000, 60'000));
    }

    void aBaselineIsComparedAndReported() {
        answerFileDialog(write("old.json", chromeText("g q kernel C 0 54")));
        find<QAction>("compare")->trigger();
        WAIT_FOR(find<TracePane>("Comparison")->isVisible() && window->settled());
        QCOMPARE(viewIn("Comparison")->model()->index(1, 6).data(), "2.00×");
        answerFileDialog(settings.path() / "report.html");
        click("report");
        WAIT_FOR(status().startsWith("Wrote"));
        CHECK_CONTAINS(textOf(settings.path() / "report.html"), "Against old.json");
    }

    void theTablesFollowTheRangeAndKeepTheirOrderAndFilter() {
        showTab("Kernels");
        QCOMPARE(rowsOf("Kernels", {0, 2}), "B 30.00 µs; C 27.00 µs; A 18.00 µs");
        clickHeader(viewIn("Kernels")->horizontalHeader(), 0);
        selectRange(30, 70);
        QCOMPARE(find<QLabel>("shownRange")->text(), "Showing the range of 40.00 µs from 30.00 µs.");
        QCOMPARE(rowsOf("Kernels", {0, 2}), "A 10.00 µs; B 15.00 µs; C 7.000 µs");
        QTest::keyClicks(find<TracePane>("Kernels")->findChild<QLineEdit*>("rowFilter"), "c");
        clickRow(viewIn("Kernels"), 0);
        QCOMPARE(selected(), "C");
        showTab("Devices");
        QCOMPARE(rowsOf("Devices", {1}), "22.00 µs");
        QTest::mouseClick(find<QPushButton>("wholeTrace"), Qt::LeftButton);
        showTab("Kernels");
        QCOMPARE(rowsOf("Kernels", {0, 2}), "C 27.00 µs");
    }

    void backAndForwardRestoreThePlace() {
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, pointAt("upload", 10));
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {},
                          scene().foldButtonOf(scene().rows.all()[3]).center());
        QTest::keyClicks(timeline(), "ww");
        const ScenePlace start = scene().place();
        QVERIFY(!find<QAction>("back")->isEnabled());
        showTab("Kernels");
        clickRow(viewIn("Kernels"), 0);
        clickRow(viewIn("Kernels"), 0);
        const ScenePlace atKernel = scene().place();
        clickLink("launchB");
        QCOMPARE(selected(), "launchB");
        QTest::keyClick(timeline(), Qt::Key_Left, Qt::AltModifier);
        QVERIFY(selected() == "B" && scene().place() == atKernel);
        QTest::mouseClick(viewIn("Kernels")->viewport(), Qt::BackButton);
        QVERIFY(selected() == "upload" && scene().place() == start && !find<QAction>("back")->isEnabled());
        QTest::mouseClick(timeline()->viewport(), Qt::ForwardButton);
        QVERIFY(scene().place() == atKernel);
    }

    void theFlameGraphZoomsSearchesAndLeadsToTheTimeline() {
        QWidget* pane = showTab("Call Stacks");
        auto* flames = find<FlameGraph>("flameGraph");
        // Of 221 µs in all, step has the first 100, and the call that synchronises has the first 30 of those.
        const auto at = [flames](double time, int depth) {
            return QPoint(qRound(flames->viewport()->width() * time / 221),
                          depth * (flames->fontMetrics().height() + 4) + 8);
        };
        QVERIFY(flames->nodeAt(at(50, 2)) == trace::none);
        QTest::mouseClick(flames->viewport(), Qt::LeftButton, {}, at(28, 2));
        QCOMPARE(sentenceOf(pane), "cudaDeviceSynchronize: 30.00 µs (13.6%)");
        QCOMPARE(flames->nodeAt(at(220, 2)), flames->zoomed());
        selectRange(50, 80);
        QCOMPARE(sentenceOf(pane), "cudaDeviceSynchronize: 18.00 µs (30.0%)");
        QTest::mouseClick(find<QPushButton>("wholeTrace"), Qt::LeftButton);
        WAIT_FOR(window->settled());

        flames->setFocus();
        for (const Qt::Key key : {Qt::Key_Escape, Qt::Key_Down, Qt::Key_Right, Qt::Key_Down, Qt::Key_T}) {
            QTest::keyClick(flames, key);
        }
        QCOMPARE(selected(), "C");
        const QRgb plain = flames->viewport()->grab().toImage().pixel(at(95, 1));
        QTest::keyClicks(pane->findChild<QLineEdit*>("rowFilter"), "LAUNCH");
        QCOMPARE(sentenceOf(pane), "The matches take 6.000 µs (2.7%).");
        QVERIFY(flames->viewport()->grab().toImage().pixel(at(95, 1)) != plain);
    }

    void theTreesSortFilterAndCountGpuTime() {
        QWidget* pane = showTab("Call Stacks");
        auto* down = find<QTreeView>("Top-down");
        auto* up = find<QTreeView>("Bottom-up");
        const QAbstractItemModelTester downTester(down->model());
        const QAbstractItemModelTester upTester(up->model());
        choose(pane, "Top-down");
        QCOMPARE(rowsOf(*down->model(), {0, 1, 3}),
                 "step 100.0 µs 62.00 µs; phase 91.00 µs 30.00 µs; B 30.00 µs 30.00 µs");
        down->setCurrentIndex(down->model()->index(0, 0));
        clickHeader(down->header(), 0);
        QCOMPARE(rowsOf(*down->model(), {0}), "B; phase; step");
        QCOMPARE(down->currentIndex().data(), "step");
        QTest::keyClicks(pane->findChild<QLineEdit*>("rowFilter"), "upl");
        QCOMPARE(rowsOf(*down->model(), {0, 1}, down->model()->index(0, 0)), "upload 16.00 µs");
        QVERIFY(down->model()->rowCount() == 1 && down->isExpanded(down->model()->index(0, 0)));

        choose(pane, "Bottom-up");
        QCOMPARE(rowsOf(*up->model(), {0, 3}, up->model()->index(0, 0)), "phase 16.00 µs");
        choose(pane, "GPU time by launch");
        pane->findChild<QLineEdit*>("rowFilter")->clear();
        choose(pane, "Top-down");
        QCOMPARE(rowsOf(*down->model(), {0, 1, 4}), "step 91.00 µs 4");
    }

    void aNamesInstancesAreListedByLength() {
        dropFiles({write("runs.json", chromeText("g q kernel k 0 10 \n g r kernel k 5 35 \n g q kernel other 20 30 \n"
                                                 "g q kernel k 40 60"))});
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, pointAt("k", 20));
        clickLink("List instances");
        QTableView* view = viewIn("Instances");
        const QAbstractItemModelTester tester(view->model());
        QCOMPARE(rowsOf("Instances", {0, 1, 2}), "0 ns 10.00 µs g / q; 5 µs 30.00 µs g / r; 40 µs 20.00 µs g / q");
        clickHeader(view->horizontalHeader(), 1);
        clickRow(view, 1);
        QCOMPARE((*scene().trace)[scene().selected].start, 40'000);
        selectRange(10, 45);
        QCOMPARE(rowsOf("Instances", {0}), "40 µs; 5 µs");
        QTest::keyClicks(find<TracePane>("Instances")->findChild<QLineEdit*>("rowFilter"), "/ r");
        QCOMPARE(rowsOf("Instances", {0}), "5 µs");

        showTab("Kernels");
        clickRow(viewIn("Kernels"), 1);
        QTest::keyClick(viewIn("Kernels"), Qt::Key_I);
        QVERIFY(view->isVisible());
        QCOMPARE(rowsOf("Instances", {0, 3}), "20 µs other");
    }

    void aLongNameKeepsItsEndAndIsCopiedWhole() {
        const std::string name = "gemm<" + std::string(3000, 'x') + ",tile_128>";
        dropFiles({write("long.json", chromeText("g q kernel " + name + " 0 10"))});
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, pointAt(name, 5));
        QVERIFY(QString::fromStdString(details()).contains(QRegularExpression("^gemm<x+…x+,tile_128> List")));
        timeline()->exportTo(toQt(settings.path() / "long.svg"));
        QVERIFY(toQt(textOf(settings.path() / "long.svg")).contains(QRegularExpression("gemm&lt;x+…x+,tile_128")));
        const auto copiedFrom = [](QWidget* view) {
            QApplication::clipboard()->clear();
            view->setFocus();
            QTest::keyClick(view, Qt::Key_C, Qt::ControlModifier);
            return QApplication::clipboard()->text().toStdString();
        };
        QCOMPARE(copiedFrom(timeline()), name);
        QCOMPARE(copiedFrom(find<QTextBrowser>("Details")), name);
        showTab("Kernels");
        QVERIFY(rowsOf("Kernels", {0}).ends_with(",tile_128>"));
        QCOMPARE(copiedFrom(viewIn("Kernels")), name);
        choose(showTab("Call Stacks"), "Bottom-up");
        clickRow(find<QTreeView>("Bottom-up"), 0);
        QCOMPARE(copiedFrom(find<QTreeView>("Bottom-up")), name);
    }

    void theColourKeyNamesWhatIsInView() {
        auto* key = find<QMenu>("colourKey");
        timeline()->setView({64'000, 89'000});
        key->popup({});
        QStringList names;
        for (const QAction* action : key->actions().mid(1, 3)) {
            names.append(action->text());
        }
        names.sort();
        QCOMPARE(names.join(' '), "C cudaDeviceSynchronize step");
        const QList<QAction*> actions = key->actions();
        const QAction* entry = *std::ranges::find(actions, "C", &QAction::text);
        QCOMPARE(entry->icon().pixmap(16).toImage().pixel(8, 8),
                 timeline()->viewport()->grab().toImage().pixel(pointAt("C", 85)));
        key->hide();
    }

    void aQueryRunsFailsInPlaceAndCanBeCancelled() {
        QWidget* pane = showTab("Query");
        auto* editor = find<QPlainTextEdit>("sql");
        const auto run = [editor](const char* text) {
            editor->setPlainText(text);
            QTest::keyClick(editor, Qt::Key_Return, Qt::ControlModifier);
        };
        run("SELECT id, name, dur FROM slice WHERE kind = 'kernel' ORDER BY dur");
        QCOMPARE(rowsOf("Query", {1, 2}), "A 18000; C 27000; B 30000");
        clickRow(viewIn("Query"), 1);
        QCOMPARE(selected(), "C");
        run("SELECT name,\n  lenght FROM slice");
        WAIT_FOR(find<QLabel>("queryError")->isVisible());
        CHECK_CONTAINS(find<QLabel>("queryError")->text().toStdString(), "lenght");
        QVERIFY(!viewIn("Query")->isVisible());
        run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n");
        QTest::mouseClick(find<QPushButton>("cancelQuery"), Qt::LeftButton);
        QThreadPool::globalInstance()->waitForDone();
        QCOMPARE(sentenceOf(pane), "The query was cancelled.");
        find<QPushButton>("queryExamples")->menu()->actions().constFirst()->trigger();
        QVERIFY(rowsOf("Query", {1}).starts_with("step; phase"));
    }

    void aKernelNamesWhatLaunchedIt() {
        dropFiles({write("model.json", chromeText(R"(
            host main user_annotation forward              0  30
            host main python_function model.py(7):layer    1  25
            host main cpu_op          aten::mm             2  20 {"Input\u0020Dims":[[8,64],[64,32]]}
            host main cuda_runtime    cudaLaunchKernel     3  5
            gpu  7    kernel          gemm                 10 50
            > cudaLaunchKernel gemm)"))});
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, pointAt("gemm", 40));
        CHECK_CONTAINS(details(), "Operator aten::mm Shapes [8, 64], [64, 32]");
        CHECK_CONTAINS(details(), "In ranges forward Python frames model.py(7):layer");
        clickLink("aten::mm");
        QCOMPARE(selected(), "aten::mm");
        QWidget* pane = showTab("GPU Time");
        QCOMPARE(rowsOf("GPU Time", {0}), "aten::mm");
        choose(pane, "By range");
        QCOMPARE(rowsOf("GPU Time", {0}), "forward");
        QVERIFY(!hasTab("Ranks"));
    }

    void aFolderOpensAsFoldedRanks() {
        dropFiles({writeRank("job", 0, 20).parent_path()});
        writeRank("job", 1, 70);
        WAIT_FOR(find<QLabel>("traceSummary")->text().startsWith("job: 6 slices on 2 ranks") && window->settled());
        QCOMPARE(scene().rows.all().size(), 2);
        const Colours colours(timeline()->palette());
        const auto bandsAt = [&](int rank, int time) {
            const QImage picture = timeline()->viewport()->grab().toImage();
            std::string bands;
            for (std::size_t band = 0; band < bandCount; ++band) {
                const int y = scene().bandOf(scene().rows.all()[rank], band).center().y();
                bands += picture.pixelColor(static_cast<int>(scene().scale().x(1000 * time)), y) == colours.ofBand(band)
                             ? '#'
                             : '.';
            }
            return bands;
        };
        QCOMPARE(bandsAt(0, 5) + ' ' + bandsAt(0, 50) + ' ' + bandsAt(1, 50) + ' ' + bandsAt(1, 90), "#.# .#. #.. .#.");

        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, pointAt("ncclKernel_AllReduce", 50));
        CHECK_CONTAINS(details(), "Waiting 50 µs Transfer 30 µs");
        clickLink("Rank 1");
        QCOMPARE((*scene().trace)[scene().selected].length(), 30'000);
        QVERIFY(scene().rows.isFolded(scene().trace->ranks[0].track) &&
                !scene().rows.isFolded(scene().trace->ranks[1].track));
        find<QAction>("back")->trigger();
        QCOMPARE(scene().rows.all().size(), 2);
        QWidget* pane = showTab("Ranks");
        QCOMPARE(viewIn("Ranks")->model()->rowCount(), 2);
        choose(pane, "Collectives");
        QCOMPARE(rowsOf("Ranks", {0}), "ncclKernel_AllReduce");
    }

    void aFoldedRankKeepsTheSharesOfAMixedStream() {
        // Of each 10 µs, three short kernels take 6 and one longer collective takes 3.
        std::string lines;
        for (int start = 0; start < 4000; start += 10) {
            lines += fmt::format("g q kernel k {} {}\n g q kernel k {} {}\n g q kernel k {} {}\n g q kernel "
                                 "ncclKernel_AllReduce {} {}\n",
                                 start, start + 2, start + 2, start + 4, start + 4, start + 6, start + 6, start + 9);
        }
        const trace::Trace trace = traceFrom(chromeText(lines));
        const std::vector<Band> bands = bandsOf(trace, true);
        RankSummary summary(trace, bands);
        summary.add(0);
        std::vector<RankSummary::Column> columns(10);
        summary.measure(trace.span, columns);
        for (const auto& [computation, communication, copies] : columns) {
            QVERIFY(std::abs(computation - 0.6) < 0.01 && std::abs(communication - 0.3) < 0.01 && copies == 0);
        }
    }

    void twoDroppedFilesAreRanksOnlyIfTheySaySo() {
        dropFiles({writeRank("new", 0, 20), writeRank("old", 0, 30)});
        QVERIFY(scene().trace->ranks.empty() && find<QWidget>("baseline")->isVisible());
        dropFiles({writeRank("new", 0, 20), writeRank("other", 1, 70)});
        QVERIFY(scene().trace->ranks.size() == 2 && !find<QWidget>("baseline")->isVisible());

        answerFileDialog(settings.path() / "ranks.html");
        click("report");
        WAIT_FOR(status().startsWith("Wrote"));
        CHECK_CONTAINS(textOf(settings.path() / "ranks.html"), "Rank 1");
        answerFileDialog(settings.path() / "ranks.pftrace");
        find<QAction>("saveWhole")->trigger();
        WAIT_FOR(status().endsWith("ranks.pftrace."));
        QCOMPARE(trace::readTrace(settings.path() / "ranks.pftrace").sliceCount(), 6);

        open(settings.path() / "launches.json");
        const QList<QPushButton*> buttons = window->findChildren<QPushButton*>();
        (*std::ranges::find(buttons, "rank0.json and 1 more", &QWidget::accessibleName))->click();
        WAIT_FOR(scene().trace->ranks.size() == 2);
    }

    void theDialogsOpenSeveralFilesOrAFolderAsOneTrace() {
        const Path other = write("other.json", chromeText("g q kernel k 0 1"));
        answerFileDialog(fmt::format(R"("{}" "{}")", (settings.path() / "launches.json").string(), other.string()));
        find<QAction>("open")->trigger();
        WAIT_FOR(scene().trace->sliceCount() == 12 && window->settled());
        writeRank("job", 0, 20);
        answerFileDialog(writeRank("job", 1, 70).parent_path());
        find<QAction>("openTraceFolder")->trigger();
        WAIT_FOR(scene().trace->sliceCount() == 6);
    }

    void aBaselineMovesWithTheTraceFromItsOwnStart() {
        dropFiles({settings.path() / "launches.json", write("old.json", chromeText("g q kernel C 1000 1200"))});
        auto* other = find<Timeline>("baselineTimeline");
        const auto movesTogether = [&] {
            return other->scene()->view == trace::Range(scene().view.start + 1'000'000, scene().view.end + 1'000'000) &&
                   other->scene()->scale().x(1'050'000) == scene().scale().x(50'000);
        };
        QVERIFY(other->isVisible() && movesTogether() && scene().view.length() > 200'000);
        QTest::keyClicks(timeline(), "wwwa");
        QVERIFY(movesTogether() && scene().view.length() < 100'000);
        QTest::keyClicks(other, "wwd");
        QVERIFY(movesTogether() && scene().view.length() < 60'000);
        selectRange(60, 80);
        QCOMPARE(rowsOf("Comparison", {0, 3, 4}), "C 20.00 µs 17.00 µs");
        QTest::mouseClick(other->viewport(), Qt::LeftButton, {},
                          other->scene()->rectOf(other->scene()->rows.all()[1]).center());
        CHECK_CONTAINS(details(), "In the baseline: C");
        QTest::mouseClick(find<QToolButton>("closeBaseline"), Qt::LeftButton);
        QVERIFY(!other->isVisible() && scene().bounds().length() < 110'000);
        QCOMPARE(rowsOf("Comparison", {0}), "");
        CHECK_CONTAINS(details(), "No slice is selected");
    }

    void startUpCountsOnlyIfItIsIncluded() {
        std::string lines = "g q kernel warm 0 900\n";
        for (int step = 0; step < 8; ++step) {
            lines += fmt::format("h t user_annotation ProfilerStep#{} {} {}\n g q kernel gemm {} {}\n", step,
                                 1000 + 20 * step, 1020 + 20 * step, 1002 + 20 * step, 1018 + 20 * step);
        }
        dropFiles({write("steps.json", chromeText(lines))});
        QVERIFY(!find<QTextBrowser>("Findings")->toPlainText().contains("warm"));
        CHECK_CONTAINS(sentenceOf(find<TracePane>("Findings")).toStdString(), "tart-up");
        find<QCheckBox>("startUp")->click();
        WAIT_FOR(find<QTextBrowser>("Findings")->toPlainText().contains("warm"));
    }

    void namesStayText() {
        dropFiles({write("<i>.json", chromeText("<u>g q kernel <b>x</b>&amp; 0 10 {\"<hr>\":\"<img>\"}"))});
        WAIT_FOR(window->settled());
        const QPoint at = pointAt("<b>x</b>&amp;", 5);
        QTest::mouseClick(timeline()->viewport(), Qt::LeftButton, {}, at);
        CHECK_CONTAINS(details(), "<b>x</b>&amp; List instances Copy name Start 0 ns Duration 10 µs Track <u>g / q "
                                  "Category kernel <hr> <img>");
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
        window->findChild<TracePage*>()->open({write("other.json", chromeText("g q kernel k 0 1"))});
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

    /// It computes until `computed`, beside a copy of 10 µs, and then communicates until 100 µs.
    Path writeRank(const std::string& folder, int rank, int computed) const {
        Json json = Json::parse(chromeText(fmt::format(
            "gpu 7 kernel gemm 0 {0}\n gpu 8 kernel ncclKernel_AllReduce {0} 100\n gpu 9 gpu_memcpy upload 0 10",
            computed)));
        json["distributedInfo"] = {{"rank", rank}};
        create_directories(settings.path() / folder);
        return write(fmt::format("{}/rank{}.json", folder, rank), json.dump());
    }

    void settle() const { WAIT_FOR(window->settled()); }

    bool hasTab(const char* name) const {
        const auto* tabs = find<QTabWidget>("analysis");
        return tabs->isTabVisible(tabs->indexOf(find<TracePane>(name)));
    }

    QWidget* showTab(const char* name) const {
        const auto* tabs = find<QTabWidget>("analysis");
        QTest::mouseClick(tabs->tabBar(), Qt::LeftButton, {},
                          tabs->tabBar()->tabRect(tabs->indexOf(find<TracePane>(name))).center());
        settle();
        return tabs->currentWidget();
    }

    /// In whichever of the pane's lists has that choice.
    void choose(const QWidget* pane, const QString& choice) const {
        for (QComboBox* list : pane->findChildren<QComboBox*>()) {
            list->setCurrentText(choice);
        }
        settle();
    }

    /// In microseconds.
    void selectRange(Time start, Time end) const {
        timeline()->change([=](Scene& scene) { scene.range = trace::Range{1000 * start, 1000 * end}; });
        settle();
    }

    QTableView* viewIn(const char* pane) const { return find<TracePane>(pane)->findChild<QTableView*>(); }
    static QString sentenceOf(const QWidget* pane) { return pane->findChild<QLabel*>("sentence")->text(); }

    static std::string rowsOf(const QAbstractItemModel& model, const std::vector<int>& columns,
                              const QModelIndex& parent = {}) {
        QStringList rows;
        for (int row = 0; row < model.rowCount(parent); ++row) {
            QStringList cells;
            for (const int column : columns) {
                cells.append(model.index(row, column, parent).data().toString());
            }
            rows.append(cells.join(' '));
        }
        return rows.join("; ").toStdString();
    }

    std::string rowsOf(const char* pane, const std::vector<int>& columns) const {
        settle();
        return rowsOf(*viewIn(pane)->model(), columns);
    }

    static void clickRow(QAbstractItemView* view, int row) {
        view->setFocus();
        QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                          view->visualRect(view->model()->index(row, 0)).center());
    }

    void clickHeader(QHeaderView* header, int column) const {
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionViewportPosition(column) + 20, 8});
        settle();
    }

    /// The first with that text, in the details.
    void clickLink(const QString& text) const {
        auto* browser = find<QTextBrowser>("Details");
        QTextCursor cursor = browser->document()->find(text);
        while (!cursor.isNull() && cursor.charFormat().anchorHref().isEmpty()) {
            cursor = browser->document()->find(text, cursor);
        }
        QVERIFY(!cursor.isNull());
        cursor.setPosition(cursor.selectionStart() + 2);
        browser->setTextCursor(cursor);
        QTest::mouseClick(browser->viewport(), Qt::LeftButton, {}, browser->cursorRect(cursor).center());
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

    trace::SliceRef longest(const std::string& name) const {
        const std::vector<trace::NameStatistics> names = statisticsOf(*scene().trace);
        return std::ranges::find(names, name, &trace::NameStatistics::name)->longestSlice;
    }

    /// In the row of a slice, at a time in microseconds.
    QPoint pointAt(const std::string& name, int time) const {
        const trace::SliceRef slice = longest(name);
        const QRect row = scene().rectOf(*scene().rows.ofPlace(scene().trace->trackOf(slice), slice.lane));
        return {static_cast<int>(scene().scale().x(1000 * time)), row.center().y()};
    }
};

QTEST_MAIN(TracePageTest)
#include "trace_page_test.moc"
