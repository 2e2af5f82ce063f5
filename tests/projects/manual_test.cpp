// The manual's examples, run as they are written.
#include "support/test_project.h"

#include <QRegularExpression>

using namespace tutti;
using namespace tutti::test;

namespace {

std::string sample(const std::string& page, const QString& language) {
    const QRegularExpression block("```" + language + "\n(.*?)```", QRegularExpression::DotMatchesEverythingOption);
    return block.match(QString::fromStdString(textOf(sourcePath("docs/" + page)))).captured(1).toStdString();
}

} // namespace

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void theProjectTunes() {
        const TestProject scratch("");
        const Path folder = scratch.folder() / "scale";
        scratch.write("scale/scale.tutti", sample("projects.md", "json"));
        scratch.write("scale/scale.cl", sample("projects.md", "c"));
        scratch.write("scale/scale.lanai", sample("projects.md", "python"));
        const Json answer = runTutti({"tune", folder, "--json"}).json();
        QVERIFY(answer["counts"]["ok"] == 4 && answer["best"]["verified"] == true);
        QVERIFY(querySqlite(folder / "results.sqlite", sample("results.md", "sql")).starts_with('|'));
    }

    void theSpaceHasItsCount() {
        // By hand: tiles up to 256, 128 and 64 for the three vectors, which is 20, 8 and 3 pairs of block and tile.
        const TestProject scratch(sample("lanai.md", "python"));
        QVERIFY(runTutti({"space", scratch.folder() / "work.lanai", "--json"}).json()["valid"] == 31);
        CHECK_CONTAINS(textOf(sourcePath("docs/lanai.md")), "31 here");
    }
};

QTEST_GUILESS_MAIN(ManualTest)
#include "manual_test.moc"
