// Gives values to the integers that the source leaves open: strides, the ranges of indices, and the problem's sizes.
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/draft/draft.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

void replaceSize(Draft& draft, Atom* size, const Poly& by) {
    draft.change([&](const Poly& poly) { return draft.algebra.replace(poly, size, by); });
    std::erase(draft.sizes, size);
}

/// The atom of a term that is the size, or the size over a constant, as a stride in bytes is turned into elements.
Atom* factorFor(const Term& term, const Atom* size) {
    const auto found = std::ranges::find_if(term.atoms, [&](const Atom* atom) {
        return atom == size || (atom->is("/") && atom->operands[0].atom() == size && atom->operands[1].constant());
    });
    return found == term.atoms.end() ? nullptr : *found;
}

/// Whether the size multiplies something that varies, at any depth.
bool isFactorIn(const Poly& poly, const Atom* size) {
    return std::ranges::any_of(poly.terms(), [&](const Term& term) {
        const auto isInside = [&](const Atom* atom) {
            return std::ranges::any_of(atom->operands, [&](const Poly& operand) { return isFactorIn(operand, size); });
        };
        return Poly(term).varies() && (factorFor(term, size) != nullptr || std::ranges::any_of(term.atoms, isInside));
    });
}

/// How the code uses one size.
struct SizeUses {
    bool ends = false;       ///< It ends a loop, a test or the grid, or it divides.
    bool multiplies = false; ///< It multiplies something that varies in an index.
    bool inTest = false;
    bool inIndex = false;

    SizeUses(Draft& draft, const Observations& seen, const Atom* size) {
        const auto has = [&](const Poly& poly) { return poly.has(size); };
        ends = std::ranges::any_of(seen.divisors, has);
        for (const SeenRun& run : seen.runs) {
            ends = ends || std::ranges::any_of(run.shape.grid, has) || std::ranges::any_of(run.shape.block, has);
        }
        for (const Touch& touch : seen.touches) {
            inIndex = inIndex || has(touch.offset);
            multiplies = multiplies || isFactorIn(touch.offset, size);
            inTest = inTest || std::ranges::any_of(touch.path, has);
            const Bounds bounds(draft.algebra, touch.path);
            for (const Poly& limit : bounds.limits()) {
                const Poly steady = limit - limit.varyingPart();
                ends = ends || std::ranges::any_of(steady.terms(), [&](const Term& term) {
                           return term.factor < 0 && has(Poly(term)) && !offsets(steady, size);
                       });
            }
        }
    }

private:
    /// As `left` in `i >= left`, or in `i + left < n`.
    static bool offsets(const Poly& steady, const Atom* size) { return steady.coefficientOf(size).value() > 0; }
};

/// A stride packs what lies inside it, with no gaps.
std::optional<Poly> packedStride(Draft& draft, const Observations& seen, const std::vector<Atom*>& open) {
    const Atom* stride = open.front();
    std::optional<Poly> widest;
    for (const Touch& touch : seen.touches) {
        const Term* scaled = nullptr;
        for (const Term& term : touch.offset.terms()) {
            scaled = Poly(term).varies() && factorFor(term, stride) != nullptr ? &term : scaled;
        }
        if (scaled == nullptr) {
            continue;
        }
        const Atom* factor = factorFor(*scaled, stride);
        Term unit = *scaled;
        std::erase_if(unit.atoms, [&](const Atom* atom) { return atom->varies || atom == factor; });
        Poly inner = touch.bytes;
        for (const Term& term : touch.offset.terms()) {
            const bool isOuter = std::ranges::any_of(open, [&](const Atom* other) { return Poly(term).has(other); });
            inner = isOuter ? inner : inner + Poly(term);
        }
        const std::optional<Bound> end = Bounds(draft.algebra, touch.path).highest(inner);
        if (end && Poly(unit).value() > 0) {
            const Poly bytes = withoutRounding(draft.algebra, {draft.folded(end->value, true)}).value;
            const Poly by = draft.folded(Poly(unit), true);
            const Poly packed = exactQuotient(bytes, by).value_or(draft.algebra.roundedUp(bytes, by)) * (factor == stride ? 1 : factor->operands[1]);
            widest = widest && widest->value() >= packed.value() ? widest : packed;
        }
    }
    return widest;
}

void settleStrides(Draft& draft) {
    std::vector<Atom*> strides;
    {
        const DryRun dry(draft);
        for (Atom* size : std::vector(draft.sizes)) {
            const SizeUses uses(draft, dry.seen(), size);
            if (!size->guessed || size->isMacro || uses.ends) {
                continue;
            }
            if (uses.multiplies && !uses.inTest) {
                strides.push_back(size);
                continue;
            }
            if (namedLikeSize(size->name) && !uses.multiplies && mayBeLarge(size->name)) {
                continue;
            }
            std::int64_t value = mayBeLarge(size->name) ? 3 : size->value;
            if (uses.multiplies || ((uses.inIndex || uses.inTest) && mayBeLarge(size->name))) {
                value = uses.multiplies ? 1 : 0;
            }
            if (dry.seen().runs.empty() && draft.kind == Draft::Kind::Launcher) {
                continue;
            }
            draft.guesses.push_back(fmt::format("{} is taken to be {}.", size->name, value));
            replaceSize(draft, size, value);
        }
    }
    for (strides.resize(std::min<std::size_t>(strides.size(), 32)); !strides.empty(); strides.erase(strides.begin())) {
        const DryRun dry(draft);
        const std::optional<Poly> packed = packedStride(draft, dry.seen(), strides);
        if (packed && (*packed != 1 || !namedLikeSize(strides[0]->name) || nameHas(strides[0]->name, {"stride"}))) {
            draft.guesses.push_back(
                fmt::format("The stride {} is taken to be {}.", strides[0]->name, draft.folded(*packed).text()));
            replaceSize(draft, strides[0], *packed);
        }
    }
}

