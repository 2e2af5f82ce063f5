// Proposes values for the parameters, and keeps those with which the code still stays in its buffers and covers them.
#include "core/lists.h"
#include "core/text.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/draft/draft.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

/// Powers of two times `usual`, from `lowest` to `highest`, and `usual` itself.
std::vector<std::int64_t> doublings(std::int64_t usual, std::int64_t lowest, std::int64_t highest) {
    std::set<std::int64_t> values{usual};
    for (std::int64_t value = usual; value > 0 && value % 2 == 0 && value / 2 >= lowest; value /= 2) {
        values.insert(value / 2);
    }
    for (std::int64_t value = usual; value > 0 && value <= highest / 2; value *= 2) {
        values.insert(2 * value);
    }
    return {values.begin(), values.end()};
}

class ValueChooser {
public:
    explicit ValueChooser(Draft& draft) : draft_(draft) {}

    void choose() {
        const DryRun dry(draft_);
        runs_ = dry.seen().runs;
        dryRuns_ = dry.seen().complete ? 0 : mostDryRuns;
        divisors_ = dry.seen().divisors;
        for (Tunable& tunable : draft_.tunables) {
            tunable.values = candidatesFor(tunable);
        }
        gatherConditions(dry);
        meetRequirements();
        for (const Poly& requirement : draft_.requirements) {
            if (requirement.value() == 0 && contains(dry.seen().requirements, requirement)) {
                draft_.doubt =
                    fmt::format("the source asserts {}, which does not hold", draft_.folded(requirement).text());
            }
        }
        std::erase_if(draft_.requirements, [](const Poly& requirement) { return requirement.value() == 0; });
        overrunsAsItIs_ = !staysInSharedMemory(dry);
        followAloneWithGrid();
        requireWholeTiles();
        for (Tunable& tunable : draft_.tunables) {
            std::erase_if(tunable.values, [&](std::int64_t value) { return dividesByZero(*tunable.atom, value); });
            followWithGrid(tunable); // It may be possible only together with other parameters.
            const std::size_t proposed = tunable.values.size();
            std::erase_if(tunable.values, [&](std::int64_t value) { return !worksWith(*tunable.atom, value); });
            if (proposed > 1 && tunable.values.size() == 1) {
                draft_.notes.push_back(
                    fmt::format("{} keeps its value, since with another the code would not touch the same elements.",
                                tunable.atom->name));
            }
        }
        addGridConditions();
        dropUnusable();
        for (const Tunable& tunable : draft_.tunables) {
            if (tunable.atom->guessed) {
                draft_.guesses.push_back(
                    fmt::format("The default of {} is taken to be {}.", tunable.atom->name, tunable.atom->value));
            }
        }
    }

private:
    std::vector<std::int64_t> candidatesFor(const Tunable& tunable) const {
        const Atom* atom = tunable.atom;
        const std::int64_t usual = atom->value;
        if (usual < 0 || usual > 1 << 20 || (definesProblem(atom->name) && !tunable.launchOnly)) {
            return {usual};
        }
        const bool isSwitch = tunable.isSwitch && !contains(divisors_, atom, &Poly::atom);
        if (tunable.isBool || isSwitch || usual == 0 || (usual == 1 && namedLikeSwitch(atom->name))) {
            return {0, 1};
        }
        if (usual == 1 && !atom->isMacro && !tunable.launchOnly && !namedLikeTunable(atom->name) &&
            !inCapitals(atom->name)) {
            return {usual}; // It is more likely a mode, such as a direction, than a count.
        }
        for (const SeenRun& run : runs_) {
            const Triple& block = run.shape.block;
            const auto axis = std::ranges::find(block, atom, &Poly::atom) - block.begin();
            if (axis == 3) {
                continue;
            }
            if (tunable.launchOnly && !run.readsBlockSize[axis]) {
                return {usual};
            }
            const bool alone = (block[0] * block[1] * block[2]).atom() == atom;
            const std::int64_t least = run.usesWarps && axis == 0 ? 32 : 4;
            return alone ? doublings(usual, 32, 1024) : doublings(usual, axis == 0 ? least : 1, axis == 0 ? 128 : 32);
        }
        if (usual % 2 == 1 && usual > 1 && usual < 8) {
            return {usual - 1, usual, usual + 1};
        }
        const std::int64_t spread = draft_.tunables.size() > 4 ? 2 : 4;
        return doublings(usual, std::max<std::int64_t>(usual / spread, 1), std::max(spread * usual, 2 * spread));
    }

