// Gives each buffer its length, its access and its contents.
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/draft/draft.h"
#include "tune/init/draft/sampled_threads.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

/// A stencil stops short of the end of its matrix, as in w * h - w - 1. A person would write w * h.
Poly withBorder(const Poly& length) {
    Poly whole;
    for (const Term& term : length.terms()) {
        whole = term.factor > 0 ? whole + Poly(term) : whole;
    }
    return whole.value() - whole.value() / 10 <= length.value() ? whole : length;
}

class BufferDescriber {
public:
    explicit BufferDescriber(Draft& draft) : draft_(draft), dry_(draft), seen_(dry_.seen()) {}

    void describe() {
        draft_.accumulates = draft_.sources.program->text().hasReduction;
        draft_.launches = seen_.runs.size();
        std::vector<std::size_t> unknown;
        for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
            Slot& slot = draft_.slots[place];
            if (slot.kind == Slot::Kind::Local) {
                describeLocal(slot, place);
            } else if (slot.kind == Slot::Kind::Buffer) {
                describeAccess(slot, place);
                if (!describeLength(slot, place)) {
                    unknown.push_back(place);
                }
            }
        }
        for (const std::size_t place : unknown) {
            guessLength(draft_.slots[place]);
        }
        findOutputs();
        for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
            findLead(draft_.slots[place], place);
        }
        checkLaunch(draft_, dry_);
        for (const Slot& slot : draft_.slots) {
            adoptMacrosIn(slot.length);
        }
        if (!seen_.complete && !draft_.launchWasRead) {
            draft_.unseen = "the code is too long to be followed to its end";
        }
    }

