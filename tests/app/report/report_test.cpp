// `tutti report`, read back as a browser and a PDF reader would.
#include "core/process.h"
#include "support/test_project.h"
#include "support/traces.h"

#include <QRegularExpression>

using namespace tutti;
using namespace tutti::test;

class ReportTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        project_.emplace("x = [2, 1, 0]\nNOTE = ['<script>alert(1)</script>']",
                         "usleep(x * 3000); if (!x) out[3] = 77;");
        project_->edit([](Json& kernel) { kernel["implementations"][0]["default"] = {{"x", 2}}; });
        summary_ = project_->tune().devices.at(0).summary;
    }

    void htmlIsWholeAndSelfContained() {
        const Path file = project_->folder() / "report.html";
        const ScopedVariable noDisplay("QT_QPA_PLATFORM", "xcb");
        QCOMPARE(runTutti({"report", project_->folder(), "-o", file}).status, 0);
        const std::string html = textOf(file);
        checkContent(html);
        CHECK_CONTAINS(html, "&lt;script&gt;alert(1)");
        QCOMPARE(html.find("<script"), std::string::npos);
        const QString text = QString::fromStdString(html);
        QCOMPARE(text.count("src='data:image/png;base64,"), 7);
        QCOMPARE(text.count("src=") + text.count("href=") + text.count("url("), 7);
    }

    void pdfHasTheSame() {
        const Path file = project_->folder() / "report.PDF";
        QCOMPARE(runTutti({"report", project_->folder(), "--db", project_->database(), "-o", file}).status, 0);
        const std::string text = runToEnd({{"pdftotext", file, "-"}}).output;
        checkContent(QString::fromStdString(text).simplified().toStdString());
        QVERIFY(QString::fromStdString(runToEnd({{"pdfimages", "-list", file}}).output).count(" rgb ") == 7);
    }

    void aTraceHasItsFindingsLinkedToPictures() {
        const Path file = project_->folder() / "trace.json";
        saveFile(file, chromeText(std::string(launchesTrace) + "\ngpu 9 kernel <script> 16 44"));
        const Path page = project_->folder() / "trace.html";
        QCOMPARE(runTutti({"report", file, "-o", page}).status, 0);
        const std::string html = textOf(page);
        for (const char* part :
             {"gpu is idle for 19.00 µs", "href='#Evidence_203'", "id='Evidence_203'", "&lt;script&gt;", "2 GB/s"}) {
            CHECK_CONTAINS(html, part);
        }
        QCOMPARE(html.find("<script"), std::string::npos);
        QCOMPARE(runTutti({"report", file, "-o", project_->folder() / "trace.pdf"}).status, 0);
        CHECK_CONTAINS(runToEnd({{"pdftotext", project_->folder() / "trace.pdf", "-"}}).output,
                       "The critical path is 100.0 µs long");
    }

    void noPageEndsInAHeading() {
        const Path file = project_->folder() / "long.json";
        const Path pdf = project_->folder() / "long.pdf";
        std::string lines = launchesTrace;
        for (int kernel = 0; kernel < 12; ++kernel) { // Each moves the later headings down.
            lines += "\ngpu 9 kernel k" + std::to_string(kernel) + " 16 17";
            if (kernel % 4 == 0) {
                saveFile(file, chromeText(lines));
                QCOMPARE(runTutti({"report", file, "-o", pdf}).status, 0);
                const QString text = QString::fromStdString(runToEnd({{"pdftotext", "-layout", pdf, "-"}}).output);
                QVERIFY(text.contains(QRegularExpression(R"(\s2 ?/ ?\d\s)")));
                const QRegularExpression orphan(
                    R"([\n\f] *(Evidence \d|Kernels|Devices|Copies|Critical path)\s+\d+ ?/ ?\d)");
                QVERIFY2(!text.contains(orphan), qPrintable(text));
            }
        }
    }

    void refusesWhatItCannotWrite() {
        const Output wrongKind = runTutti({"report", project_->database(), "-o", project_->folder() / "report.doc"});
        QCOMPARE(wrongKind.status, 2);
        CHECK_CONTAINS(wrongKind.errors, "must end in .html or .pdf");
        CHECK_CONTAINS(runTutti({"report", project_->database(), "-o", project_->folder() / "no/report.html"}).errors,
                       "report.html: error: cannot write it: No such file");
    }

private:
    void checkContent(const std::string& text) const {
        for (const std::string& part : {formatDuration(summary_.best->timing.median), summary_.experiment.device.name,
                                        std::string("-Dx=1"), std::string("Speed-up"), std::string("wrong result"),
                                        std::string("from the reference. Wrong: 1 of"), std::string("exhaustive")}) {
            CHECK_CONTAINS(text, part);
        }
        QVERIFY(text.find("is 77") == text.npos); // A buffer's elements may be private.
    }

    std::optional<TestProject> project_;
    Summary summary_;
};

QTEST_GUILESS_MAIN(ReportTest)
#include "report_test.moc"
