// A file is the same kind of thing to the command line, the reports and the window.
#include "gui/docks/problems_dock.h"
#include "gui/shell/page_rail.h"
#include "gui/space/space_page.h"
#include "gui/trace/trace_page.h"
#include "project/file_kind.h"
#include "support/traces.h"
#include "window_driver.h"

#include <QSignalSpy>

using namespace tutti;
using namespace tutti::test;

class OpeningTest : public QObject, WindowDriver {
    Q_OBJECT

    Path write(const std::string& name, const std::string& text) const {
        saveFile(settings.path() / name, text);
        return settings.path() / name;
    }
    std::string problems() const { return window->findChild<ProblemsDock*>()->texts().join("\n").toStdString(); }

private slots:
    void init() { showWindow(); }
    void cleanup() { window.reset(); }

    void everyPublicFileOpensInEachProgram_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("command");
        if (!sharedData("traces")) {
            QSKIP("The public test data is absent.");
        }
        for (const auto& [folder, command] : {std::pair("traces", "trace"),
                                              {"results", "results"},
                                              {"recorded", "results"},
                                              {"t1", "space"},
                                              {"lanai", "space"}}) {
            for (const auto& entry : std::filesystem::directory_iterator(sharedData(folder).value())) {
                if (entry.path().filename() != "expected.csv") {
                    QTest::newRow(entry.path().filename().c_str()) << toQt(canonical(entry.path())) << command;
                }
            }
        }
    }

    void everyPublicFileOpensInEachProgram() {
        QFETCH(QString, file);
        QFETCH(QString, command);
        const Path copied = settings.path() / "no ending";
        copy(toPath(file), copied, std::filesystem::copy_options::overwrite_existing);
        QVERIFY(kindOfFile(copied) == kindOfFile(toPath(file)));

        const Output output = runTutti({command.toStdString(), toPath(file)});
        QVERIFY2(output.status == 0, output.errors.c_str());
        if (command != "space") {
            const Output report = runTutti({"report", toPath(file), "-o", settings.path() / "report.html"});
            QVERIFY2(report.status == 0, report.errors.c_str());
        }
        const QSignalSpy failures(window.get(), &MainWindow::openFailed);
        open(toPath(file));
        QVERIFY2(failures.isEmpty(), problems().c_str());
        QCOMPARE(window->findChild<TracePage*>()->file(), command == "trace" ? toPath(file) : Path());
        QVERIFY(command == "space" || std::ranges::count(window->openFiles(), toPath(file)) > 0);
    }

    void aKnownFormatIsNamedWithItsConversion_data() {
        QTest::addColumn<QByteArray>("start");
        QTest::addColumn<QString>("advice");
        QTest::newRow("Nsight Systems") << QByteArray("Start (ns),Duration (ns),CorrId\n1,2,3\n") << "nsys export";
        QTest::newRow("Nsight Compute") << QByteArray("NVR\0\1", 5) << "ncu --import";
        QTest::newRow("XProf") << QByteArray("\n\x0d\x08\x01\x12\x09/host:CPU") << ".trace.json.gz";
        QTest::newRow("rocprofv3") << QByteArray("Kind,Correlation_Id,Start_Timestamp,End_Timestamp\n1,2,3,4\n")
                                   << "kernel_trace.csv";
        QTest::newRow("Excel") << QByteArray("PK\3\4 xl/workbook.xml") << "Save it as CSV";
    }

    void aKnownFormatIsNamedWithItsConversion() {
        QFETCH(QByteArray, start);
        QFETCH(QString, advice);
        const Path file = write("input", start.toStdString());
        for (const Output& output : {runTutti({"trace", file}), runTutti({"results", file}),
                                     runTutti({"report", file, "-o", settings.path() / "report.html"})}) {
            QCOMPARE(output.status, 2);
            CHECK_CONTAINS(output.errors, advice.toStdString());
        }
        dropFiles({file});
        CHECK_CONTAINS(problems(), advice.toStdString());
    }

    void noDroppedFileIsLostWithoutAWord() {
        dropFiles({write("a.json", chromeText("g q kernel k 0 1")), write("b.json", chromeText("g q kernel k 0 2")),
                   write("c.json", chromeText("g q kernel k 0 3")), write("d.bin", std::string(9, '\0'))});
        QCOMPARE(window->findChild<TracePage*>()->trace()->ranks.size(), 3);
        CHECK_CONTAINS(problems(), "d.bin: it was not opened");
    }

    void noDialogReplacesAFileOfTheProject() {
        const TestProject project("x = [1]", "#include \"tile.h\"");
        project.write("tile.h", "// Mine.\n");
        project.tune();
        open(project.folder());
        QString refusal;
        QTimer watch;
        connect(&watch, &QTimer::timeout, this, [&] {
            auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
            if (const auto* box = qobject_cast<QMessageBox*>(dialog)) {
                refusal = box->text();
            }
            if (dialog != nullptr && !refusal.isEmpty()) {
                dialog->reject();
            }
        });
        watch.start(20);
        answerFileDialog(project.folder() / "tile.h");
        find<QAction>("winners")->trigger();
        CHECK_CONTAINS(refusal.toStdString(), "it belongs to the project");
        QCOMPARE(textOf(project.folder() / "tile.h"), "// Mine.\n");
    }

    void settingsKeepTheFilesComments() {
        const TestProject project("x = [1]");
        const Path file = project.folder() / "work.tutti";
        QString text = toQt("// For the filter.\n" + textOf(file));
        saveFile(file, text.replace(R"("samples": 3,)", R"("samples": 3, // It is steady.)").toStdString());
        open(file);
        click("settings");
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        QTest::keyClicks(dialog->findChild<QLineEdit*>("budget"), "25");
        QPushButton* save = dialog->findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Save);
        WAIT_FOR(save->isEnabled());
        QTest::mouseClick(save, Qt::LeftButton);
        for (const char* part : {"// For the filter.\n", R"("samples": 3, // It is steady.)", R"("budget": 25)"}) {
            CHECK_CONTAINS(textOf(file), part);
        }
    }
};

QTEST_MAIN(OpeningTest)
#include "opening_test.moc"