/// How many values an index from memory may take, by the one place that it indexes.
Poly rangeOfIndex(Draft& draft, const Observations& seen, const Touch& touch, const Atom* data, bool offsets) {
    const Poly step = touch.offset.coefficientOf(data);
    const std::optional<Poly> stride = sizesIn(step);
    std::optional<Poly> range;
    const auto consider = [&](const Poly& candidate) {
        if (candidate.value() > 1 && (!range || candidate.value() < range->value())) {
            range = candidate;
        }
    };
    const Bounds bounds(draft.algebra, touch.path);
    for (const Poly& limit : bounds.limits()) {
        if (limit.varyingPart().atom() == data) {
            consider(limit.varyingPart() - limit + 1);
        }
    }
    const Poly varying = touch.offset.varyingPart();
    for (const Term& term : varying.terms()) {
        Term steady = term;
        std::erase_if(steady.atoms, [](const Atom* atom) { return atom->varies; });
        consider(exactQuotient(sizesIn(Poly(steady)).value_or(0), stride.value_or(1)).value_or(0));
    }
    const std::optional<Poly> whole =
        touch.region->slot >= 0 ? draft.slots[touch.region->slot].allocatedBytes : touch.region->bytes;
    if (!range && whole && stride && step.value() > 0) {
        consider(draft.algebra.apply("/", *whole, step));
    }
    if (range) {
        return *range;
    }
    if (const std::vector<Atom*> unused = unusedSizes(draft, seen); !unused.empty()) {
        return Poly::of(unused.front());
    }
    if (touch.kind == Touch::Kind::Atomic && stride == Poly(1)) {
        return Poly::of(draft.addSize("bins", 256, true));
    }
    if (stride == Poly(1) && !draft.sizes.empty()) {
        return Poly::of(draft.sizes.front()) * (offsets ? 8 : 1);
    }
    return Poly::of(draft.addSize(touch.region->name + "_rows", 1024, true));
}

/// Finds the buffers whose numbers are used as indices, and what they may hold.
void settleIndices(Draft& draft) {
    const DryRun dry(draft);
    for (const Touch& touch : dry.seen().touches) {
        touch.offset.has([&](const Atom& atom) {
            if (atom.slot < 0 || atom.kind != Atom::Kind::Range) {
                return false;
            }
            Slot& slot = draft.slots[atom.slot];
            if (touch.region->slot >= 0 && touch.kind != Touch::Kind::Read) {
                draft.slots[touch.region->slot].scattered = true;
            }
            if (touch.offset.coefficientOf(&atom) == 0 || atom.highest == Poly(255) || !slot.arrangement.empty()) {
                return false;
            }
            const bool offsets = dry.seen().offsets.contains(atom.slot);
            slot.arrangement = touch.kind == Touch::Kind::Write ? "distinct" : "any";
            slot.arrangement = offsets ? "offsets" : slot.arrangement;
            if (!slot.contents.highest || slot.contents.highest->value() < 1 ||
                slot.contents.highest->value() >= INT32_MAX) {
                const Poly range = rangeOfIndex(draft, dry.seen(), touch, &atom, offsets);
                slot.contents = {.highest = offsets ? range : range - 1};
                draft.guesses.push_back(fmt::format("{} is taken to hold {} {}.", slot.name,
                                                    offsets ? "rising offsets up to" : "indices below",
                                                    draft.folded(range).text()));
            }
            return false;
        });
    }
}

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
                size->value = std::int64_t{1} << (contains(inner_, size) ? std::max(power / static_cast<int>(inner_.size() + 1), 1) : power);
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
                    return touch.offset.has([&](const Atom& atom) { return atom.varies && (atom.is("/") || atom.is("%")) && hasIt(atom.operands[1]); });
                };
                if (size->guessed && std::ranges::none_of(seen.runs, inGrid) && std::ranges::any_of(seen.touches, divides)) {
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

    /// Moves one size to the nearest power of two that breaks the fewest requirements.
    void adjust(Atom& size) {
        const std::int64_t start = size.value;
        std::pair best(broken(), start);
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

} // namespace

void chooseSizes(Draft& draft) {
    settleStrides(draft);
    settleIndices(draft);
    const std::vector<Atom*> open =
        thoseWhere(draft.sizes, [](const Atom* size) { return size->guessed && mayBeLarge(size->name); });
    if (!open.empty()) {
        SizeChooser(draft).chooseOpen(open);
        SizeChooser(draft).chooseOpen(open); // The code may take other branches at the new sizes.
        return;
    }
    const std::vector<Atom*> large = thoseWhere(draft.sizes, [](const Atom* size) {
        return size->value >= 8 && size->value < INT32_MAX && !size->isMacro && mayBeLarge(size->name);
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
