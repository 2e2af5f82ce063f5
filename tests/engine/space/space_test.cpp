// Whole LANAI files: what they declare, and how they are refused.
#include "core/text.h"
#include "space/configuration_table.h"
#include "support/support.h"

using namespace tutti;
using namespace tutti::test;

namespace {

std::string listed(const std::string& text, const SpaceOptions& options = {}) {
    const Space space(text, "test", options);
    std::vector<std::string> rows;
    for (const Configuration& row : Enumerator(space).list()) {
        rows.push_back(toText(withNames(space.parameters(), row)));
    }
    return join(rows, "; ");
}

} // namespace

class SpaceTest : public QObject {
    Q_OBJECT

private slots:
    void declaresParametersInOrder() {
        const std::string text =
            "n = 4\nb = range(1, n, 2)\nd = b * 2\n@iterator\ndef a(d):\n    return [d, d + 1]\none = ['x']\n";
        QCOMPARE(listed(text), "b=1 a=2 one=x; b=1 a=3 one=x; b=3 a=6 one=x; b=3 a=7 one=x");
        QCOMPARE(listed("x = [1, 2.5, True, 'a b']"), "x=1; x=2.5; x=true; x=a b");
        QCOMPARE(listed("t = (4, 5)\ni = range(2)\nj = range(t[i] - 3)"), "i=0 j=0; i=1 j=0; i=1 j=1");
        QCOMPARE(listed("late = range(early)\nearly = [1, 2]"), "late=0 early=1; late=0 early=2; late=1 early=2");
    }

    void aTrueConditionRemoves() {
        QCOMPARE(listed("x = range(6)\n@condition\ndef odd(x):\n    return x % 2\n@condition\ndef odd(x):\n    if x > "
                        "3: return True\n"),
                 "x=0; x=2");
    }

    void runsHelpers() {
        QCOMPARE(listed("import math\nfrom math import ceil as up\n\"\"\"Notes.\"\"\"\n"
                        "def fib(n):\n    return n if n < 2 else fib(n - 1) + fib(n - 2)\n"
                        "def pick(k, scale=10):\n    'Doc.'\n    low, high = 1, 2\n    if k == 0:\n        low += 4\n"
                        "    elif k == 1:\n        return high * scale\n    else:\n        pass\n    return low\n"
                        "x = [fib(10), pick(0), pick(1), pick(scale=3, k=1), pick(2), up(2.5)]\n"),
                 "x=55; x=5; x=20; x=6; x=1; x=3");
    }

    void layoutChangesNothing() {
        QCOMPARE(listed("\xEF\xBB\xBF# größe\r\nx = [1,\r\n   2, 3,]\r\n\r\n@condition\r\ndef c(x):\r\n\t# "
                        "é\r\n\treturn x == \\\r\n 2"),
                 "x=1; x=3");
    }

    void aConditionExcusesAFault() {
        const std::string start = "a = range(3)\nq = 6 // a\nb = range(q, q + 1)\n";
        QCOMPARE(
            listed(
                start +
                "@condition\ndef big(q):\n    return q > 5\n@condition\ndef zero(a, b):\n    return a == 0 or b < 0\n"),
            "a=2 b=3");
        QCOMPARE(errorOf([&] { listed(start); }), "test:2:7: division by zero, when a=0");
    }

    void settingsReplaceAndPin() {
        const std::string text = "n = 2\na = range(1, n + 1)\nb = range(a, 5, a)\nt = ['x']\n";
        QCOMPARE(listed(text, {{{"n", "1"}, {"b", "3"}, {"t", "unsigned int"}}}), "a=1 b=3 t=unsigned int");
        QCOMPARE(listed(text, {{{"b", "3"}}}), "a=1 b=3 t=x");
        QCOMPARE(listed(text, {{{"a", "[3, 4]"}}}), "a=3 b=3 t=x; a=4 b=4 t=x");
        CHECK_CONTAINS(errorOf([&] { listed(text, {{{"n", "[1]"}}}); }), "test:1:1: 'n' is a constant");
        CHECK_CONTAINS(errorOf([&] { listed(text, {{{"n", "1,5"}}}); }), "cannot set n");
    }

    void surroundingsAreAskedOnlyWhenNeeded() {
        int asked = 0;
        const SpaceOptions device{
            .surroundings = {{"warp_size", [&] { return Value(std::int64_t{32 + 0 * ++asked}); }}}};
        QCOMPARE(listed("warp_size = 64\nx = [warp_size]", device), "x=64");
        QCOMPARE(listed("x = [1]", device), "x=1");
        QCOMPARE(asked, 0);
        QCOMPARE(listed("x = [warp_size, 2 * warp_size]", device), "x=32; x=64");
        QCOMPARE(asked, 1);
    }

