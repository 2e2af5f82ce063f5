// The Python package, as pip installs it, with Debian's Python.
#include "core/text.h"
#include "device/tools.h"
#include "support/test_project.h"

#include <QRegularExpression>

using namespace tutti;
using namespace tutti::test;

class PackageTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        outputOf({{"/usr/bin/python3", "-m", "venv", "--system-site-packages", root_.path() / "python"}});
        outputOf({{python_, "-B", "-m", "pip", "install", "--no-index", sourcePath("")},
                  {{"TUTTI_BUILD_DIR", tuttiPrefix()}, {"PYTHONDONTWRITEBYTECODE", "1"}}});
    }

    void itBringsTheProgramAndBothLicences() {
        const Path program = root_.path() / "python/bin/tutti";
        QCOMPARE(trimmed(outputOf({{program, "--version"}})), "tutti " TUTTI_VERSION);
        CHECK_CONTAINS(outputOf({{program, "doctor"}, {}, {"TUTTI_PYTHON"}}), root_.path() / "python/bin/python");
        const std::string facts =
            outputOf({{python_, "-c",
                       "import importlib.metadata as m, tutti._program as p\n"
                       "print(m.metadata('tutti')['License-Expression'], m.files('tutti'), p.find_program())"}});
        for (const char* part : {"Apache-2.0 AND GPL-3.0-or-later", "GPL-3.0-or-later.txt", "tutti/py.typed",
                                 "site-packages/tutti/program/bin/tutti\n"}) {
            CHECK_CONTAINS(facts, part);
        }
    }

    void itTunesNumPysArrays() {
        const TestProject scratch("");
        const Finished finished = runToEnd({{python_, "-B", sourcePath("tests/app/python/tuning_arrays.py")}});
        QVERIFY2(finished.exit.succeeded(), finished.output.c_str());
    }

    void theManualsSampleRuns() {
        const TestProject scratch("");
        const QRegularExpression block("```python\n(import numpy.*?)```",
                                       QRegularExpression::DotMatchesEverythingOption);
        scratch.write(
            "sample.py",
            block.match(QString::fromStdString(textOf(sourcePath("docs/python.md")))).captured(1).toStdString());
        CHECK_CONTAINS(outputOf({{python_, scratch.folder() / "sample.py"}}), "{'BLOCK': ");
    }

private:
    TemporaryFolder root_;
    std::string python_ = root_.path() / "python/bin/python";
};

QTEST_GUILESS_MAIN(PackageTest)
#include "package_test.moc"
