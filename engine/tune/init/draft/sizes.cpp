// Chooses sizes that are worth timing, and that the code allows.
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/draft/draft.h"
#include "tune/init/draft/sampled_threads.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

/// The formulas that tell whether sizes are too large, or not allowed.
class SizeChooser {
public:
    explicit SizeChooser(Draft& draft) : draft_(draft), requirements_(draft.requirements) {
        const DryRun dry(draft);
        append(requirements_, dry.seen().requirements);
        append(requirements_, draft.branches);
        for (std::size_t place = 0; place < draft.slots.size(); ++place) {
            const Slot& slot = draft.slots[place];
            const std::optional<Poly> reach = dry.reachOf(dry.touchesOf(place), &requirements_);
            if (slot.kind == Slot::Kind::Buffer) {
                const Poly allocated = slot.allocatedBytes.value_or(0);
                const Poly bytes = reach && reach->value() >= allocated.value() / 2 ? *reach : allocated;
                lengths_.push_back(draft.algebra.apply("/", bytes, slot.elementBytes(draft.language())));
            } else if (slot.kind == Slot::Kind::Local && reach) {
                atMost(*reach, 32 * 1024);
            }
            append(lengths_, slot.map.shape.empty() ? std::vector<Poly>() : std::vector{productOf(slot.map.shape)});
        }
        findInnerSizes(dry.seen());
        Poly threads = 1;
        for (const SeenRun& run : dry.seen().runs) {
            atMost(productOf(run.shape.block), run.mostThreads.value_or(1024));
            std::ranges::for_each(run.shape.grid, [&](const Poly& blocks) { atMost(1, blocks); });
            atMost(run.shape.grid[1], 65535);
            atMost(run.shape.grid[2], 65535);
            atMost(run.shape.sharedBytes,
                   std::max<std::int64_t>(48 * 1024, hasRole(run.shape.sharedBytes, Role::Size) ? 0 : INT32_MAX));
            threads = draft.algebra.apply("*", productOf(run.shape.grid), productOf(run.shape.block));
        }
        for (const Touch& touch : dry.seen().touches) {
            Bounds bounds(draft.algebra, touch.path);
            Poly work = threads;
            for (Atom* turn : touch.turns) {
                const std::optional<Bound> last = bounds.highest(Poly::of(turn));
                const bool dependsOnData = std::ranges::any_of(touch.path, [&](const Poly& test) {
                    return test.has(turn) && test.has([](const Atom& atom) { return atom.slot >= 0; });
                });
                work = draft.algebra.apply("*", work, last && !dependsOnData ? last->value + 1 : Poly(8));
            }
            addOnce(work_, work);
            if (touch.region->kind == Region::Kind::Shared && touch.region->bytes) {
                atMost(dry.reachOf({&touch}).value_or(0), *touch.region->bytes);
            }
        }
        std::erase_if(requirements_, [](const Poly& poly) { return poly.varies() || !hasRole(poly, Role::Size); });
    }

    /// All the open sizes get one power of two: the largest that fits, with some made to meet the requirements.
    void chooseOpen(const std::vector<Atom*>& open) {
        const bool measurable = std::ranges::any_of(lengths_, [&](const Poly& length) {
            return std::ranges::any_of(open, [&](const Atom* size) { return length.has(size); });
        });
        const int highest = measurable || open.size() == 1 ? 24 : 10;
        std::pair<std::size_t, std::vector<std::int64_t>> best{SIZE_MAX, listOf(open, &Atom::value)};
        for (int power = highest; power >= 1 && best.first > 0; --power) {
            for (Atom* size : open) {
                size->value = std::int64_t{1}
                              << (contains(inner_, size) ? std::max(power / static_cast<int>(inner_.size() + 1), 1)
                                                         : power);
            }
            for (Atom* size : open) {
                adjust(*size);
            }
            if (fits() && broken() < best.first) {
                best = {broken(), listOf(open, &Atom::value)};
            }
        }
        for (std::size_t i = 0; i < open.size(); ++i) {
            open[i]->value = best.second[i];
        }
    }