    void warns() {
        const auto warningsOf = [](const char* text) { return Enumerator(Space(text, "test")).warnings(); };
        const std::vector<Warning> warnings = warningsOf("x = [2, 4, 2]\ny = x / 2\nz = x / 2.0\n");
        QCOMPARE(warnings.size(), 2U);
        CHECK_CONTAINS(located(warnings[0].where, warnings[0].text), "test:2:7: '/' between integers");
        CHECK_CONTAINS(warnings[1].text, "lists 2 more than once");
        CHECK_CONTAINS(warningsOf("x = [2]\ny = [1] + [x]").at(0).text, "'y' is a derived value");
    }

    void errorsGiveLineColumnAndCause() {
        const std::vector<std::pair<std::string, std::string>> cases{
            {"width = [1]\ny = 2 * widht", "2:9: unknown name 'widht'; did you mean 'width'?"},
            {"x = [1, 2", "1:5: this '[' is never closed"},
            {"x = 'é' + $", "1:11: unexpected character '$'"},
            {"x = lambda: 1", "1:5: 'lambda' is not part of LANAI"},
            {"import os", "1:8: cannot import 'os'"},
            {"x = open('f')", "1:5: unknown function 'open'"},
            {"x = {1: 2}", "1:5: dictionaries"},
            {"x = (1, 2)[0:1]", "1:13: slices"},
            {"x = f'{1}'", "1:5: f-strings"},
            {"class A: pass", "1:1: 'class' is not"},
            {"def f():\n    while 1:\n        pass", "2:5: 'while' is not"},
            {"def f():\n    for i in (1,):\n        pass", "2:5: 'for' loops"},
            {"def f():\n    a = 1\n  return a", "3:3: this line's indentation"},
            {"@cached\ndef f(): pass", "1:2: unknown decorator"},
            {"@condition\ndef c(nobody): return 1", "2:7: unknown name 'nobody'"},
            {"a = [1]\na = [2]", "2:1: 'a' is already defined on line 1"},
            {"a = range(b)\nb = range(a)", "1:1: these definitions form a cycle: a -> b -> a"},
            {"x = [(1, 2)]", "1:1: parameter 'x' takes numbers, strings and booleans, not a tuple"},
            {"@iterator\ndef x(): pass", "2:5: parameter 'x' takes numbers, strings and booleans, not None"},
            {"def f(a): return a\nx = f()", "2:5: f() needs its argument 'a'"},
            {"def f():\n    b = b + 1\nx = f()", "2:9: 'b' has no value yet"},
        };
        for (const auto& refusal : cases) {
            CHECK_CONTAINS(errorOf([&] { listed(refusal.first); }), "test:" + refusal.second);
        }
    }

    void limitsEndRunawayFiles() {
        std::string chain = "x = 1";
        for (int i = 0; i < 5000; ++i) {
            chain += " + 1";
        }
        const std::vector<std::pair<std::string, std::string>> cases{
            {"def f(n): return f(n + 1)\nx = f(0)", "recursion in f() is too deep"},
            {"x = range(10**12)", "the limit is 100,000,000"},
            {"x = list(range(10**12))", "at most 1,000,000 items"},
            {"x = [i for i in range(10**12) if i < 0]", "more than the limit"},
            {"def f(t, n): return t if n == 0 else f((t, t), n - 1)\nx = f(1, 90)", "at most 1,000,000 items"},
            {"x = " + std::string(9000, '(') + "1" + std::string(9000, ')'), "nest at most 100 deep"},
            {"x = " + std::string(9000, '-') + "1", "nest at most 100 deep"},
            {chain, "at most 300 operations deep"},
        };
        for (const auto& refusal : cases) {
            CHECK_CONTAINS(errorOf([&] { listed(refusal.first); }), refusal.second);
        }
    }

    void aTableSortsValuesAndDropsRepeats() {
        ConfigurationTable::Builder builder({"a", "b"});
        for (const Configuration& row :
             std::vector<Configuration>{{8L, "y"}, {2L, "y"}, {8L, "y"}, {2L, "x"}, {2.5, "x"}}) {
            builder.add(row);
        }
        ConfigurationTable table = std::move(builder).finish();
        QCOMPARE(table.size(), 4U);
        QCOMPARE(table.values(0), (std::vector<Value>{2L, 2.5, 8L}));
        QCOMPARE(table.configuration(2), (Configuration{2L, "x"}));
        QCOMPARE(table.find(Configuration{8.0, "y"}), 0U);
        QVERIFY(!table.find(Configuration{8L, "x"}));
        QCOMPARE(table.neighbours(1), (std::vector<Row>{0, 2}));
    }
};

QTEST_GUILESS_MAIN(SpaceTest)
#include "space_test.moc"
