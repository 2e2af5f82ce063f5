// LANAI's expressions. The expected values are what CPython 3.11 gives.
#include "core/text.h"
#include "space/space.h"
#include "support/support.h"

using namespace tutti;
using namespace tutti::test;

namespace {

std::string valueOf(const std::string& text) {
    Space space("", "test");
    return toText(space.evaluate(space.addFormula(text, {})));
}

} // namespace

class ExpressionTest : public QObject {
    Q_OBJECT

private slots:
    void agreesWithPython() {
        const std::vector<std::pair<std::string, std::string>> cases{
            {"1 + 2 * 3 - 4", "3"},
            {"-7 // 2", "-4"},
            {"7 // -2", "-4"},
            {"-7 % 3", "2"},
            {"7 % -3", "-2"},
            {"7 / 2", "3.5"},
            {"2 ** 3 ** 2", "512"},
            {"-2 ** 2", "-4"},
            {"2 ** -1", "0.5"},
            {"7.5 // 2", "3.0"},
            {"-7.5 % 2", "0.5"},
            {"1 // 0.1", "9.0"},
            {"1 << 4 | 3 & 1 ^ 2", "19"},
            {"-9 >> 1", "-5"},
            {"~5", "-6"},
            {"True + True", "2"},
            {"True & False", "false"},
            {"0x1F + 0b11 + 0o7 + 1_000", "1041"},
            {"1e3 + .5", "1000.5"},
            {"1 < 2 < 3 != 4", "true"},
            {"3 > 2 > 2", "false"},
            {"0 or 5", "5"},
            {"3 and 0", "0"},
            {"not []", "true"},
            {"not 1 == 2", "true"},
            {"1 if 0 else 2 if 0 else 3", "3"},
            {"3 in (1, 2, 3)", "true"},
            {"4 not in range(0, 9, 2)", "false"},
            {"-6 in range(0, -9, -3)", "true"},
            {"4.0 in range(5)", "true"},
            {"'oa' in 'float'", "true"},
            {"'a' + 'b' * 2", "abb"},
            {"(1, 2) < (1, 3)", "true"},
            {"[1, 2] == [1, 2.0]", "true"},
            {"(1,) == [1]", "false"},
            {"9007199254740993 == 9007199254740992.0", "false"},
            {"([1, 2] + [3])[-1]", "3"},
            {"list(range(10, 0, -3))[3]", "1"},
            {"len(range(0, 10**18, 7))", "142857142857142858"},
            {"((1, 2), (3, 4))[1][0]", "3"},
            {"sum([a * b for a in range(4) if a for b in range(a) if b != 1])", "6"},
            {"[a + b for a, b in ((1, 2), (3, 4))][1]", "7"},
            {"any(x > 2 for x in range(3))", "false"},
            {"min(3, 1.5, 2)", "1.5"},
            {"max([1, 9, 4])", "9"},
            {"sorted((3, 1, 2))[0]", "1"},
            {"abs(-3)", "3"},
            {"round(2.5)", "2"},
            {"round(2.675, 2)", "2.67"},
            {"int(-2.7)", "-2"},
            {"float(3)", "3.0"},
            {"pow(2, 10)", "1024"},
            {"math.ceil(7 / 2)", "4"},
            {"math.floor(-0.5)", "-1"},
            {"math.log2(1024)", "10.0"},
            {"math.log(8, 2)", "3.0"},
            {"math.sqrt(16)", "4.0"},
            {"math.gcd(12, -18)", "6"},
            {"math.lcm(4, 6)", "12"},
            {"math.isqrt(2**62 - 1)", "2147483647"},
            {"math.prod((2, 3, 4))", "24"},
            {"math.factorial(20)", "2432902008176640000"},
            {"math.pi", "3.141592653589793"},
            {"(-9223372036854775807 - 1) % -1", "0"},
        };
        for (const auto& [text, expected] : cases) {
            QVERIFY2(valueOf(text) == expected, text.c_str());
        }
    }

    void refusesWhatHasNoAnswer() {
        const std::vector<std::pair<std::string, std::string>> cases{
            {"1 // 0", "division by zero"},
            {"1.5 % 0", "division by zero"},
            {"0 ** -1", "division by zero"},
            {"2 ** 63", "overflow"},
            {"1 << 63", "overflow"},
            {"9223372036854775807 + 1", "overflow"},
            {"(-9223372036854775807 - 1) // -1", "overflow"},
            {"abs(-9223372036854775807 - 1)", "overflow"},
            {"99999999999999999999", "overflow"},
            {"int(1e30)", "overflow"},
            {"math.sqrt(-1)", "domain"},
            {"(1, 2)[2]", "index 2 is outside a tuple of length 2"},
            {"'a' < 1", "'<' does not apply to a string and an integer"},
            {"len(range(2.0))", "expected an integer, not a float"},
            {"len(range(1, 2, 0))", "must not be zero"},
            {"min([])", "empty"},
            {"010", "leading zero"},
        };
        for (const auto& refusal : cases) {
            CHECK_CONTAINS(errorOf([&] { valueOf(refusal.first); }), refusal.second);
        }
    }

    void aFingerprintFollowsAllThatAFormulaUses() {
        const std::string text =
            "n = 8\nspare = 1\nrows = (1, 2)\na = [1, 2]\nrow = n + a\n"
            "def at(i, by=3):\n    if i < rows[0]:\n        return min(i, by)\n    return i * row\n";
        const auto after = [&](const char* part, const char* replacement) {
            Space space(replaced(text, part, replacement), "test");
            return space.fingerprintOf(space.addFormula("at(i)", {}, {"i"}));
        };
        const std::string same = after("n = 8", "# Moved down.\nn = 2 * 4");
        QCOMPARE(same, "6ddae28d6c66194a6d9a313697a7475f");
        QCOMPARE(after("spare = 1", "spare = 2\nother = 3"), same);
        QCOMPARE(after("[1, 2]", "[1, 2, 3]"), same);
        for (const auto& [part, replacement] : {std::pair("n = 8", "n = 9"),
                                                {"(1, 2)", "(2, 1)"},
                                                {"n + a", "n - a"},
                                                {"by=3", "by=4"},
                                                {"min", "max"},
                                                {"i <", "i <="},
                                                {"* row", "* a"},
                                                {"(i, by)\n", "(i, i)\n"}}) {
            QVERIFY2(after(part, replacement) != same, replacement);
        }
    }

    void formulasKnowTheirParameters() {
        using Places = std::set<std::size_t>;
        Space space("n = 8\na = [1, 2]\nb = [3, 4]\nc = range(a, 5)\nrow = n + b\nsize = 2 * row\n", "test");
        QCOMPARE(space.parametersOf(space.addFormula("n + i", {}, {"i"})), Places());
        QCOMPARE(space.parametersOf(space.addFormula("i % c", {}, {"i"})), Places{2});
        QCOMPARE(space.parametersOf(space.addFormula("size + a", {})), (Places{0, 1}));
    }
};

QTEST_GUILESS_MAIN(ExpressionTest)
#include "expression_test.moc"
