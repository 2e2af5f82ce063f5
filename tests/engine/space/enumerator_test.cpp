// Counting, sampling and explaining spaces. The answers are worked out by hand, or are the public ones.
#include "space/editing.h"
#include "space/interpretation.h"
#include "space/search_table.h"
#include "space/survey.h"
#include "support/support.h"

#include <cmath>

using namespace tutti;
using namespace tutti::test;

namespace {

std::string condition(const std::string& name, const std::string& arguments, const std::string& test) {
    return "@condition\ndef " + name + "(" + arguments + "):\n    return " + test + "\n";
}

const std::string dice = "a = range(1, 7)\nb = range(1, 7)\n" + condition("doubles", "a, b", "a == b") +
                         condition("high", "a, b", "a + b > 7");

} // namespace

class EnumeratorTest : public QObject {
    Q_OBJECT

private slots:
    void countsBonsaisGemm() {
        const auto file = sharedData("lanai/gemm.lanai");
        if (!file) {
            QSKIP("The public test data is absent.");
        }
        for (const auto& [limit, valid] : {std::pair("1024", 301'900), {"128", 137'884}, {"32", 7968}, {"24", 1488}}) {
            const Space space(textOf(*file), "gemm", {{{"max_dim", limit}}});
            QVERIFY(Enumerator(space).count() == valid);
        }
    }

    void solvesInsteadOfScanning() {
        // 10^15 points, and so little effort that a scan of even one range would pass it. 720,720 has 240 divisors.
        const Space space("a = range(1, 10**7)\nb = range(1, 10**8)\n" + condition("c", "a, b", "a * b != 720720"),
                          "test");
        QVERIFY(Enumerator(space).count(20'000) == 240);
        const Space circle("a = range(1, 66)\nb = range(1, 10**8)\n" + condition("c", "a, b", "a * a + b * b != 65**2"),
                           "test");
        QVERIFY(Enumerator(circle).count(20'000) == 8); // 16 and 63, 25 and 60, 33 and 56, 39 and 52.
        const Space multiples("a = range(10**8)\n" + condition("c", "a", "(a + 5) % 10**6 != 0 or a * a > 10**15"),
                              "test");
        QVERIFY(Enumerator(multiples).count(20'000) == 31);
    }

    void aHugeSpaceIsCountedSampledAndSearched() {
        const Space space("a = range(10**4)\nb = range(10**4)\nc = range(10**4)\nd = range(10**4)\n" +
                              condition("order", "a, b", "a >= b"),
                          "test");
        const Enumerator enumerator(space);
        QCOMPARE(enumerator.tally().describe(), "4,999,500,000,000,000");
        double sum = 0;
        for (const Configuration& drawn : enumerator.sample(2000, 1, true)) {
            QVERIFY(drawn[0] < drawn[1]);
            sum += *toNumber(drawn[0]);
        }
        QVERIFY(std::abs(sum / 2000 - 3333) < 200); // The lower of two uniform draws averages a third.

        const Configuration wanted{1L, 2L, 3L, 4L};
        SearchTable searched = makeSearchTable(enumerator, {.budget = 200, .wanted = wanted});
        QVERIFY(searched.table.isOpen() && searched.table.size() < 100'000);
        const std::vector<Row> neighbours = searched.table.neighbours(searched.table.find(wanted).value());
        QVERIFY(neighbours.size() > 20);
        for (const Row row : neighbours) {
            QVERIFY(isValid(space, searched.table.configuration(row)));
        }
    }

    void anUncountableSpaceIsEstimated() {
        const Space space("a = range(10**5)\nb = range(10**5)\nc = range(10**5)\n" +
                              condition("odd", "a, b, c", "(a ^ b ^ c) & 1"),
                          "test");
        const Tally tally = Enumerator(space).tally(300'000);
        QVERIFY(!tally.exact && std::abs(tally.valid / 5e14 - 1) < 0.05);
        const std::vector<Configuration> sample = Enumerator(space).sample(10, 0, false);
        QVERIFY(sample.size() == 10 && isValid(space, sample[0]));
    }

    void theFunnelAndTheMapAddUp() {
        const Space space(dice, "test");
        const Enumerator enumerator(space);
        const std::vector<FunnelStage> stages = funnelOf(enumerator, enumerator.tally(), usualEffort);
        QVERIFY(stages.size() == 3 && stages[0].left.valid == 36 && stages[1].left.valid == 30 &&
                stages[2].left.valid == 18);
        QCOMPARE(stages[2].name, "high");
        const SpaceMap map = mapOf(enumerator, enumerator.tally(), 0, 1);
        QVERIFY(map.counts.size() == 36 && map.at(0, 5) == 1 && map.at(1, 5) == 0 && map.at(2, 2) == 0);
    }

    void saysWhy() {
        const Space space(dice, "test");
        const std::vector<Exclusion> reasons = exclusionsOfTyped(space, "b = 5, a=5");
        QCOMPARE(reasons.size(), 2U);
        QCOMPARE(located(reasons[1].where, reasons[1].text), "test:7:5: removes it, with a=5 b=5");
        CHECK_CONTAINS(exclusionsOfTyped(space, "a=0 b=1").at(0).text, "cannot be 0 (1, 2, 3, 4, 5, 6)");
        CHECK_CONTAINS(errorOf([&] { exclusionsOfTyped(space, "a=1"); }), "also needs b");
        const Space empty(dice + condition("low", "a, b", "a + b < 8"), "test");
        QCOMPARE(whyEmpty(Enumerator(empty)), "they are all removed by high (line 7), low (line 10) together");
    }

    void typedValuesSurviveARoundTrip() {
        const NamedValues values{{"flags", "-O3 a=1, \"b\""}, {"n", -3L}, {"on", true}, {"x", 0.5}};
        QCOMPARE(Setting::valuesOf(Setting::textOf(values)), values);
        QCOMPARE(toText(Setting::valuesOf(" t=unsigned int; f=-march=native ")), "t=unsigned int f=-march=native");
    }

    void findsPlainValuesInALine() {
        const std::string line = "x = ['#', 'b']   # [1]";
        QCOMPARE(line.substr(plainValuesIn(line)->start, plainValuesIn(line)->length), "['#', 'b']");
        QVERIFY(!plainValuesIn("x = [1,") && !plainValuesIn("x = 3") && !plainValuesIn("def x(a):"));
        QCOMPARE(asValues(" 1, 2") + asValues("range(3)"), "[1, 2]range(3)");
    }
};

QTEST_GUILESS_MAIN(EnumeratorTest)
#include "enumerator_test.moc"
