#include "tune/init/draft/sampled_threads.h"

#include "core/lists.h"
#include "core/random.h"

#include <array>
#include <utility>

namespace tutti::evidence {
namespace {

enum class Draws : std::uint8_t {
    Even,
    FavouringEnds ///< Conditions mostly pick out the ends.
};

std::int64_t drawFor(const Atom& range, Draws draws, Random& random) {
    constexpr std::int64_t usualLastTurn = 4095;
    const auto last =
        static_cast<std::uint64_t>(std::max<std::int64_t>(range.highest.value_or(usualLastTurn).value(), 0));
    if (draws == Draws::Even) {
        return static_cast<std::int64_t>(random.below(range.highest ? last + 1 : 2)); // Most loops have two turns.
    }
    const std::array<std::uint64_t, 5> choices{0, 0, last, std::min<std::uint64_t>(random.below(8), last),
                                               random.below(last + 1)};
    return static_cast<std::int64_t>(choices[random.below(choices.size())]);
}

/// How many of 600 draws of the threads' numbers and the loops' turns make all the conditions true, up to `enough`.
int countHolding(Algebra& algebra, const std::vector<Poly>& conditions, Draws draws, int enough) {
    constexpr int mostDraws = 600;
    std::vector<Atom*> ranges;
    for (const Poly& condition : conditions) {
        algebra.rewrite(condition, [&](Atom& atom) -> std::optional<Poly> {
            if (atom.kind == Atom::Kind::Range) {
                addOnce(ranges, &atom);
            }
            return std::nullopt;
        });
    }
    Random random(1);
    int count = 0;
    for (int draw = 0; draw < mostDraws && count < enough; ++draw) {
        for (Atom* range : ranges) {
            range->value = drawFor(*range, draws, random);
        }
        count += contains(conditions, 0, &Poly::value) ? 0 : 1;
    }
    for (Atom* range : ranges) {
        range->value = 0;
    }
    return count;
}

bool canHold(Algebra& algebra, const std::vector<Poly>& conditions) {
    return countHolding(algebra, conditions, Draws::FavouringEnds, 1) > 0;
}

} // namespace

bool isUnknowable(const Poly& poly) {
    return poly.has([](const Atom& atom) {
        return atom.kind == Atom::Kind::Range && atom.name != "turn" && !atom.name.ends_with("Idx");
    });
}

bool mayGoPast(Algebra& algebra, const Touch& touch, const Poly& bytes) {
    std::vector<Poly> conditions = touch.path;
    conditions.push_back(algebra.apply(">", touch.offset + touch.bytes, bytes));
    std::erase_if(conditions, isUnknowable);
    return canHold(algebra, conditions);
}

bool goesBeforeStart(Algebra& algebra, const Touch& touch) {
    std::vector<Poly> conditions = touch.path;
    // The formulas have no unsigned numbers, and to C a negative one may be too large for a test such as i < n.
    for (const Poly& condition : touch.path) {
        condition.has([&](const Atom& test) {
            if ((test.is("<") || test.is("<=")) && test.operands[0].varies() && test.operands[1].value() > 0) {
                conditions.push_back(algebra.apply(">=", test.operands[0], 0));
            }
            return false;
        });
    }
    conditions.push_back(algebra.apply("<", touch.offset, 0));
    return std::ranges::none_of(conditions, isUnknowable) && canHold(algebra, conditions);
}

bool starvesWith(Algebra& algebra, const Observations& seen, Atom& size, std::int64_t value) {
    constexpr int mostTouches = 20;
    const auto count = [&] {
        int total = 0;
        int touches = 0;
        for (const Touch& touch : seen.touches) {
            const std::vector<Poly> tests =
                thoseWhere(touch.path, [&](const Poly& test) { return test.has(&size) && !isUnknowable(test); });
            if (!tests.empty() && ++touches <= mostTouches) {
                total += countHolding(algebra, tests, Draws::Even, INT32_MAX);
            }
        }
        return total;
    };
    const std::int64_t before = std::exchange(size.value, value);
    const int with = count();
    size.value = before;
    return 4 * with < count();
}

std::vector<std::size_t> idleArguments(Draft& draft, const DryRun& dry) {
    const auto mayHappen = [&](const Touch* touch) {
        // Draws would seldom meet an equation.
        const std::vector<Poly> testable = thoseWhere(touch->path, [](const Poly& condition) {
            return !isUnknowable(condition) && !condition.has([](const Atom& atom) { return atom.is("=="); });
        });
        return std::ranges::none_of(testable, hasGuessedSize) || canHold(draft.algebra, testable);
    };
    std::vector<std::size_t> idle;
    for (std::size_t place = 0; place < draft.slots.size(); ++place) {
        const std::vector<const Touch*> touches = dry.touchesOf(place);
        if (!touches.empty() && !dry.seen().escaped.contains(static_cast<int>(place)) &&
            std::ranges::none_of(touches, mayHappen)) {
            idle.push_back(place);
        }
    }
    return idle;
}

} // namespace tutti::evidence
