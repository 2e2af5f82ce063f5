// Seeded random spaces: against CPython, and damaged at random.
#include "core/process.h"
#include "core/random.h"
#include "core/text.h"
#include "space/enumerator.h"
#include "space/interpretation.h"
#include "support/support.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>
#include <rapidcheck.h>

using namespace tutti;
using namespace tutti::test;

namespace {

/// Writes small spaces that neither divide by zero nor overflow.
class SpaceWriter {
public:
    explicit SpaceWriter(std::uint64_t seed) : random_(seed) {}

    std::string space() {
        std::string text = "def clamp(v, top=4):\n    if v < 0:\n        v = -v\n    return v % top\n";
        for (int i = 0; i < 8; ++i) {
            const std::string name = fmt::format("v{}", i);
            const std::string a = expression(2);
            const std::string b = expression(2);
            const std::string arguments = join(names_, ", ");
            const std::uint64_t form = i < 2 ? i : random_.below(6);
            if (form == 5) {
                text += fmt::format("@condition\ndef {}({}):\n    return {} < {} % 5 <= 3 and not {}\n", name,
                                    arguments, a, b, expression(1));
                continue;
            }
            const std::array forms{
                fmt::format("{} = range(5 + clamp({}), -1, -2)\n", name, a),
                fmt::format("{} = [k * 2 for k in range(4) if k != clamp({})]\n", name, a),
                fmt::format("{} = list(list(range(clamp({}, top=3))) + [7])\n", name, a),
                fmt::format("{} = ({}) % 11\n", name, a),
                fmt::format("@iterator\ndef {}({}):\n    if {}:\n        return (1, 3)\n    return clamp({})\n", name,
                            arguments, a, b)};
            text += forms.at(form);
            names_.push_back(name);
        }
        return text;
    }

private:
    std::string expression(int depth) {
        if (depth == 0) {
            return names_.empty() || random_.below(3) == 0 ? std::to_string(static_cast<int>(random_.below(9)) - 3)
                                                           : names_[random_.below(names_.size())];
        }
        constexpr std::array shapes{"{0} + {1}",
                                    "{0} - {1}",
                                    "{0} * {1}",
                                    "({0}) // (abs({1}) + 1)",
                                    "({0}) % -(abs({1}) + 2)",
                                    "min({0}, {1})",
                                    "({0} or {1})",
                                    "({0} if {1} > 1 else 2)",
                                    "({0} in (1, {1}))",
                                    "({0}, {1})[-1] ** 2",
                                    "math.ceil(({0}) / 3) ^ ({1})"};
        const char* shape = shapes.at(random_.below(shapes.size()));
        const std::string left = expression(depth - 1);
        return fmt::format(fmt::runtime(shape), left, expression(depth - 1));
    }

    Random random_;
    std::vector<std::string> names_;
};

/// Writes spaces of the kinds that the compiler solves: bounds, equations and divisibility over ranges. With `faulty`,
/// they may also divide by zero, overflow, or mix in floats.
std::string solvableSpace(std::uint64_t seed, bool faulty) {
    Random random(seed);
    std::size_t names = 0;
    const auto fill = [&](std::string shape) {
        for (std::size_t at = 0; (at = shape.find_first_of("$?", at)) != std::string::npos;) {
            const bool name = shape[at] == '$' && names > 0;
            shape.replace(at, 1, name ? fmt::format("p{}", random.below(names)) : std::to_string(1 + random.below(8)));
        }
        return shape;
    };
    constexpr std::array values{"range(1, ? + 16)",     "range($ % 3 + 1, 25, $ % 4 + 1)",
                                "range(24, 0, -?)",     "[1, 2, 4, 6 + ?]",
                                "range(1, $ // 2 + 2)", "[k for k in range(1, 13) if $ % k == 0]",
                                "range(-?, ?)",         "range($, -?, -2)",
                                "[False, True]",        "[0.5, 2, ?.0]"};
    constexpr std::array tests{"$ * $ > ? * 20",
                               "$ * $ != $ * ?",
                               "$ * $ // ? != ?",
                               "$ % $ != 0",
                               "$ % ($ * $) != 0 or $ % $",
                               "($ * ? + $) % ? != 0",
                               "? * $ - $ != $",
                               "min(? * 40 // ($ * $), 4) * $ < ?",
                               "$ * $ // ($ + $) < 2",
                               "not ? <= $ + $ <= ? * 6",
                               "$ - $ * $ < -? * 9",
                               "$ in (?, ?, $)",
                               "max($, $) - abs($ - ?) > 9 and $ & 1",
                               "$ / $ > 2.5",
                               "2 ** ($ % 5) > $",
                               "($ if $ < $ else -$) // ? == -1",
                               "$ * $ != $ or $ % $ or ? * 6 % $",
                               "$ // ($ - ?) > 1",
                               "$ ** ($ + 9) > 5",
                               "$ << $ > 99",
                               "(1, 2, 3)[$ - 1] > 2"};
    std::string text;
    for (; names < 4; ++names) {
        text += fill(fmt::format("p{} = {}\n", names, values.at(random.below(faulty ? values.size() : 6))));
    }
    for (std::uint64_t condition = 1 + random.below(3); condition > 0; --condition) {
        text += fill(fmt::format("@condition\ndef c{}(p0, p1, p2, p3):\n    return {}\n", condition,
                                 tests.at(random.below(faulty ? tests.size() : 17))));
    }
    return text;
}

} // namespace

class SpacePropertyTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { setenv("RC_PARAMS", "seed=1 max_success=300", 0); }

    void countsAgreeWithTheReference() {
        const auto reference = sharedData("../tools/lanai_reference.py");
        if (!reference) {
            QSKIP("The public test data is absent.");
        }
        const TemporaryFolder folder;
        std::size_t total = 0;
        for (std::uint64_t seed = 0; seed < 80; ++seed) {
            const std::string text = seed % 2 == 0 ? SpaceWriter(seed).space() : solvableSpace(seed, false);
            saveFile(folder.path() / "space", text);
            const auto valid = static_cast<std::uint64_t>(*Enumerator(Space(text, "test")).count());
            const Finished expected = runToEnd({{"python3", "-S", "-B", *reference, folder.path() / "space"}});
            QCOMPARE(text + std::to_string(valid), text + trimmed(expected.output));
            total += valid;
        }
        QVERIFY(total > 500);
    }

    /// The interpreter tries every value, so it is a second opinion on which rows there are and on whether one fails.
    void theCompilerAgreesWithTheInterpreter() {
        const std::uint64_t spaces = std::stoul(environmentVariable("TUTTI_RANDOM_SPACES").value_or("150"));
        std::size_t refused = 0;
        for (std::uint64_t seed = 0; seed < spaces; ++seed) {
            const std::string text = solvableSpace(seed, seed % 2 == 0);
            const Space space(text, "test");
            std::vector<Configuration> expected;
            std::vector<Configuration> found;
            const bool fails = errorOf([&] {
                                   interpret(space, {}, [&](const Configuration& row) { expected.push_back(row); });
                               }) != "no error";
            QVERIFY2(fails == (errorOf([&] { found = Enumerator(space).list(); }) != "no error"), text.c_str());
            QVERIFY2(fails == (errorOf([&] { Enumerator(space).count(); }) != "no error"), text.c_str());
            refused += fails ? 1 : 0;
            if (!fails) {
                std::ranges::sort(expected);
                std::ranges::sort(found);
                QVERIFY2(found == expected && Enumerator(space).count() == expected.size(), text.c_str());
                for (const Configuration& drawn : Enumerator(space).sample(5, seed, true)) {
                    QVERIFY2(std::ranges::binary_search(expected, drawn), text.c_str());
                }
            }
        }
        QVERIFY(refused > 0 && refused < spaces / 2);
    }

    void divisionKeepsItsIdentity() {
        QVERIFY(rc::check([](std::int32_t a, std::int32_t b) {
            RC_PRE(b != 0);
            Space space(fmt::format("a = {}\nb = {}", a, b), "test");
            const char* identity = "a // b * b + a % b == a and abs(a % b) < abs(b) and (a % b) * b >= 0";
            RC_ASSERT(space.evaluate(space.addFormula(identity, {})) == Value(true));
        }));
    }

    void damageGivesALocatedErrorOrASpace() {
        QVERIFY(rc::check([](std::uint64_t seed) {
            std::string text = SpaceWriter(seed).space();
            Random random(seed);
            const std::string letters("()[],:=@#\\'\"\n\t -*/%<.xe\xff\0", 25);
            for (std::uint64_t edits = 1 + random.below(3); edits > 0; --edits) {
                text.replace(random.below(text.size()), random.below(3), random.below(2),
                             letters[random.below(letters.size())]);
            }
            try {
                Enumerator(Space(text, "test")).count();
            } catch (const Error& error) {
                RC_ASSERT(error.where().line > 0 && error.where().column > 0);
            }
        }));
    }
};

QTEST_GUILESS_MAIN(SpacePropertyTest)
#include "space_property_test.moc"
