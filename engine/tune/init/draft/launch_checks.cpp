// Looks for signs that a launch is not one that the program would make. Such a launch would still agree with itself.
#include "core/lists.h"
#include "tune/init/draft/sampled_threads.h"

#include <fmt/format.h>
#include <utility>

namespace tutti::evidence {
namespace {

/// The length of an array is a product of sizes, each perhaps with a margin. That of two joined lists is their sum.
bool isTangled(const Slot& slot) {
    const std::vector<Term>& terms = slot.length.terms();
    if (slot.length.has([](const Atom& atom) { return atom.kind == Atom::Kind::Operation; }) &&
        (terms.size() > 2 || slot.length.weight() > 8)) {
        return true;
    }
    const auto isPlainSize = [](const Term& term) { return term.atoms.empty() || Poly(term).atom() != nullptr; };
    if (slot.allocatedBytes || std::ranges::all_of(terms, isPlainSize)) {
        return false;
    }
    const Poly largest(std::ranges::max(terms, {}, [](const Term& term) { return Poly(term).value(); }));
    return std::ranges::any_of(terms, [&](const Term& term) {
        return term.factor > 0 && std::ranges::any_of(Poly(term).symbols(), [&](const Atom* size) {
                   return size->guessed && mayGrow(*size) && !largest.has(size);
               });
    });
}

class LaunchChecker {
public:
    LaunchChecker(Draft& draft, const DryRun& dry) : draft_(draft), dry_(dry), seen_(dry.seen()) {}

    void check() {
        checkCoverage();
        checkShapes();
        checkWork();
    }

private:
    /// Guessed integers must give each argument something to do, in a launch that the host would make.
    void checkWork() {
        constexpr std::int64_t fewestElements = 1024;
        const auto isLong = [](const Slot& slot) { return slot.length.value() >= fewestElements; };
        if (draft_.guessesIntegers && draft_.doubt.empty() && std::ranges::none_of(draft_.slots, isLong)) {
            draft_.doubt = "the integers that were guessed leave it almost nothing to do";
        }
        for (const std::size_t place : idleArguments(draft_, dry_)) {
            draft_.doubt = fmt::format("with the guessed sizes, no thread would touch {}", draft_.slots[place].name);
        }
        for (const SeenRun& run : seen_.runs) {
            const auto isEmpty = [](const Poly& extent) { return !extent.varies() && extent.value() < 1; };
            if (draft_.shape &&
                (std::ranges::any_of(run.shape.grid, isEmpty) || std::ranges::any_of(run.shape.block, isEmpty))) {
                draft_.doubt = "with these sizes, the launch has no threads";
            }
        }
        for (const Poly& divisor : seen_.divisors) {
            if (hasGuessedSize(divisor) && divisor.value() == 0) {
                draft_.doubt =
                    fmt::format("it would divide by {}, which is guessed to be 0", draft_.folded(divisor).text());
            }
        }
        for (const Poly& branch : draft_.branches) {
            if (hasGuessedSize(branch) && branch.value() == 0) {
                draft_.doubt = fmt::format("the program makes this launch only if {}", draft_.folded(branch).text());
            }
        }
    }

    /// Guessed integers can make a launch that runs well and means nothing, which shows in its buffers' shapes.
    void checkShapes() {
        for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
            const Slot& slot = draft_.slots[place];
            if (slot.kind != Slot::Kind::Buffer || slot.access == Access::Scratch) {
                continue;
            }
            if (hasGuessedSize(slot.length) && isTangled(slot)) {
                draft_.doubt = fmt::format(
                    "the sizes that shape {} depend on each other in ways that the source does not tell", slot.name);
            }
            for (const Touch* touch : seen_.runs.size() == 1 ? dry_.touchesOf(place) : std::vector<const Touch*>()) {
                if (touch->kind == Touch::Kind::Write && isWrittenByAllBlocks(*touch)) {
                    draft_.doubt = fmt::format("several blocks would write the same elements of {}", slot.name);
                }
            }
        }
    }

    bool isWrittenByAllBlocks(const Touch& touch) const {
        const SeenRun& run = seen_.runs.front();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto tellsApart = [&](const Poly& poly) { return poly.has(run.block[axis]) || isUnknowable(poly); };
            const auto picksOne = [&](const Poly& test) {
                return tellsApart(test) &&
                       (!test.has(run.block[axis]) || test.has([](const Atom& atom) { return atom.is("=="); }));
            };
            if (run.shape.grid[axis].value() > 1 && !tellsApart(touch.offset) &&
                std::ranges::none_of(touch.path, picksOne)) {
                return true;
            }
        }
        return false;
    }

    static bool isChecked(const std::vector<const Touch*>& touches, const Atom* block) {
        return std::ranges::any_of(touches, [&](const Touch* touch) {
            return std::ranges::any_of(touch->path, [&](const Poly& test) { return test.has(block); });
        });
    }

    /// Bounds may be too high, so a thread that shows it is looked for.
    bool nextBlockGoesFurther(std::size_t place, Atom& block, const Poly& last) const {
        block.highest = last + 1;
        const bool further = std::ranges::any_of(dry_.touchesOf(place), [&](const Touch* touch) {
            return mayGoPast(draft_.algebra, *touch, draft_.slots[place].reach.value_or(0));
        });
        block.highest.reset();
        return further;
    }

    /// More blocks must not touch more than these do, if the kernel's own tests set an end.
    void checkCoverage() {
        if (seen_.runs.size() != 1) {
            return;
        }
        const std::array<Atom*, 3>& blocks = seen_.runs.front().block;
        for (Atom* block : blocks) {
            const std::optional<Poly> last = std::exchange(block->highest, std::nullopt);
            for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
                const Slot& slot = draft_.slots[place];
                const std::optional<Poly> wanted = slot.reach ? dry_.reachOf(dry_.touchesOf(place)) : std::nullopt;
                const bool isWhole =
                    wanted && slot.allocatedBytes && slot.reach->value() >= slot.allocatedBytes->value();
                // A test such as `if (row > n) return` allows a little more than there is.
                if (wanted && !isWhole && wanted->value() - wanted->value() / 200 > slot.reach->value() &&
                    isChecked(dry_.touchesOf(place), block) && nextBlockGoesFurther(place, *block, last.value_or(0))) {
                    draft_.doubt =
                        fmt::format("the grid leaves out a part of {} that the kernel's own bounds allow", slot.name);
                }
            }
            block->highest = last;
        }
    }

    Draft& draft_;
    const DryRun& dry_;
    const Observations& seen_;
};

} // namespace

void checkLaunch(Draft& draft, const DryRun& dry) {
    LaunchChecker(draft, dry).check();
}

} // namespace tutti::evidence
