// From the example program to a confirmed gain and its report, by clicks.
#include "core/text.h"
#include "gui/trace/trace_page.h"
#include "gui/tune/tune_page.h"
#include "window_driver.h"

using namespace tutti;
using namespace tutti::test;

class ProgramTest : public QObject, WindowDriver {
    Q_OBJECT

private slots:
    void init() { showWindow(); }
    void cleanup() { window.reset(); }

    void recordCaptureTuneAndConfirm() {
        const TemporaryFolder folder;
        for (QPushButton* button : window->findChildren<QPushButton*>()) {
            if (button->isVisible() && button->text() == "Record a Program…") {
                QTest::mouseClick(button, Qt::LeftButton);
            }
        }
        type("command", shellLine({NETWORK_PROGRAM, "10"}));
        type("programFolder", folder.path());
        press("startProgram");
        WAIT_FOR(find<QDialog>("programDialog") == nullptr && window->settled());
        QVERIFY(window->findChild<TracePage*>()->isVisible());
        QVERIFY(exists(folder.path() / "network_opencl-trace.json"));

        find<QAction>("capture")->trigger();
        WAIT_FOR(find<QLineEdit>("capturedKernel") != nullptr);
        QCOMPARE(find<QLineEdit>("capturedKernel")->text(), "dense");
        press("startProgram");
        WAIT_FOR(window->findChild<TunePage*>()->summary().counts[Status::Ok] >= 4);
        click("stop");
        WAIT_FOR(find<QAction>("confirm")->isEnabled());

        // One variant gives a wrong answer, whose verdict quotes the program's data.
        const Path project = folder.path() / "dense-tuning";
        saveFile(project / "dense.cl", replaced(textOf(project / "dense.cl"), "= sums[r][c];",
                                                "= ROWS_PER_THREAD == 8 ? 1234 : sums[r][c];"));
        saveFile(project / "dense.lanai",
                 "block_size = [16]\nblock_size_y = [1]\nROWS_PER_THREAD = [1, 4, 8]\nCOLUMNS_PER_THREAD = [1, 8]\n");
        QCOMPARE(runTutti({"tune", project, "--device", "opencl:0"}).status, 0);
        WAIT_FOR(window->settled() && find<QAction>("confirm")->isEnabled());

        find<QAction>("confirm")->trigger();
        find<QSpinBox>("rounds")->setValue(1);
        press("startProgram");
        WAIT_FOR(find<QLabel>("confirmedHeadline") != nullptr);
        CHECK_CONTAINS(find<QLabel>("confirmedHeadline")->text().toStdString(), "10 of 10 runs of dense");
        const std::string alone = Run({"10"}, NETWORK_PROGRAM).finish().out;
        QCOMPARE(output(), alone + alone);
        press("closeProgram");

        const Path report = folder.path() / "report.html";
        answerFileDialog(report);
        find<QAction>("report")->trigger();
        WAIT_FOR(exists(report));
        const std::string html = textOf(report);
        for (const char* part : {"normalize_rows", "Captured launch", "10 of 10 runs", "differs from the reference"}) {
            QVERIFY2(html.find(part) != html.npos, part);
        }
        QVERIFY(html.find("reference gives") == html.npos && html.find("is 1234") == html.npos);
    }

    void outputIsLiveAndStopKeepsTheTrace() {
        const TemporaryFolder folder;
        find<QAction>("record")->trigger();
        type("command", shellLine({NETWORK_PROGRAM}) + " 2; echo \"$WORDS\"; sleep 100");
        type("programFolder", folder.path());
        type("environment", "WORDS='<b>so far</b>'");
        press("startProgram");
        WAIT_FOR(output().ends_with("<b>so far</b>\n"));
        press("stopProgram");
        WAIT_FOR(window->findChild<TracePage*>()->trace() != nullptr);
        QVERIFY(std::ranges::count(window->findChild<TracePage*>()->trace()->labels, "dense", &trace::Label::name) > 0);
        QVERIFY(find<QPushButton>("closeProgram")->isEnabled());
        QTRY_COMPARE(processesIn(folder.path()), 0);
    }

    void aMistakeIsShownInTheDialog() {
        find<QAction>("record")->trigger();
        type("command", "./absent");
        type("programFolder", settings.path());
        type("environment", "LOOSE");
        press("startProgram");
        CHECK_CONTAINS(find<QPlainTextEdit>("programProblem")->toPlainText().toStdString(), "is not NAME=VALUE");
        type("environment", "");
        press("startProgram");
        WAIT_FOR(find<QPlainTextEdit>("programProblem") != nullptr);
        CHECK_CONTAINS(find<QPlainTextEdit>("programProblem")->toPlainText().toStdString(), "./absent");
    }

private:
    void press(const char* button) const { QTest::mouseClick(find<QPushButton>(button), Qt::LeftButton); }

    void type(const char* field, const std::string& text) const {
        find<QLineEdit>(field)->clear();
        QTest::keyClicks(find<QLineEdit>(field), toQt(text));
    }

    std::string output() const { return find<QPlainTextEdit>("programOutput")->toPlainText().toStdString(); }
};

QTEST_MAIN(ProgramTest)
#include "program_test.moc"