private:
    /// A macro that only the host uses, such as the length of its arrays, is a size like any other.
    void adoptMacrosIn(const Poly& length) {
        for (Atom* symbol : length.symbols()) {
            if (symbol->role == Role::Fixed && !contains(seen_.macros, symbol)) {
                draft_.adopt(symbol, Role::Size);
            }
        }
    }

    /// In elements, and for the default configuration, since a length cannot follow the parameters.
    Poly elementsIn(const Slot& slot, const Poly& bytes) {
        const Poly fixed = draft_.algebra.rewrite(bytes, [&](Atom& atom) {
            const bool folds =
                atom.role == Role::Parameter ||
                (atom.role == Role::Fixed && (contains(seen_.macros, &atom) || namedLikeTunable(atom.name)));
            return atom.kind == Atom::Kind::Symbol && folds ? std::optional<Poly>(atom.value) : std::nullopt;
        });
        const Poly plain = withoutRounding(draft_.algebra, {fixed}).value;
        const Poly each = slot.elementBytes(draft_.language());
        return exactQuotient(plain, each).value_or(draft_.algebra.roundedUp(plain, each));
    }

    void describeLocal(Slot& slot, std::size_t place) {
        const std::optional<Poly> reach = dry_.reachOf(dry_.touchesOf(place));
        slot.access = Access::Local;
        if (reach && *reach != 0) {
            const Poly each = slot.elementBytes(draft_.language());
            slot.length = exactQuotient(*reach, each).value_or(draft_.algebra.roundedUp(*reach, each));
        } else {
            const Triple block = draft_.shape.value_or(LaunchShape()).block;
            slot.length = block[0] * block[1] * block[2];
            draft_.guesses.push_back(fmt::format("{} is taken to hold one element for each thread.", slot.name));
        }
    }

    /// The offset and the conditions, in a form that is the same for two loops over the same elements.
    std::vector<Poly> patternOf(const Touch& touch) {
        std::vector<Poly> pattern{touch.offset};
        std::size_t depth = 0;
        for (const Atom* turn : touch.turns) {
            if (touch.offset.has(turn)) {
                if (depth == turns_.size()) {
                    turns_.push_back(draft_.algebra.range("turn"));
                }
                pattern[0] = draft_.algebra.replace(pattern[0], turn, Poly::of(turns_[depth++]));
            }
        }
        // A write that depends on data may leave what is read later unwritten.
        const auto isUncertain = [](const Poly& test) {
            return test.has([](const Atom& atom) { return atom.name == "?" || atom.slot >= 0; });
        };
        if (touch.kind == Touch::Kind::Write && std::ranges::any_of(touch.path, isUncertain)) {
            pattern.emplace_back();
        }
        return pattern;
    }

    void describeAccess(Slot& slot, std::size_t place) {
        const std::vector<const Touch*> touches = dry_.touchesOf(place);
        const auto typed = std::ranges::find_if(touches, [](const Touch* touch) { return touch->number.has_value(); });
        const bool untyped = slot.type.name == "void" && (slot.source == nullptr || !slot.source->number);
        const bool holdsBytes = slot.type.name == "char" && !slot.allocatedBytes;
        if ((untyped || holdsBytes) && typed != touches.end()) {
            slot.number = {(*typed)->number->element};
        }
        const int number = static_cast<int>(place);
        std::vector<std::vector<Poly>> written;
        bool readsFirst = false;
        bool atomic = false;
        for (const Touch* touch : touches) {
            atomic = atomic || touch->kind == Touch::Kind::Atomic;
            const std::vector<Poly> pattern = patternOf(*touch);
            if (touch->kind == Touch::Kind::Write) {
                written.push_back(pattern);
            } else {
                readsFirst = readsFirst || !contains(written, pattern);
            }
        }
        if (slot.type.constant || slot.symbol != nullptr) {
            slot.access = Access::Read;
        } else if (atomic || !written.empty()) {
            slot.access = readsFirst || slot.scattered ? Access::ReadWrite : Access::Write;
        } else if (seen_.writtenUnseen.contains(number)) {
            slot.access = Access::Write;
        }
        slot.zeroed = slot.access == Access::ReadWrite && (atomic || (slot.contents.isZero() && hasOtherInput(slot)));
        draft_.accumulates = draft_.accumulates || (atomic && isFloating(slot.number.element));
        slot.positive = (seen_.wantPositive >> (place % 64) & 1) != 0;
    }

    bool hasOtherInput(const Slot& slot) const {
        return std::ranges::any_of(draft_.slots, [&](const Slot& other) {
            return &other != &slot && other.kind == Slot::Kind::Buffer && !other.contents.isZero();
        });
    }

    /// What the code reaches is in the kernel's own terms. What the host allocates is surer.
    bool describeLength(Slot& slot, std::size_t place) {
        const std::vector<const Touch*> touches = dry_.touchesOf(place);
        std::vector<Poly> assumed;
        slot.reach = dry_.reachOf(touches, &assumed);

        const bool followed = !seen_.escaped.contains(static_cast<int>(place)) && seen_.complete;
        const bool confirmed = slot.reach && slot.allocatedBytes && slot.reach->value() == slot.allocatedBytes->value();
        std::optional<Poly> reach = followed || confirmed ? slot.reach : std::nullopt;
        for (const Slot& map : draft_.slots) {
            if (map.kind == Slot::Kind::Map && map.parts[0] == place) {
                reach = slot.elementBytes(draft_.language());
                for (const Poly& extent : map.map.shape) {
                    reach = draft_.algebra.apply("*", *reach, extent);
                }
            }
        }
        std::optional<Poly> allocated = slot.allocatedBytes;
        if (reach && allocated && reach->value() > allocated->value() && slot.access == Access::Read &&
            slot.symbol == nullptr && reach->terms().size() == 1 && reach->value() / 4 <= allocated->value()) {
            allocated.reset(); // An input that is too long does no harm.
        }
        if (reach && (reach->value() <= 0 || (allocated && reach->value() > allocated->value()))) {
            reach.reset();
        }
        const bool isWhole = allocated && reach && reach->value() == allocated->value();
        const bool isOutput = slot.access != Access::Read && !slot.scattered;
        if (allocated && allocated->value() > 0 &&
            (!reach || slot.symbol != nullptr ||
             (!isWhole && !(isOutput && 10 * reach->value() < 9 * allocated->value())))) {
            slot.length = elementsIn(slot, *allocated);
        } else if (reach) {
            slot.length = withBorder(elementsIn(slot, *reach));
            const Poly other = elementsIn(slot, allocated.value_or(*reach));
            const bool isPlainer =
                other.weight() > 0 && other.terms().size() <= slot.length.terms().size() &&
                (other.terms().size() < slot.length.terms().size() ||
                 slot.length.has([](const Atom& atom) { return atom.kind == Atom::Kind::Operation; }));
            slot.length = isWhole && (isPlainer || slot.length.constant()) ? other : slot.length;
        } else {
            return false;
        }
        if (reach) {
            // What is assumed of a grid that rounds up comes only of a rough bound.
            append(draft_.requirements, thoseWhere(assumed, [](const Poly& condition) {
                       return !condition.has([](const Atom& atom) { return roundedUpDividend(atom).has_value(); });
                   }));
        }
        return true;
    }

    /// A stencil may be passed a pointer past its halo, and read at negative indices.
    void findLead(Slot& slot, std::size_t place) {
        slot.lead = 0;
        for (const Touch* touch :
             slot.kind == Slot::Kind::Buffer ? dry_.touchesOf(place) : std::vector<const Touch*>()) {
            if (!goesBeforeStart(draft_.algebra, *touch)) {
                continue;
            }
            const std::optional<Bound> lowest = Bounds(draft_.algebra, touch->path).lowest(touch->offset);
            if (!lowest || slot.isField || slot.symbol != nullptr || draft_.language() == Language::OpenCl) {
                draft_.doubt = fmt::format("it would touch memory before the start of {}", slot.name);
            } else if (const Poly lead = elementsIn(slot, lowest->value * -1); lead.value() > slot.lead.value()) {
                slot.lead = lead;
            }
        }
    }

    /// Too long is harmless for an input, so it is as long as any other buffer.
    void guessLength(Slot& slot) {
        Poly longest = slot.reach ? elementsIn(slot, *slot.reach) : Poly();
        for (const Slot& other : draft_.slots) {
            if (other.kind == Slot::Kind::Buffer && other.length.value() > longest.value()) {
                longest = other.length;
            }
        }
        if (longest.value() <= 1) {
            if (draft_.sizes.empty()) {
                draft_.addSize("n", 1 << 22, true);
            }
            longest = Poly::of(draft_.sizes[0]);
            for (std::size_t i = 1; i < std::min<std::size_t>(draft_.sizes.size(), 2); ++i) {
                longest = longest * Poly::of(draft_.sizes[i]);
            }
        }
        slot.length = longest;
        const int place = static_cast<int>(std::ranges::find(draft_.slots, &slot, [](Slot& other) { return &other; }) -
                                           draft_.slots.begin());
        if (slot.reach != Poly() || seen_.escaped.contains(place)) {
            draft_.guesses.push_back(
                fmt::format("The length of {} is taken to be {}.", slot.name, draft_.folded(longest).text()));
            draft_.unseen = fmt::format("the length of {} is a guess", slot.name);
        }
    }

    /// If all the writing is done where the interpreter cannot follow, whatever is not const may be an output.
    void findOutputs() {
        const auto isOutput = [](const Slot& slot) {
            return slot.access == Access::Write || slot.access == Access::ReadWrite;
        };
        const auto isResult = [&](const Slot& slot) { return isOutput(slot) && isFloating(slot.number.element); };
        const bool timesItself =
            contains(seen_.runs, true, &SeenRun::readsClock) && std::ranges::any_of(draft_.slots, isResult);
        const auto isWorking = [&](const Slot& slot) {
            return (timesItself && !isResult(slot)) || nameHas(slot.name, {"scratch", "workspace"});
        };
        const bool hasResult =
            std::ranges::any_of(draft_.slots, [&](const Slot& slot) { return isOutput(slot) && !isWorking(slot); });
        for (Slot& slot : draft_.slots) {
            if (hasResult && isOutput(slot) && isWorking(slot)) {
                slot.access = Access::Scratch;
                slot.zeroed = true;
                slot.length = slot.allocatedBytes ? elementsIn(slot, *slot.allocatedBytes) : slot.length;
                draft_.guesses.push_back(
                    fmt::format("{} is taken to be working memory, and is not verified.", slot.name));
            }
        }
        if (std::ranges::any_of(draft_.slots, isOutput)) {
            return;
        }
        for (const int place : seen_.escaped) {
            if (Slot& slot = draft_.slots[place];
                slot.kind == Slot::Kind::Buffer && !slot.type.constant && slot.symbol == nullptr) {
                slot.access = Access::ReadWrite;
                draft_.guesses.push_back(fmt::format("{} is taken to be an output.", slot.name));
            }
        }
        if (std::ranges::none_of(draft_.slots, isOutput) && draft_.doubt.empty()) {
            draft_.doubt = "no argument seems to be written";
        }
    }

    Draft& draft_;
    DryRun dry_;
    const Observations& seen_;
    std::vector<Atom*> turns_; ///< They stand for the turns of any loops, the outermost first.
};

} // namespace

void describeBuffers(Draft& draft) {
    BufferDescriber(draft).describe();
}

} // namespace tutti::evidence
