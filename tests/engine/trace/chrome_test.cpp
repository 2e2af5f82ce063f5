// Chrome's JSON as its many writers produce it, whole and broken.
#include "core/random.h"
#include "support/traces.h"

#include <fmt/format.h>

using namespace tutti;
using namespace tutti::test;
using namespace tutti::trace;

namespace {

/// Single quotes stand for double ones.
Trace chrome(std::string text) {
    std::ranges::replace(text, '\'', '"');
    return traceFrom(text);
}

std::string slice(std::size_t number) {
    return fmt::format("{{'ph':'X','name':'k','pid':1,'tid':1,'ts':{},'dur':1,'args':{{'a':[{{'b':'}},{{'}},{{}}]}}}}",
                       2 * number);
}

std::string complaintAbout(const std::string& text) {
    return errorOf([&] { chrome(text); });
}

} // namespace

class ChromeTest : public QObject {
    Q_OBJECT

private slots:
    void timesKeepEveryNanosecond() {
        QCOMPARE(parseTime("1712195495519689.047", Unit::Microsecond), 1712195495519689047);
        QCOMPARE(parseTime("1712195495.51968904761", Unit::Second), 1712195495519689048);
        QCOMPARE(parseTime("-1,5E-3", Unit::Second), -1'500'000);
        QCOMPARE(parseTime(".00049", Unit::Microsecond), 0);
        QCOMPARE(parseTime("1.7e+15", Unit::Microsecond), 1'700'000'000'000'000'000);
        for (const char* bad : {"", "-", "1e", "1.2.3", "nan", "1e30", "0x10", "1e99999999999"}) {
            QVERIFY2(!parseTime(bad, Unit::Second), bad);
        }
        QCOMPARE(exactTime(-50, Unit::Microsecond), "-0.050");
    }

