// The Space page, the wizard and the forms, driven by clicks and keys.
#include "gui/editor/editor_tabs.h"
#include "gui/project/field_text.h"
#include "gui/shell/page_rail.h"
#include "gui/space/space_page.h"
#include "plots/space_map_plot.h"
#include "python/interpreter.h"
#include "window_driver.h"

#include <Qsci/qscilexer.h>

using namespace tutti;
using namespace tutti::test;

namespace {

const std::string dice =
    "a = range(1, 7)\r\nb = [1, 2, 3]  # caf\xe9\r\n@condition\r\ndef doubles(a, b):\r\n    return a == b\r\n";

void retype(QLineEdit* line, const QString& text) {
    line->selectAll();
    QTest::keyClicks(line, text);
}

} // namespace

class SpacePageTest : public QObject, WindowDriver {
    Q_OBJECT

private slots:
    void init() { showWindow(); }
    void cleanup() { window.reset(); }

    void typingMovesTheCountTheFunnelAndTheErrors() {
        const TestProject project(dice);
        open(project.folder() / "work.lanai");
        QCOMPARE(count(), "15 valid configurations");
        QCOMPARE(find<QTreeWidget>("funnel")->topLevelItem(1)->text(1), "16.7%");

        editor()->goTo(5, 99);
        QTest::keyClicks(editor(), " or wrong ");
        WAIT_FOR(count() == "Error on line 5" && window->settled());
        CHECK_CONTAINS(editor()->annotation(4).toStdString(), "unknown name 'wrong'");
        editor()->replaceInLine(5, 21, 6, "a < 9");
        WAIT_FOR(count() == "No configuration is valid");
        QCOMPARE(find<QLabel>("countNote")->text(), "Because they are all removed by doubles (line 4).");
        QVERIFY(editor()->annotation(4).isEmpty() && !editor()->annotation(3).isEmpty());

        QTest::keyClicks(editor(), " max_threads_per_b");
        QVERIFY(editor()->isListActive());
        QTest::keyClick(editor(), Qt::Key_Tab);
        CHECK_CONTAINS(editor()->content(), "max_threads_per_block");
    }

    void theTableEditsTheTextAndUndoTakesItBack() {
        const TestProject project(dice);
        open(project.folder() / "work.lanai");
        const auto edit = [this](const QString& values) {
            auto* table = find<QTableWidget>("parameters");
            table->editItem(table->item(1, 1));
            retype(table->findChildren<QLineEdit*>().last(), values);
            QTest::keyClick(table->findChildren<QLineEdit*>().last(), Qt::Key_Return);
        };
        edit("8, 9");
        WAIT_FOR(count() == "12 valid configurations");
        find<QAction>("undo")->trigger();
        WAIT_FOR(count() == "15 valid configurations");
        edit("range(1)");
        WAIT_FOR(count() == "6 valid configurations");
        click("save");
        QCOMPARE(textOf(project.folder() / "work.lanai"), std::string(dice).replace(dice.find('['), 9, "range(1)"));

        project.write("work.lanai", "x = [1, 2]");
        WAIT_FOR(count() == "2 valid configurations");
    }

    void mapsExplainsAndTakesAPresetsLimits() {
        const TestProject project(dice + "c = range(warp_size // 32)\r\n");
        open(project.folder() / "work.lanai");
        QTest::keyClick(find<QComboBox>("limits"), Qt::Key_Down); // The HD 7970, whose wavefronts have 64 lanes.
        WAIT_FOR(count() == "30 valid configurations");
        find<QTabWidget>("views")->setCurrentIndex(1);
        const auto& plot = dynamic_cast<SpaceMapPlot&>(*window->findChild<SpacePage*>()->findChild<QCustomPlot*>());
        WAIT_FOR(plot.isVisible() && plot.map().counts.size() == 18);
        QVERIFY(plot.map().at(0, 0) == 0 && plot.map().at(5, 0) == 2);

        find<QTabWidget>("views")->setCurrentIndex(2);
        retype(find<QLineEdit>("configuration"), "a=2 b=2 c=0");
        WAIT_FOR(window->settled());
        QCOMPARE(find<QListWidget>("reasons")->item(0)->text(), "Line 4: doubles removes it, with a=2 b=2");
    }

