#include "tune/init/draft/sampled_threads.h"

#include "core/lists.h"
#include "core/random.h"

#include <array>

namespace tutti::evidence {
namespace {

/// A number from memory, or one that the interpreter lost track of.
bool isUnknowable(const Poly& poly) {
    return poly.has([](const Atom& atom) {
        return atom.kind == Atom::Kind::Range && atom.name != "turn" && !atom.name.ends_with("Idx");
    });
}

/// Whether some draw of the threads' numbers and the loops' turns makes all the conditions true.
bool canHold(Algebra& algebra, const std::vector<Poly>& conditions) {
    constexpr int draws = 600;
    constexpr std::int64_t usualLastTurn = 4095;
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
    bool holds = false;
    for (int draw = 0; draw < draws && !holds; ++draw) {
        for (Atom* range : ranges) {
            const auto last =
                static_cast<std::uint64_t>(std::max<std::int64_t>(range->highest.value_or(usualLastTurn).value(), 0));
            // Conditions mostly pick out the ends.
            const std::array<std::uint64_t, 5> choices{0, 0, last, std::min(random.below(8), last),
                                                       random.below(last + 1)};
            range->value = static_cast<std::int64_t>(choices[random.below(choices.size())]);
        }
        holds = !contains(conditions, 0, &Poly::value);
    }
    for (Atom* range : ranges) {
        range->value = 0;
    }
    return holds;
}

} // namespace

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