    /// A program's own sizes may be only those of a quick test.
    bool enlarge(const std::vector<Atom*>& sizes) {
        constexpr std::int64_t tooFew = 1 << 16;
        constexpr std::int64_t enough = 1 << 20;
        const std::int64_t before = longest();
        const std::size_t brokenBefore = broken();
        for (int step = 0; step < 20 && before < tooFew && longest() < enough; ++step) {
            const std::int64_t last = longest();
            scale(sizes, 2, 1);
            if (!fits() || broken() > brokenBefore || longest() <= last) {
                scale(sizes, 1, 2);
                break;
            }
        }
        return longest() > before;
    }

    /// Each buffer is held several times over, and is filled and compared on the host.
    bool shrink(const std::vector<Atom*>& sizes) {
        constexpr std::int64_t tooMany = 1 << 27;
        const std::int64_t before = longest();
        const std::size_t brokenBefore = broken();
        for (std::size_t step = 0; before > tooMany && longest() > tooMany / 2 && step < 8 * sizes.size(); ++step) {
            Atom* size = sizes[step % sizes.size()];
            const auto isTooLong = [&](const Poly& length) { return length.value() > tooMany / 2 && length.has(size); };
            if (size->value % 2 == 0 && std::ranges::any_of(lengths_, isTooLong)) {
                size->value /= 2;
                size->value *= broken() > brokenBefore ? 2 : 1;
            }
        }
        return longest() < before;
    }

private:
    template <typename Polys>
    Poly productOf(const Polys& factors) const {
        Poly product = 1;
        for (const Poly& factor : factors) {
            product = draft_.algebra.apply("*", product, factor);
        }
        return product;
    }

    /// In `row = i / cols` with `i < n`, cols must be much less than n.
    void findInnerSizes(const Observations& seen) {
        for (const Poly& divisor : seen.divisors) {
            for (Atom* size : divisor.symbols()) {
                const auto hasIt = [&](const Poly& poly) { return poly.has(size); };
                const auto inGrid = [&](const SeenRun& run) { return std::ranges::any_of(run.shape.grid, hasIt); };
                const auto divides = [&](const Touch& touch) {
                    return touch.offset.has([&](const Atom& atom) {
                        return atom.varies && (atom.is("/") || atom.is("%")) && hasIt(atom.operands[1]);
                    });
                };
                if (size->guessed && std::ranges::none_of(seen.runs, inGrid) &&
                    std::ranges::any_of(seen.touches, divides)) {
                    addOnce(inner_, size);
                }
            }
        }
    }

    static void scale(const std::vector<Atom*>& sizes, std::int64_t times, std::int64_t by) {
        for (Atom* size : sizes) {
            size->value = size->value * times / by;
        }
    }

    void atMost(const Poly& poly, const Poly& limit) {
        addOnce(requirements_, draft_.algebra.apply("<=", poly, limit));
    }

    std::size_t broken() const { return std::ranges::count(requirements_, 0, &Poly::value); }

    std::int64_t longest() const { return lengths_.empty() ? 0 : std::ranges::max(listOf(lengths_, &Poly::value)); }

    /// CUDA and HIP run on GPUs. The others must also suit a processor.
    bool fits() const {
        const bool gpu = draft_.language() == Language::Cuda || draft_.language() == Language::Hip;
        const auto within = [](const std::vector<Poly>& polys, int power) {
            return std::ranges::all_of(polys, [&](const Poly& poly) {
                // A product that wraps round must not pass.
                double most = 0;
                for (const Term& term : poly.terms()) {
                    double product = static_cast<double>(term.factor);
                    for (Atom* atom : term.atoms) {
                        product *= static_cast<double>(Poly::of(atom).value());
                    }
                    most += product;
                }
                return std::abs(most) <= std::ldexp(1.1, power);
            });
        };
        return within(lengths_, gpu ? 24 : 22) && within(work_, gpu ? 33 : 27) &&
               std::ranges::all_of(draft_.sizes, [&](const Atom* size) {
                   return !size->guessed || size->value <= 1 << (gpu ? 24 : 22);
               });
    }

