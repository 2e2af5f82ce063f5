// What guards and poison find in a graph's runs, on the host and on a device.
#include "core/text.h"
#include "support/graph_project.h"
#include "support/support.h"

#include <QTest>

using namespace tutti;
using namespace tutti::test;

namespace {

const char* const chain = R"({"kernel": "add", "arguments": {"from": "a", "to": "b"}},
                             {"kernel": "add", "arguments": {"from": "b", "to": "c"}})";

/// Gives `add` this body for element i, in both languages.
void setAdd(const GraphProject& project, const std::string& body) {
    saveFile(project.folder() / "k.c",
             "void trouble(int how, int* to) {}\nvoid add(int count, int step, const int* from, "
             "int* to) { for (int i = 0; i < count; i++) { " +
                 body + " } }");
    saveFile(project.folder() / "k.cl",
             "__kernel void add(int count, int step, __global const int* from, __global int* to) "
             "{ const int i = get_global_id(0); " +
                 body + " }");
}

std::string buffersExpecting(const std::string& formula) {
    return R"({"name": "a", "type": "int32", "length": 8, "fill": "i"}, {"name": "b", "type": "int32", "length": 8}, )"
           R"({"name": "c", "type": "int32", "length": 8, "expected": ")" +
           formula + "\"}";
}

} // namespace

class GuardsTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("device");
        QTest::newRow("host") << "openmp:0";
        QTest::newRow("device") << "opencl:0";
    }

    void aWriteOutsideABufferMakesAnyRunWrong() {
        const GraphProject project(chain); // It has no right answers.
        QCOMPARE(run(project).status, 0);
        for (const auto& [index, complaint] : {std::pair("i + 1", "wrote to b[8], outside the buffer's 8 elements"),
                                               {"i - 3", "wrote to b[-1], outside"}}) {
            setAdd(project, std::string("to[") + index + "] = from[i] + step;");
            const Output output = run(project);
            QCOMPARE(output.status, 1);
            CHECK_CONTAINS(replaced(output.out + output.errors, "c[", "b["), complaint);
            CHECK_CONTAINS(output.out + output.errors, "Kernel 'add' on");
        }
    }

    void soItDoesWhenTheBufferIsEvicted() {
        const GraphProject project(
            R"json({"for": {"k": "range(4)"}, "kernel": "add", "size": {"n": 250000}, "arguments": {"from": "x[k]", "to": "x[k + 1]"}})json",
            {}, R"json({"name": "x", "for": {"k": "range(5)"}, "type": "int32", "length": 250000})json");
        setAdd(project, "to[i] = from[i] + step; if (i == 0 && from[0] == 0) to[count + 1] = 1;");
        const Output output = run(project, {"--memory-limit", "3"});
        CHECK_CONTAINS(output.out + output.errors, "wrote to x[1][250001]");
    }

    // The buffers start as zeros, which is the right answer for the element that is left out.
    void anElementThatIsNeverWrittenIsWrong() {
        const GraphProject project(chain, {}, buffersExpecting("4 * i"));
        setAdd(project, "to[i] = 2 * from[i];");
        CHECK_CONTAINS(run(project).out, "verified");
        setAdd(project, "if (i > 0) to[i] = 2 * from[i];");
        const Output output = run(project);
        QCOMPARE(output.status, 1);
        CHECK_CONTAINS(output.out + output.errors, "c[0] was never written");
    }

    // The kernel spoils an output that is right already, as the untimed run before this one left it.
    void noRunSeesAnEarlierRunsAnswer() {
        const GraphProject project(R"({"kernel": "add", "arguments": {"from": "a", "to": "c"}})", {},
                                   buffersExpecting("i + 1"));
        setAdd(project, "if (to[i] != from[i] + step) to[i] = from[i] + step; else to[i] = -1;");
        CHECK_CONTAINS(run(project).out, "verified");
    }

    void aBufferThatIsReadFirstKeepsItsContents() {
        const GraphProject project(R"({"kernel": "add", "arguments": {"from": "a", "to": "a"}},
                                      {"kernel": "add", "arguments": {"from": "a", "to": "c"}})",
                                   {}, buffersExpecting("i + 2"));
        CHECK_CONTAINS(run(project).out, "verified: matches the expected values");
    }

private:
    static Output run(const GraphProject& project, std::vector<std::string> more = {}) {
        QFETCH_GLOBAL(QString, device);
        more.insert(more.begin(), {"run", project.file(), "--device", device.toStdString()});
        return runTutti(more);
    }
};

QTEST_GUILESS_MAIN(GuardsTest)
#include "guards_test.moc"
