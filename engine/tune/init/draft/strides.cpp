// Gives values to the strides, offsets and indices that the source leaves open.
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/draft/sampled_threads.h"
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
            const Poly packed = exactQuotient(bytes, by).value_or(draft.algebra.roundedUp(bytes, by)) *
                                (factor == stride ? 1 : factor->operands[1]);
            widest = widest && widest->value() >= packed.value() ? widest : packed;
        }
    }
    return widest;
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

} // namespace

void settleStrides(Draft& draft) {
    constexpr int mostSecondLooks = 16;
    int secondLooks = 0;
    draft.guessesIntegers = contains(draft.sizes, true, &Atom::guessed);
    std::vector<Atom*> strides;
    {
        const DryRun dry(draft);
        for (Atom* size : std::vector(draft.sizes)) {
            if (!size->guessed || size->isMacro) {
                continue;
            }
            SizeUses uses(draft, dry.seen(), size);
            if (!uses.ends && !uses.inIndex && !uses.inTest && mayGrow(*size) && ++secondLooks <= mostSecondLooks) {
                // The code may pass it over only while it equals another guess.
                const std::int64_t before = std::exchange(size->value, 2 * size->value);
                uses = SizeUses(draft, DryRun(draft).seen(), size);
                size->value = uses.multiplies ? size->value : before;
            }
            if (uses.ends) {
                continue;
            }
            if (uses.multiplies && !uses.inTest) {
                strides.push_back(size);
                continue;
            }
            if (namedLikeSize(size->name) && !uses.multiplies && mayGrow(*size)) {
                continue;
            }
            std::int64_t value = mayGrow(*size) ? 3 : size->value;
            if (uses.multiplies || ((uses.inIndex || uses.inTest) && mayGrow(*size))) {
                value = uses.multiplies ? 1 : 0;
            }
            if ((dry.seen().runs.empty() && draft.kind == Draft::Kind::Launcher) ||
                (uses.inTest && mayGrow(*size) && starvesWith(draft.algebra, dry.seen(), *size, value))) {
                continue;
            }
            draft.guesses.push_back(fmt::format("{} is taken to be {}.", size->name, value));
            replaceSize(draft, size, value);
        }
        // The innermost come first, and a block's number is usually the outermost index.
        std::ranges::stable_partition(strides, [&](const Atom* stride) {
            return std::ranges::none_of(dry.seen().touches, [&](const Touch& touch) {
                const Poly index = touch.offset.coefficientOf(stride).varyingPart();
                return index.terms().size() == 1 && contains(index.terms()[0].atoms, "blockIdx", &Atom::name);
            });
        });
    }
    for (strides.resize(std::min<std::size_t>(strides.size(), 32)); !strides.empty(); strides.erase(strides.begin())) {
        const DryRun dry(draft);
        const std::optional<Poly> packed = packedStride(draft, dry.seen(), strides);
        if (packed && (*packed != 1 || !namedLikeSize(strides[0]->name) || nameHas(strides[0]->name, {"stride"}))) {
            draft.guesses.push_back(
                fmt::format("The stride {} is taken to be {}.", strides[0]->name, draft.folded(*packed).text()));
            replaceSize(draft, strides[0], *packed);
        } else if (!packed && namedLikeStride(strides[0]->name)) {
            draft.doubt = fmt::format("nothing in the source tells the stride {}", strides[0]->name);
        }
    }
}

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

} // namespace tutti::evidence