    void opensAT1Space() {
        const TestProject project("");
        project.write("t1", R"j({"ConfigurationSpace": {"TuningParameters": [{"Name": "x", "Values": "range(9)"}],
                                                        "Conditions": [{"Expression": "x > 4"}]}})j");
        open(project.folder() / "t1");
        QVERIFY(editor()->isVisible());
        QCOMPARE(count(), "4 valid configurations");
    }

    void aCompilerErrorJumpsToItsLine() {
        const TestProject project("x = [1]", "out[0] = nobody;");
        open(project.folder());
        click("run");
        WAIT_FOR(find<QPushButton>("goToError")->isVisible() && status().startsWith("Finished"));
        QTest::mouseClick(find<QPushButton>("goToError"), Qt::LeftButton);
        QVERIFY(editor()->isVisible() && editor()->file().filename() == "work.c");
        int line = 0;
        int column = 0;
        editor()->getCursorPosition(&line, &column);
        QVERIFY(line == 6 && column == 9 && editor()->annotation(6).contains("nobody"));

        editor()->replaceInLine(7, 0, 16, "");
        window->findChild<SpacePage*>()->compile();
        WAIT_FOR(find<QPlainTextEdit>("inspected")->toPlainText().startsWith("Status: ok"));
        QVERIFY(editor()->annotation(6).isEmpty() && !editor()->isModified());
    }

    void aTritonFileIsImportedOnlyOnRequest() {
        const TestProject project("");
        const Path mark = project.folder() / "imported";
        const std::string script = textOf(sourcePath("tests/data/triton/row_script.py"));
        project.write("mine/rows.py", script + "open('" + mark.string() + "', 'w')\n");
        open(project.folder() / "mine/rows.py");
        auto* wizard = window->findChild<QWizard*>();
        WAIT_FOR(wizard->findChild<QLabel*>("trial")->text().contains("imports rows.py, which runs its code"));
        QVERIFY(!exists(mark) && !wizard->button(QWizard::NextButton)->isEnabled());
        QTest::mouseClick(wizard->findChild<QPushButton*>("tryProposal"), Qt::LeftButton);
        if (errorOf(python::tritonCompiler) != "no error") {
            WAIT_FOR(wizard->findChild<QLabel*>("notes")->text().contains("TUTTI_PYTHON"));
            QSKIP("Triton is not installed.");
        }
        for (const auto button : {QWizard::NextButton, QWizard::NextButton, QWizard::FinishButton}) {
            WAIT_FOR(wizard->button(button)->isEnabled());
            QTest::mouseClick(wizard->button(button), Qt::LeftButton);
        }
        WAIT_FOR(count() == "16 valid configurations" && window->settled());
        QVERIFY(exists(mark));
        open(project.folder() / "mine/rows.py");
        WAIT_FOR(editor()->file().filename() == "rows.py");
        QCOMPARE(editor()->lexer()->language(), "Python");
    }

    void fromAKernelToAHeaderWithNoJsonTyped() {
        const TestProject project("");
        project.write("mine/shift.c", "void shift(int n, float by, float* x) { for (int i = 0; i < n; i += UNROLL)\n"
                                      "for (int u = 0; u < UNROLL; ++u) x[i + u] += by; }");
        open(project.folder() / "mine/shift.c");
        auto* wizard = window->findChild<QWizard*>();
        retype(wizard->findChild<QLineEdit*>("defines"), "UNROLL=2");
        WAIT_FOR(wizard->findChild<QLabel*>("trial")->text().startsWith("Nothing has run yet"));
        QTest::mouseClick(wizard->findChild<QPushButton*>("tryProposal"), Qt::LeftButton);
        WAIT_FOR(wizard->findChild<QLabel*>("trial")->text().startsWith("It ran on openmp:0"));
        QVERIFY(!wizard->findChild<QLabel*>("notes")->text().contains("The default of UNROLL"));
        for (int page = 0; page < 2; ++page) {
            WAIT_FOR(wizard->button(QWizard::NextButton)->isEnabled());
            QTest::mouseClick(wizard->button(QWizard::NextButton), Qt::LeftButton);
        }
        retype(wizard->findChild<QLineEdit*>("size"), "m=64");
        WAIT_FOR(find<QLabel>("verdict")->text().contains("unknown name 'n'"));
        QVERIFY(!wizard->button(QWizard::FinishButton)->isEnabled());
        retype(wizard->findChild<QLineEdit*>("size"), "n=64");
        WAIT_FOR(wizard->button(QWizard::FinishButton)->isEnabled());
        QTest::mouseClick(wizard->button(QWizard::FinishButton), Qt::LeftButton);
        WAIT_FOR(count() == "4 valid configurations" && window->settled() && editor()->isVisible());

        click("settings");
        auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        retype(dialog->findChild<QLineEdit*>("sizes"), "n=8; n=16");
        retype(dialog->findChild<QLineEdit*>("budget"), "2");
        QPushButton* save = dialog->findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Save);
        WAIT_FOR(save->isEnabled());
        QTest::mouseClick(save, Qt::LeftButton);
        WAIT_FOR(window->settled());
        click("run");
        WAIT_FOR(status() == "Finished: 4 measured, 0 reused." && window->settled());
        answerFileDialog(project.folder() / "tuned");
        click("winners");
        WAIT_FOR(status().startsWith("Wrote "));
        CHECK_CONTAINS(textOf(project.folder() / "tuned.h"),
                       "shift_lookup(const char* backend, const char* device, long long size_n)");
    }

    void settingsAreUndoneAndNotLostBySlip() {
        const TestProject project("x = [1]");
        open(project.folder());
        click("settings");
        const QPointer dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
        const auto budget = [&] { return dialog->findChild<QLineEdit*>("budget"); };
        budget()->setFocus();
        retype(budget(), "25");
        answerQuestion(QMessageBox::Cancel);
        QTest::keyClick(dialog, Qt::Key_Escape);
        QVERIFY(dialog->isVisible());
        find<QPushButton>("undoSetting")->click();
        QCOMPARE(budget()->text(), "");
        QTest::keyClick(dialog, Qt::Key_Escape);
        QVERIFY(!dialog || !dialog->isVisible());
    }

    void filesThatChangeAreReadAgain() {
        TestProject project("x = [1]");
        open(project.folder());
        remove(project.folder() / "work.lanai");
        QTest::qWait(50);
        project.write("work.lanai", "x = [1, 2]");
        WAIT_FOR(count() == "2 valid configurations");

        project.write("other.lanai", "x = [1, 2, 3]");
        project.edit([](Json& kernel) { kernel["implementations"][0]["space"] = "other.lanai"; });
        WAIT_FOR(count() == "3 valid configurations");
    }

    void theEditorFindsTextAndLetsTheFocusGo() {
        const TestProject project(dice);
        open(project.folder() / "work.lanai");
        QVERIFY(QTest::qWaitForWindowActive(window.get()));
        editor()->setFocus();
        QTest::keyClick(window->windowHandle(), Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "B)");
        QCOMPARE(editor()->selectedText(), "b)");
        QTest::keyClick(window->windowHandle(), Qt::Key_Escape);
        QVERIFY(editor()->hasFocus() && !editor()->isModified());
        QTest::keyClick(window->windowHandle(), Qt::Key_Escape);
        QVERIFY(!editor()->hasFocus() && find<QWidget>("focusRing") != nullptr);
    }

    void fieldsGiveBackWhatTheyShow() {
        const std::vector<std::pair<std::string, Json>> cases{
            {"words", {"-DA=\"b c\"", "${max(a, b)}", "-O2"}},
            {"extent", {"max(a, b)", 4}},
            {"numbers", {1, 2.5}},
            {"numbers", "n"},
            {"name", "12"},
            {"names", Json::array()},
            {"sizes", {{{"n", 1}, {"t", "a; b"}}, {{"n", 2}, {"t", true}}}}};
        for (const auto& [kind, json] : cases) {
            QCOMPARE(fieldValue(fieldText(json, kind), kind).dump(), json.dump());
        }
    }

private:
    QString count() const { return find<QLabel>("count")->text(); }
    CodeEditor* editor() const { return window->findChild<SpacePage*>()->findChild<EditorTabs*>()->current(); }
};

QTEST_MAIN(SpacePageTest)
#include "space_page_test.moc"