    /// Whether a formula of the space or the launch would, which stops a sweep.
    bool dividesByZero(Atom& parameter, std::int64_t value) {
        const std::int64_t usual = std::exchange(parameter.value, value);
        const auto hasZeroDivisor = [&](const Atom& atom) {
            return (atom.is("/") || atom.is("%")) && atom.operands[1].has(&parameter) && atom.operands[1].value() == 0;
        };
        bool divides = false;
        draft_.change([&](const Poly& formula) {
            divides = divides || formula.has(hasZeroDivisor);
            return formula;
        });
        parameter.value = usual;
        return divides && value != usual;
    }

    void gatherConditions(const DryRun& dry) {
        append(draft_.requirements, dry.seen().requirements);
        std::set<std::pair<std::string, Poly>> arrays;
        for (const Region* region : dry.seen().shared) {
            if (region->bytes && !region->bytes->varies() && arrays.emplace(region->name, *region->bytes).second &&
                runs_.size() == 1) {
                draft_.staticSharedBytes = draft_.staticSharedBytes + *region->bytes;
            }
        }
        for (const SeenRun& run : runs_) {
            const Triple& block = run.shape.block;
            if (draft_.shape) {
                draft_.mostThreads = run.mostThreads;
            } else if (const Poly threads = block[0] * block[1] * block[2]; !threads.varies()) {
                draft_.requirements.push_back(
                    draft_.algebra.apply("<=", threads,
                                         run.mostThreads.value_or(Poly::of(
                                             draft_.algebra.shared("max_threads_per_block", 1024, Role::Device)))));
            }
            if (draft_.shape && !run.requiredCluster.empty()) {
                draft_.shape->cluster = Triple{1, 1, 1};
                std::copy_n(run.requiredCluster.begin(), std::min<std::size_t>(run.requiredCluster.size(), 3),
                            draft_.shape->cluster->begin());
            }
        }
    }

    /// Some kernels touch the whole of a buffer only if their parameters agree, as when each thread loads one element.
    void requireWholeTiles() {
        for (const Slot& slot : draft_.slots) {
            const Poly gap = draft_.folded(slot.reach.value_or(0) - slot.length * slot.elementBytes(draft_.language()));
            if (gap.value() != 0 || std::ranges::count(gap.symbols(), Role::Parameter, &Atom::role) < 2 ||
                gap.has([](const Atom& atom) { return atom.is("?") || atom.is("min") || roundedUpDividend(atom); })) {
                continue;
            }
            const Poly plain = exactQuotient(gap, commonFactorOf(gap)).value_or(gap);
            Poly more;
            for (const Term& term : plain.terms()) {
                more = term.factor > 0 ? more + Poly(term) : more;
            }
            draft_.requirements.push_back(draft_.algebra.apply("==", more, more - plain));
        }
    }