    /// Moves one size to the nearest power of two, or to the value that is demanded, that breaks the fewest
    /// requirements.
    void adjust(Atom& size) {
        const std::int64_t start = size.value;
        std::pair best(broken(), start);
        for (const Poly& requirement : requirements_) { // As in a switch on the size.
            if (const Atom* test = requirement.atom();
                test != nullptr && test->is("==") && test->operands[0].atom() == &size) {
                size.value = test->operands[1].value();
                best = size.value >= 1 ? std::min(best, {broken(), size.value}) : best;
            }
        }
        for (int distance = 1; distance < 24 && best.first > 0; ++distance) {
            for (const std::int64_t value : {start >> distance, start << distance}) {
                size.value = value;
                if (value >= 1 && value <= 1 << 24 && broken() < best.first) {
                    best = {broken(), value};
                }
            }
        }
        size.value = best.second;
    }

    Draft& draft_;
    std::vector<Poly> requirements_;
    std::vector<Poly> lengths_;
    std::vector<Poly> work_;
    std::vector<Atom*> inner_;
};

/// Equal sizes may leave an argument with no work, as when the first of two joined arrays fills the whole output.
void putIdleArgumentsToWork(Draft& draft, const std::vector<Atom*>& open) {
    constexpr std::size_t mostTries = 16;
    const auto idle = [&] { return idleArguments(draft, DryRun(draft)).size(); };
    std::size_t fewest = idle();
    for (std::size_t i = 0; i < std::min(open.size(), mostTries) && fewest > 0; ++i) {
        const std::int64_t before = std::exchange(open[i]->value, std::max<std::int64_t>(open[i]->value / 2, 1));
        if (const std::size_t now = idle(); now < fewest) {
            fewest = now;
        } else {
            open[i]->value = before;
        }
    }
}

} // namespace

void chooseSizes(Draft& draft) {
    const std::vector<Atom*> open =
        thoseWhere(draft.sizes, [](const Atom* size) { return size->guessed && mayGrow(*size); });
    if (!open.empty()) {
        SizeChooser(draft).chooseOpen(open);
        SizeChooser(draft).chooseOpen(open); // The code may take other branches at the new sizes.
        putIdleArgumentsToWork(draft, open);
        return;
    }
    const std::vector<Atom*> large = thoseWhere(draft.sizes, [](const Atom* size) {
        return size->value >= 8 && size->value < INT32_MAX && !size->isMacro && mayGrow(*size);
    });
    const std::vector<std::string> before =
        listOf(large, [](const Atom* size) { return fmt::format("{}={}", size->name, size->value); });
    const bool gridFollows = !draft.shape || std::ranges::any_of(draft.shape->grid, [](const Poly& extent) {
        return hasRole(extent, Role::Size);
    });
    if (!gridFollows || large.empty()) {
        return;
    }
    std::vector<Atom*> outermostFirst = large;
    std::ranges::stable_partition(outermostFirst,
                                  [&](const Atom* size) { return draft.shape && draft.shape->grid[0].has(size); });
    SizeChooser chooser(draft);
    if (chooser.shrink(outermostFirst)) {
        draft.guesses.push_back(
            fmt::format("The program has {}, which is slow to verify, so it is reduced.", join(before, ", ")));
    } else if (chooser.enlarge(large)) {
        draft.guesses.push_back(
            fmt::format("The program has {}, which is too small to time, so it is enlarged.", join(before, ", ")));
    }
}

} // namespace tutti::evidence
