// Seeded random spaces: against CPython, and damaged at random.
#include "core/process.h"
#include "core/random.h"
#include "core/text.h"
#include "space/enumerator.h"
#include "support/support.h"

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

} // namespace

class SpacePropertyTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { setenv("RC_PARAMS", "seed=1 max_success=300", 0); }

    void countsAgreeWithTheReference() {
        const auto reference = sharedData("../tools/lanai_reference.py");
        if (!reference) {
            QSKIP("The reference program is absent.");
        }
        const TemporaryFolder folder;
        std::size_t total = 0;
        for (std::uint64_t seed = 0; seed < 60; ++seed) {
            const std::string text = SpaceWriter(seed).space();
            saveFile(folder.path() / "space", text);
            const auto valid = static_cast<std::uint64_t>(*Enumerator(Space(text, "test")).count());
            const Finished expected = runToEnd({{"python3", "-S", "-B", *reference, folder.path() / "space"}});
            QCOMPARE(text + std::to_string(valid), text + trimmed(expected.output));
            total += valid;
        }
        QVERIFY(total > 500);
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