    void everyPhaseIsRead() {
        const Trace trace = chrome(R"({'other':{'traceEvents':1},'traceEvents':[
            {'ph':'M','pid':1,'tid':2,'name':'thread_name','ts':0,'args':{'name':'t'}},
            {'ph':'B','pid':1,'tid':2,'name':'outer','ts':10,'args':{'x':1}},
            {'ph':'X','pid':1,'tid':2,'name':'inner','ts':11,'dur':2},
            {'ph':'X','pid':1,'tid':2,'name':'bare','ts':14},
            {'ph':'E','pid':1,'tid':2,'ts':20,'args':{'y':'z'}},
            {'ph':'B','pid':1,'tid':2,'name':'endless','ts':25},
            {'ph':'e','pid':1,'tid':3,'cat':'c','id':'0x1','ts':18},
            {'ph':'b','pid':1,'tid':2,'cat':'c','id':'0x1','name':'load','ts':12},
            {'ph':'i','pid':1,'tid':9,'name':'tick','ts':30,'s':'t'},
            {'ph':'C','pid':1,'name':'heap','ts':11,'args':{'used':3,'free':'4.5'}},
            {'ph':'s','pid':1,'tid':2,'id':7,'ts':12},
            {'ph':'f','pid':1,'tid':2,'id':7,'ts':22}], 'after':[{'ph':'X','ts':99},{}]})");
        QCOMPARE(slicesOf(trace), "t:>bare 14-14; t:>inner 11-13; t:endless 25-30; t:load 12-18; t:outer 10-20");
        QVERIFY(trace.trackCount() == 1 && trace.span == Range(10'000, 30'000) && trace.badEvents == 0 &&
                !trace.truncated);
        QCOMPARE(linksOf(trace), "inner>endless");
        QCOMPARE(trace.details[trace.lanes[0].slices[0].details], "{\"x\":1,\"y\":\"z\"}");
        QVERIFY(trace.counters.at(0).name == "heap free" && trace.counters[0].samples.at(0).value == 4.5);
    }

    void rocprofsSpellingsAreNoFault() {
        const Trace trace = chrome(R"({ 'traceEvents':[{}
            ,{'args':{'name':'GPU0'},'ph':'M','pid':6,'name':'process_name'}
            ,{'ph':'X','name':'hipLaunchKernel','pid':2,'tid':5,'ts':'100','dur':'4'}
            ,{'ph':'X','name':'saxpy','pid':'6','tid':'1','ts':'110','dur':'20'}
            ,{'ph':'X','name':'scale','pid':6,'tid':1,'ts':'140','dur':'20'}
            ,{'ts':104,'ph':'s','cat':'DataFlow','id':0,'pid':2,'tid':5,'name':'dep'}
            ,{'ts':110,'ph':'t','cat':'DataFlow','id':0,'pid':6,'tid':1,'name':'dep'}]})");
        QVERIFY(trace.warnings.empty() && trace.trackCount() == 2);
        QCOMPARE(linksOf(trace), "hipLaunchKernel>saxpy");
        QVERIFY(trace.labelOf(trace.links[0].to.slice).kind == Kind::Kernel);
    }

    void overlappingKernelsGetLanesOfTheirOwn() {
        std::string lines = "g 1 kernel long 0 100\ng 1 kernel inside 10 20\n";
        for (int i = 0; i < 30; ++i) {
            lines += fmt::format("g 1 kernel k {} {}\n", 30 + i, 130 + i);
        }
        const Trace trace = traceFrom(chromeText(lines));
        QVERIFY(trace.sliceCount() == 32 && trace.lanes.size() == 31 && trace.trackCount() == 1);
        QCOMPARE(slicesOf(trace).find('>'), std::string::npos);
    }

    void unsortedPairsAreFound() {
        const auto of = [](std::initializer_list<const char*> events) {
            std::string text;
            for (const std::string_view event : events) {
                text += fmt::format("{{'ph':'{}','name':'{}','ts':{}}}\n", event[0], event[1], event.substr(2));
            }
            return slicesOf(chrome(text));
        };
        QCOMPARE(of({"Bb0", "Eb5", "Ba0", "Ea9"}), "Thread:>b 0-5; Thread:a 0-9");
        QCOMPARE(of({"Ba0", "Eb5", "Bb1", "Ea9"}), "Thread:>b 1-5; Thread:a 0-9");
        QCOMPARE(of({"Ea9", "Bb9", "Eb12", "Ba0"}), "Thread:a 0-9; Thread:b 9-12");
    }

    void aBadEventCostsOnlyItself_data() {
        QTest::addColumn<QString>("event");
        QTest::addColumn<QString>("cause");
        QTest::newRow("control character") << "{'ph':'X','name':'a\x01z','ts':1,'dur':1}"
                                           << "control character";
        QTest::newRow("line break") << "{'ph':'X','name':'a\nz','ts':1,'dur':1}"
                                    << "control character";
        QTest::newRow("stray quote") << "{'ph':'X','name':'5' disk','ts':1,'args':{'a':[{},{}]}}"
                                     << "do not pair";
        QTest::newRow("no brace") << "{'ph':'X','name':'a','ts':1"
                                  << "do not pair";
        QTest::newRow("no time") << "{'ph':'X','name':'a','ts':'soon'}"
                                 << "\"ts\"";
        QTest::newRow("negative") << "{'ph':'X','name':'a','ts':1,'dur':-5}"
                                  << "negative";
        QTest::newRow("no phase") << "{'name':'a','ts':1}"
                                  << "\"ph\"";
        QTest::newRow("no object") << "42"
                                   << "not a JSON object";
        QTest::newRow("deep") << "{'ph':'X','ts':1,'args':{'a':" + QString(5000, '[') + QString(5000, ']') + "}}"
                              << "limit of 1,000";
    }

    void aBadEventCostsOnlyItself() {
        QFETCH(QString, event);
        QFETCH(QString, cause);
        for (const std::string gap : {",\n", ","}) {
            const std::string bad = event.toStdString() + gap;
            const Trace trace = chrome(
                fmt::format("{{'traceEvents':[{1}{0}{2}{3}{0}{2}{4}]}}", gap, slice(1), bad, slice(2), slice(3)));
            QCOMPARE(trace.sliceCount(), 3);
            CHECK_CONTAINS(warningsOf(trace), "skipped 2 bad events; the first is event 2: ");
            CHECK_CONTAINS(warningsOf(trace), cause.toStdString());
            CHECK_CONTAINS(warningsOf(trace),
                           gap == "," ? fmt::format("in.txt:1:{}: ", 18 + slice(1).size()) : "in.txt:2:1: ");
        }
    }

    void aLargeFileIsReadAcrossItsBatches() {
        constexpr std::size_t count = 30'000;
        std::string text = "[";
        for (std::size_t i = 0; i < count; ++i) {
            text += i == 25'000 ? "{'ph':'X','name':'\x02','ts':0},\n" : "";
            text += slice(i) + ",\n";
        }
        const Trace trace = chrome(text);
        QVERIFY(trace.sliceCount() == count && trace.lanes.size() == 1 && trace.badEvents == 1);
        CHECK_CONTAINS(warningsOf(trace), "in.txt:25001:1: skipped 1 bad event; the first is event 25001");
        CHECK_CONTAINS(warningsOf(trace), "its array of events is never closed");
    }

    void aFileCutAnywhereOpensUpToTheCut() {
        const std::string start = "{'traceEvents':[";
        const std::string text = start + slice(1) + "," + slice(2) + "," + slice(3);
        for (std::size_t size = start.size(); size <= text.size(); ++size) {
            const Trace trace = chrome(text.substr(0, size));
            QCOMPARE(trace.sliceCount(), (size + 1 - start.size()) / (slice(1).size() + 1));
            QVERIFY(trace.truncated && trace.badEvents == 0);
        }
    }

    void damageGivesATraceOrAnError() {
        const std::string whole = chromeText(launchesTrace);
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            Random random(seed);
            std::string text = whole;
            const char replacement = "{}[],:\"\\\n0e"[random.below(11)];
            const std::size_t length = random.below(4);
            text.replace(random.below(text.size()), length, 1, replacement);
            std::size_t count = 11;
            const std::string outcome = errorOf([&] { count = traceFrom(text).sliceCount(); });
            QVERIFY2(outcome == "no error" || outcome.find("in.txt") != std::string::npos, text.c_str());
            QVERIFY2(count >= 9, text.c_str());
        }
    }

    void aStrayBracketDoesNotEndTheEvents() {
        std::string text = chromeText(launchesTrace);
        text[text.find('{', text.find("\n  },"))] = ']';
        QCOMPARE(traceFrom(text).sliceCount(), 10);
    }

    void otherJsonIsRefusedByName() {
        CHECK_CONTAINS(complaintAbout("{'tutti':1,'kernels':[{}]}"),
                       "in.txt: it is not a trace: it is JSON with no array");
        CHECK_CONTAINS(complaintAbout("[{'a':1},{'a':2}]"), "it is not a trace: it holds no usable event");
        CHECK_CONTAINS(complaintAbout("[1,2]"), "in.txt: it is not a trace: Tutti reads Paje");
        CHECK_CONTAINS(complaintAbout("{'traceEvents':"), "it is not a trace");
        CHECK_CONTAINS(complaintAbout("{'a':" + std::string(5000, '[')), "nests deeper than the limit of 1000");
        CHECK_CONTAINS(complaintAbout(""), "it is empty");
        QCOMPARE(chrome("\xEF\xBB\xBF\r\n[]").sliceCount(), 0);
    }
};

QTEST_GUILESS_MAIN(ChromeTest)
#include "chrome_test.moc"