    /// A grid that rounds down, as n / BLOCK does, covers everything only if nothing is left over.
    void addGridConditions() {
        std::vector<LaunchShape> shapes = listOf(runs_, &SeenRun::shape);
        if (draft_.shape) {
            shapes = {*draft_.shape};
        }
        for (const LaunchShape& shape : shapes) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                for (const Term& term : shape.grid[axis].terms()) {
                    for (const Atom* atom : term.atoms) {
                        if (atom->is("/") && !roundedUpDividend(*atom) && shape.grid[axis].terms().size() == 1) {
                            requireMultiple(atom->operands[0], atom->operands[1]);
                        }
                    }
                }
                if (shape.cluster) {
                    requireMultiple(shape.grid[axis], (*shape.cluster)[axis]);
                }
            }
        }
    }

    void requireMultiple(const Poly& dividend, const Poly& divisor) {
        const Poly divides = draft_.algebra.apply("==", draft_.algebra.apply("%", dividend, divisor), 0);
        if (!divides.varies() && divides.value() != 0) {
            draft_.requirements.push_back(divides);
        }
    }

    bool isAllowed() const {
        const Triple block = draft_.shape.value_or(LaunchShape()).block;
        const std::int64_t threads = (block[0] * block[1] * block[2]).value();
        return threads >= 1 && threads <= draft_.mostThreads.value_or(1024).value() && threads <= 1024 &&
               draft_.staticSharedBytes.value() <= 48 * 1024 && !contains(draft_.requirements, 0, &Poly::value);
    }

    /// Calls `visit` with the parameters set to each combination of their values, unless there are too many.
    bool forEachCombination(const std::vector<Tunable*>& tunables, const std::function<void()>& visit) {
        constexpr std::size_t most = 7000;
        std::size_t count = 1;
        for (const Tunable* tunable : tunables) {
            count = std::min(count * tunable->values.size(), most + 1);
        }
        const std::vector<std::int64_t> before =
            listOf(tunables, [](const Tunable* tunable) { return tunable->atom->value; });
        for (std::size_t number = 0; count <= most && number < count; ++number) {
            std::size_t rest = number;
            for (const Tunable* tunable : tunables) {
                tunable->atom->value = tunable->values[rest % tunable->values.size()];
                rest /= tunable->values.size();
            }
            visit();
        }
        for (std::size_t i = 0; i < tunables.size(); ++i) {
            tunables[i]->atom->value = before[i];
        }
        return count <= most;
    }

    /// Guessed defaults that the source's assertions refuse become the nearest that they allow.
    void meetRequirements() {
        std::vector<Tunable*> open;
        for (Tunable& tunable : draft_.tunables) {
            if (tunable.atom->guessed || (tunable.launchOnly && !draft_.launchWasRead)) {
                open.push_back(&tunable);
            }
        }
        if (open.empty() || isAllowed()) {
            return;
        }
        const auto present = [&] { return listOf(open, [](const Tunable* tunable) { return tunable->atom->value; }); };
        const std::vector<std::int64_t> guessed = present();
        std::pair best(HUGE_VAL, guessed);
        forEachCombination(open, [&] {
            double distance = 0;
            for (std::size_t i = 0; i < open.size(); ++i) {
                distance += std::abs(std::log2((open[i]->atom->value + 0.5) / (guessed[i] + 0.5)));
            }
            if (distance < best.first && isAllowed()) {
                best = {distance, present()};
            }
        });
        for (std::size_t i = 0; i < open.size(); ++i) {
            open[i]->atom->value = best.second[i];
        }
        if (best.second != guessed) {
            describeBuffers(draft_);
        }
    }

    bool staysInSharedMemory(const DryRun& dry) const {
        for (const Touch& touch : dry.seen().touches) {
            const Region& region = *touch.region;
            if (region.kind == Region::Kind::Shared && region.bytes && !region.bytes->varies() &&
                dry.reachOf({&touch}).value_or(0).value() > region.bytes->value()) {
                return false;
            }
        }
        return dry.seen().runs.size() != 1 ||
               dry.sharedReach().value_or(0).value() <= dry.seen().runs[0].shape.sharedBytes.value();
    }

    /// Whether the present configuration reaches as far as the default one, and no further.
    bool touchesTheSame() {
        const DryRun dry(draft_);
        for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
            const Slot& slot = draft_.slots[place];
            if (slot.kind != Slot::Kind::Buffer || !slot.reach) {
                continue;
            }
            const std::vector<const Touch*> touches = dry.touchesOf(place);
            const std::optional<Poly> reach = dry.reachOf(touches);
            const std::int64_t usual = reaches_.at(place);
            const std::int64_t bytes = (slot.length * slot.elementBytes(draft_.language())).value();
            const bool mustCover = slot.access != Access::Scratch && (slot.access != Access::Read || usual == bytes);
            if (reach &&
                (reach->value() > std::max(usual, bytes) || (mustCover && reach->value() < std::min(usual, bytes)))) {
                return false;
            }
        }
        return overrunsAsItIs_ || staysInSharedMemory(dry);
    }

    /// A value that the conditions refuse by itself may still serve with others.
    bool worksWith(Atom& parameter, std::int64_t value) {
        if (value == parameter.value || ++dryRuns_ > mostDryRuns) {
            return true;
        }
        reaches_ = listOf(draft_.slots, [](const Slot& slot) { return slot.reach.value_or(0).value(); });
        const std::int64_t usual = std::exchange(parameter.value, value);
        const bool works = !isAllowed() || touchesTheSame();
        parameter.value = usual;
        return works;
    }

    /// Where the host writes the block's size as a number, the grid must be made to follow the parameter.
    void followWithGrid(const Tunable& tunable) {
        Atom* parameter = tunable.atom;
        const auto follows = [&](const Poly& extent) { return extent.has(parameter); };
        if (tunable.axis < 0 || tunable.values.size() < 2 || !draft_.shape ||
            std::ranges::any_of(draft_.shape->grid, follows)) {
            return;
        }
        Algebra& algebra = draft_.algebra;
        const LaunchShape given = *draft_.shape;
        const std::int64_t usual = parameter->value;
        const auto divideByParameter = [&](Atom& atom) -> std::optional<Poly> {
            const std::int64_t divisor = atom.is("/") ? atom.operands[1].constant().value_or(0) : 0;
            if (divisor <= 0 || usual <= 1 || divisor % usual != 0) {
                return std::nullopt;
            }
            const std::optional<Poly> dividend = roundedUpDividend(atom);
            const Poly by = Poly::of(parameter) * (divisor / usual);
            return dividend ? algebra.roundedUp(*dividend, by) : algebra.apply("/", atom.operands[0], by);
        };
        // The grid may divide by it on the block's own axis or on another, not depend on it, or only imply it.
        std::vector<Triple> grids(4, given.grid);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const bool isOwnAxis = !tunable.launchOnly || static_cast<int>(axis) == tunable.axis;
            grids[isOwnAxis ? 0 : 1][axis] = algebra.rewrite(given.grid[axis], divideByParameter);
        }
        grids[3][tunable.axis] = algebra.roundedUp(given.grid[tunable.axis] * usual, Poly::of(parameter));
        const std::int64_t other = tunable.values.front() < usual ? usual / 2 : tunable.values[1];
        std::vector<Triple> distinct; // Dry runs are rationed.
        std::ranges::for_each(grids, [&](const Triple& grid) { addOnce(distinct, grid); });
        for (const Triple& grid : distinct) {
            draft_.shape->grid = grid;
            if (worksWith(*parameter, other)) {
                break;
            }
            draft_.shape->grid = given.grid;
        }
        const std::int64_t threads = (given.block[0] * given.block[1] * given.block[2]).value();
        if (const std::int64_t bytes = given.sharedBytes.constant().value_or(0);
            bytes > 0 && (bytes == 4 * threads || bytes == 8 * threads)) {
            draft_.shape->sharedBytes = given.block[0] * given.block[1] * given.block[2] * (bytes / threads);
        }
    }

    /// What the code reaches is a formula of the grid, so it is worked out again if that changes.
    void followAloneWithGrid() {
        const Triple given = draft_.shape.value_or(LaunchShape()).grid;
        std::ranges::for_each(draft_.tunables, [this](const Tunable& tunable) { followWithGrid(tunable); });
        if (draft_.shape && draft_.shape->grid != given) {
            const DryRun dry(draft_);
            for (std::size_t place = 0; place < draft_.slots.size(); ++place) {
                if (Slot& slot = draft_.slots[place]; slot.reach) {
                    slot.reach = dry.reachOf(dry.touchesOf(place));
                }
            }
        }
    }

    /// Leaves out the values that no valid configuration has.
    void dropUnusable() {
        const std::vector<Tunable*> all = listOf(draft_.tunables, [](Tunable& tunable) { return &tunable; });
        std::set<std::pair<const Atom*, std::int64_t>> usable;
        const auto note = [&] {
            for (const Tunable* tunable : all) {
                usable.emplace(tunable->atom, tunable->atom->value);
            }
        };
        note();
        const bool counted = forEachCombination(all, [&] {
            if (isAllowed()) {
                note();
            }
        });
        for (Tunable* tunable : counted&& isAllowed() ? all : std::vector<Tunable*>()) {
            std::erase_if(tunable->values, [&](std::int64_t value) {
                return !usable.contains({tunable->atom, value});
            });
        }
    }

    static constexpr int mostDryRuns = 60;

    Draft& draft_;
    std::vector<SeenRun> runs_;
    std::vector<Poly> divisors_;
    std::vector<std::int64_t> reaches_; ///< Of each buffer, in the default configuration.
    bool overrunsAsItIs_ = false;       ///< Then the bounds of shared memory are too rough to judge by.
    int dryRuns_ = 0;
};

} // namespace

void chooseValues(Draft& draft) {
    ValueChooser(draft).choose();
}

} // namespace tutti::evidence
