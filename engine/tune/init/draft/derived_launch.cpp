// Works out a launch from how the kernel uses its threads' numbers: what it multiplies them by, and compares them with.
#include "core/error.h"
#include "core/lists.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/draft/indexing.h"
#include "tune/init/names.h"

#include <fmt/format.h>

namespace tutti::evidence {
namespace {

class LaunchDeriver {
public:
    explicit LaunchDeriver(Draft& draft) : draft_(draft), algebra_(draft.algebra) {}

    void deriveBlock() {
        LaunchShape& shape = draft_.shape.emplace();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            shape.block[axis] = Poly::of(algebra_.symbol("", 64, Role::Free));
            shape.grid[axis] = Poly::of(algebra_.symbol("", 4096, Role::Free));
        }
        const DryRun dry(draft_);
        if (dry.seen().runs.empty()) {
            throw Error::badInput("the kernel is too long to be read");
        }
        const SeenRun& run = dry.seen().runs.front();
        axes_ = std::ranges::count(run.readsThread, true);
        Triple block;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            block[axis] = blockOn(axis, dry.seen());
            if (Atom* atom = block[axis].atom(); atom != nullptr && atom->guessed && axes_ == 1) {
                atom->value = 256;
            }
            shape.grid[axis] = run.usesAxis[axis] ? shape.grid[axis] : 1;
        }
        shape.block = block;
    }

    /// With a launch that was read, only an extent that the host takes from something unknown is worked out.
    void deriveGrid() {
        const DryRun dry(draft_);
        if (dry.seen().runs.empty()) {
            return;
        }
        const SeenRun& run = dry.seen().runs.front();
        LaunchShape& shape = *draft_.shape;
        std::vector<std::size_t> open;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (draft_.launchWasRead && !isLoose(shape.grid[axis])) {
                continue;
            }
            if (const std::optional<Poly> blocks = byBoundsCheck(run.block[axis], dry.seen())) {
                shape.grid[axis] = *blocks;
            } else if (!draft_.launchWasRead) {
                open.push_back(axis);
            }
        }
        for (const bool outermost : {false, true}) {
            std::erase_if(open, [&](std::size_t axis) { return byStrides(axis, dry.seen(), outermost); });
        }
        shape.cooperative = shape.cooperative || run.syncsGrid;
        if (!draft_.launchWasRead && run.syncsGrid) {
            shape.grid[0] = Poly::of(algebra_.shared("compute_units", 132, Role::Device));
        }
    }

    /// The host may write 64 where the kernel has TILE. The launch then follows the kernel's formula.
    void followKernel() {
        const DryRun dry(draft_);
        const Observations& seen = dry.seen();
        for (std::size_t axis = 0; axis < 3 && !seen.runs.empty(); ++axis) {
            const Poly extent = draft_.shape->block[axis];
            const Tunable* own = findBy(draft_.tunables, &Tunable::atom, extent.atom());
            if (own != nullptr && own->launchOnly) {
                if (const std::optional<Poly> formula = blockInKernel(axis, seen)) {
                    draft_.change([&](const Poly& poly) { return algebra_.replace(poly, extent.atom(), *formula); });
                    std::erase_if(draft_.tunables,
                                  [&](const Tunable& tunable) { return tunable.atom == extent.atom(); });
                }
            }
            Poly& blocks = draft_.shape->grid[axis];
            blocks = algebra_.rewrite(blocks, [&](const Atom& atom) {
                return withKernelsDivisor(atom, seen.runs.front().block[axis], seen);
            });
        }
    }

    void deriveSharedMemory() {
        const DryRun dry(draft_);
        if (!contains(dry.seen().shared, Region::Kind::DynamicShared, &Region::kind) && dry.sharedReach() == Poly()) {
            return;
        }
        const Triple& block = draft_.shape->block;
        const std::optional<Poly> reach = dry.sharedReach();
        const auto touch = std::ranges::find(dry.seen().touches, Region::Kind::DynamicShared,
                                             [](const Touch& one) { return one.region->kind; });
        const Poly each = touch == dry.seen().touches.end() ? Poly(8) : touch->bytes;
        draft_.shape->sharedBytes = reach && *reach != 0 ? *reach : block[0] * block[1] * block[2] * each;
        if (!reach || *reach == 0) {
            draft_.guesses.emplace_back("Dynamic shared memory is taken to hold one element for each thread.");
        }
    }

    /// A program may leave a block at one thread, where the kernel would take any number.
    void openSingleThreads() {
        const DryRun dry(draft_);
        for (std::size_t axis = 0; axis < 3 && !dry.seen().runs.empty(); ++axis) {
            const SeenRun& run = dry.seen().runs.front();
            if (run.shape.block[axis] == 1 && run.shape.grid[axis].value() > 1 && run.readsThread[axis] &&
                run.readsBlockSize[axis] && run.requiredBlock.empty()) {
                draft_.shape->block[axis] = newParameter(axis, 1);
                draft_.tunables.back().axis = static_cast<int>(axis);
            }
        }
    }

    /// Each extent of the grid that is a number becomes a formula with that value.
    void explainGrid() {
        const Triple given = draft_.shape->grid;
        Triple& grid = draft_.shape->grid;
        std::array<Atom*, 3> open{};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (draft_.folded(given[axis]).constant()) {
                open[axis] = algebra_.symbol("", given[axis].value(), Role::Free);
                grid[axis] = Poly::of(open[axis]);
            }
        }
        const DryRun dry(draft_);
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (open[axis] != nullptr) {
                const bool isUsed = !dry.seen().runs.empty() && dry.seen().runs.front().usesAxis[axis];
                grid[axis] = isUsed ? formulaFor(*open[axis], axis, dry.seen()) : given[axis];
            }
        }
    }

    /// Dynamic shared memory that is a number follows the kernel's indexing, or else grows with the block.
    void explainSharedMemory() {
        Poly& bytes = draft_.shape->sharedBytes;
        if (bytes == 0 || !draft_.folded(bytes).constant()) {
            return;
        }
        const Triple& block = draft_.shape->block;
        const Poly threads = block[0] * block[1] * block[2];
        if (const std::optional<Poly> reach = DryRun(draft_).sharedReach(); reach && reach->value() == bytes.value()) {
            bytes = *reach;
        } else if (hasRole(threads, Role::Parameter)) {
            bytes = algebra_.apply("max", bytes, algebra_.roundedUp(bytes * threads, threads.value()));
        }
    }

private:
    Poly formulaFor(const Atom& blocks, std::size_t axis, const Observations& seen) {
        const Atom* block = seen.runs.front().block[axis];
        if (const std::optional<Poly> checked = byBoundsCheck(block, seen);
            checked && checked->value() == blocks.value) {
            return *checked;
        }
        const auto stridesByGrid = [&](const Touch& touch) {
            return std::ranges::any_of(touch.turns,
                                       [&](const Atom* turn) { return touch.offset.coefficientOf(turn).has(&blocks); });
        };
        if (std::ranges::any_of(seen.touches, stridesByGrid)) {
            Atom* parameter = draft_.addParameter(std::string("blocks_") + "xyz"[axis], blocks.value);
            draft_.tunables.back().launchOnly = true;
            return Poly::of(parameter);
        }
        Poly step = 1;
        for (const Touch& touch : seen.touches) {
            const Poly covered = draft_.folded(coveredBy(block, touch).value_or(0));
            const bool isBetter = step == 1 || touch.kind != Touch::Kind::Read;
            if (isBetter && !covered.varies() && covered.value() > 0 && hasRole(covered, Role::Parameter)) {
                step = covered;
            }
        }
        const std::int64_t extent = blocks.value * step.value();
        if (extent == 1) {
            return 1;
        }
        const auto same = thoseWhere(draft_.sizes, [&](const Atom* size) { return size->value == extent; });
        Atom* size =
            same.size() == 1 ? same.front() : draft_.addSize(std::string("extent_") + "xyz"[axis], extent, false);
        return algebra_.roundedUp(Poly::of(size), step);
    }

    /// Whether a formula has the number's value, and parameters that are compiled in and no others.
    bool standsFor(const Poly& formula, std::int64_t number) const {
        const auto isLaunchOnly = [&](const Tunable& tunable) {
            return tunable.launchOnly && formula.has(tunable.atom);
        };
        return !formula.varies() && formula.value() == number && hasRole(formula, Role::Parameter) &&
               !hasRole(formula, Role::Size) && std::ranges::none_of(draft_.tunables, isLaunchOnly);
    }

    std::optional<Poly> blockInKernel(std::size_t axis, const Observations& seen) const {
        const SeenRun& run = seen.runs.front();
        std::vector<std::optional<Poly>> formulas{demanded(axis, seen)};
        if (!run.readsBlockSize[axis]) {
            formulas.push_back(run.mostThreads);
        }
        for (const bool writes : {true, false}) {
            for (const Touch& touch : seen.touches) {
                const bool isShared = touch.region->kind != Region::Kind::Heap;
                if (writes == (touch.kind != Touch::Kind::Read && !isShared) &&
                    (isShared || !run.readsBlockSize[axis])) {
                    formulas.push_back(roomIn(algebra_, touch.offset, run.thread[axis],
                                              isShared ? touch.region->bytes : std::nullopt));
                }
            }
        }
        const auto found = std::ranges::find_if(formulas, [&](const std::optional<Poly>& formula) {
            return formula && standsFor(*formula, run.shape.block[axis].value());
        });
        return found == formulas.end() ? std::nullopt : *found;
    }

    std::optional<Poly> withKernelsDivisor(const Atom& quotient, const Atom* block, const Observations& seen) const {
        if (!quotient.is("/") || !quotient.operands[1].constant()) {
            return std::nullopt;
        }
        for (const Touch& touch : seen.touches) {
            const std::optional<Poly> covered = coveredBy(block, touch);
            if (covered && standsFor(*covered, quotient.operands[1].value())) {
                const std::optional<Poly> dividend = roundedUpDividend(quotient);
                return dividend ? algebra_.roundedUp(*dividend, *covered)
                                : algebra_.apply("/", quotient.operands[0], *covered);
            }
        }
        return std::nullopt;
    }

    /// How many rows or elements of an argument each block goes on by.
    std::optional<Poly> coveredBy(const Atom* block, const Touch& touch) const {
        const Poly step = touch.offset.coefficientOf(block);
        const std::optional<Poly> stride = sizesIn(step);
        if (!stride || touch.region->kind != Region::Kind::Heap || touch.region->slot < 0) {
            return std::nullopt;
        }
        const Slot& slot = draft_.slots[touch.region->slot];
        return exactQuotient(
            step, *stride * (slot.type.name == "void" ? touch.bytes : draft_.host->sizeOf(slot.type.pointee())));
    }

    /// Whether it has a guessed size that the kernel is not told.
    bool isLoose(const Poly& extent) const {
        return std::ranges::any_of(extent.symbols(), [&](const Atom* symbol) {
            return symbol->role == Role::Size && symbol->guessed &&
                   std::ranges::none_of(draft_.slots, [&](const Slot& slot) { return slot.value.number.has(symbol); });
        });
    }

    Poly newParameter(std::size_t axis, std::int64_t most) {
        constexpr std::int64_t usual[3][3] = {{256, 256, 256}, {16, 16, 16}, {8, 8, 4}};
        std::int64_t value = usual[std::max<std::size_t>(axes_, 1) - 1][axis];
        while (value > 1 && value > most) {
            value /= 2;
        }
        Poly extent = Poly::of(draft_.addParameter(std::string("block_size_") + "xyz"[axis], value));
        draft_.tunables.back().launchOnly = true;
        return extent;
    }

    /// What assert(blockDim.x == ...) or an attribute demands.
    std::optional<Poly> demanded(std::size_t axis, const Observations& seen) const {
        if (axis < seen.runs.front().requiredBlock.size()) {
            return seen.runs.front().requiredBlock[axis];
        }
        for (const Poly& requirement : seen.requirements) {
            const Atom* test = requirement.atom();
            for (std::size_t side = 0; test != nullptr && test->is("==") && side < 2; ++side) {
                if (test->operands[side] == draft_.shape->block[axis] &&
                    !hasRole(test->operands[1 - side], Role::Free)) {
                    return test->operands[1 - side];
                }
            }
        }
        return std::nullopt;
    }

    Poly blockOn(std::size_t axis, const Observations& seen) {
        const SeenRun& run = seen.runs.front();
        if (const std::optional<Poly> extent = demanded(axis, seen)) {
            return *extent;
        }
        if (!run.readsThread[axis]) {
            return 1;
        }
        std::optional<Poly> written;
        std::optional<Poly> read;
        std::optional<Poly> shared;
        for (const Touch& touch : seen.touches) {
            const bool isShared = touch.region->kind != Region::Kind::Heap;
            const std::optional<Poly> room =
                roomIn(algebra_, touch.offset, run.thread[axis], isShared ? touch.region->bytes : std::nullopt);
            std::optional<Poly>& global = touch.kind == Touch::Kind::Read ? read : written;
            if (room && !hasRole(*room, Role::Free)) {
                keepLeast(isShared ? shared : global, *room);
            }
        }
        if (run.readsBlockSize[axis]) {
            for (const std::optional<Poly>& room : {shared, axes_ == 1 ? run.mostThreads : std::nullopt}) {
                const std::vector<Atom*> symbols = room.value_or(0).symbols();
                const auto tie = std::ranges::find(symbols, Role::Parameter, &Atom::role);
                if (tie != symbols.end() && 2 * (*tie)->value > room->value()) {
                    return Poly::of(*tie);
                }
            }
            const std::int64_t bound = axes_ == 1 ? run.mostThreads.value_or(1024).value() : 1024;
            return newParameter(axis, std::min(shared.value_or(1024).value(), bound));
        }
        for (const std::optional<Poly>& room : {axes_ == 1 ? run.mostThreads : std::nullopt, written, read, shared}) {
            if (room && room->value() <= 1024) {
                return *room;
            }
        }
        if (const std::optional<Poly> size = sizeAsBlock(axis, seen)) {
            return *size;
        }
        draft_.doubt = "nothing in the source tells the size of a block";
        return run.usesWarps ? Poly(32) : newParameter(axis, 1024);
    }

    /// For `block * cols + thread` or `if (thread < n)`, where each thread has one element.
    std::optional<Poly> sizeAsBlock(std::size_t axis, const Observations& seen) const {
        const SeenRun& run = seen.runs.front();
        for (const Touch& touch : seen.touches) {
            const Bounds bounds(algebra_, touch.path);
            for (const Poly& limit : bounds.limits()) {
                if (limit.varyingPart().atom() == run.thread[axis] && hasRole(limit, Role::Size)) {
                    return Poly::of(run.thread[axis]) - limit + 1;
                }
            }
            auto ratio = exactQuotient(touch.offset.coefficientOf(run.block[axis]),
                                       touch.offset.coefficientOf(run.thread[axis]));
            if (ratio && !ratio->varies() && hasRole(*ratio, Role::Size)) {
                return ratio;
            }
        }
        return std::nullopt;
    }

    /// The blocks that get past the kernel's own test, as in `if (i < n)`.
    std::optional<Poly> byBoundsCheck(const Atom* block, const Observations& seen) const {
        std::optional<Poly> most;
        for (const Touch& touch : seen.touches) {
            std::optional<Poly> least;
            const Bounds bounds(algebra_, touch.path);
            for (const Poly& limit : bounds.limits()) {
                const Poly step = limit.coefficientOf(block);
                const Poly varying = limit.varyingPart();
                Poly extent = varying - limit + 1;
                const bool rises =
                    std::ranges::all_of(varying.terms(), [](const Term& term) { return term.factor > 0; });
                if (step.varies() || step.value() <= 0 || !rises || hasRole(extent, Role::Free) ||
                    extent.value() <= 1) {
                    continue;
                }
                if (const Term& last = extent.terms().back(); last.atoms.empty() && last.factor < 0) {
                    extent = extent - last.factor; // The threads at a border are launched too.
                }
                keepLeast(least, algebra_.roundedUp(extent, step));
            }
            if (least && (!most || least->value() > most->value())) {
                most = least;
            }
        }
        return most;
    }

    Poly outermostExtent(const Poly& stride, const Observations& seen) {
        if (const std::vector<Atom*> unused = unusedSizes(draft_, seen); !unused.empty()) {
            return Poly::of(unused.front());
        }
        const bool square = axes_ > 1 && draft_.sizes.size() == 1 && stride.atom() == draft_.sizes.front();
        if (square) {
            draft_.guesses.push_back(fmt::format("The matrices are taken to be square, {0} by {0}.", stride.text()));
            return stride;
        }
        if (std::exchange(invented_, true)) {
            draft_.doubt = "the kernel's indexing does not tell how many blocks it needs";
        }
        return Poly::of(draft_.addSize(stride == 1 ? "n" : "rows", 1024, true));
    }

    /// With no test, `y * width + x` still tells that x ends at width. The outermost position ends at another size.
    bool byStrides(std::size_t axis, const Observations& seen, bool outermost) {
        const Atom* block = seen.runs.front().block[axis];
        Poly& blocks = draft_.shape->grid[axis];
        for (const Touch& touch : seen.touches) {
            const std::optional<Poly> stride = sizesIn(touch.offset.coefficientOf(block));
            const std::optional<Poly> covered = coveredBy(block, touch);
            if (!covered) {
                continue;
            }
            std::optional<Poly> extent;
            for (const Atom* other : varyingAtomsOf(touch.offset)) {
                const std::optional<Poly> outer = sizesIn(touch.offset.coefficientOf(other));
                if (const auto ratio = exactQuotient(outer.value_or(0), *stride); ratio && !ratio->constant()) {
                    keepLeast(extent, *ratio);
                }
            }
            if (extent || outermost) {
                blocks = algebra_.roundedUp(extent ? *extent : outermostExtent(*stride, seen), *covered);
                return true;
            }
        }
        if (outermost) {
            const auto uses = [&](const Touch& touch) { return touch.offset.has(block); };
            blocks = 1;
            if (std::ranges::any_of(seen.touches, uses)) {
                blocks = algebra_.roundedUp(outermostExtent(1, seen), draft_.shape->block[axis]);
                draft_.unseen = "the kernel's indexing does not tell how many blocks it needs";
            }
        }
        return outermost;
    }

    Draft& draft_;
    Algebra& algebra_;
    std::size_t axes_ = 1;
    bool invented_ = false; ///< Whether an extent of the grid has a size that the source does not name.
};

} // namespace

void explainLaunch(Draft& draft) {
    LaunchDeriver deriver(draft);
    deriver.followKernel();
    deriver.openSingleThreads();
    deriver.explainGrid();
    deriver.explainSharedMemory();
}

void deriveLaunch(Draft& draft) {
    if (draft.kind != Draft::Kind::Kernel) {
        return;
    }
    LaunchDeriver deriver(draft);
    if (draft.launchWasRead) {
        deriver.followKernel();
        deriver.deriveGrid();
        return;
    }
    const bool isLaunched = !draft.sources.program->callersOf(draft.routine).empty();
    draft.guesses.push_back(
        fmt::format("{}, so the launch is worked out from how it indexes.",
                    isLaunched ? "The host's launch of it could not be followed" : "No launch of it was found"));
    deriver.deriveBlock();
    deriver.deriveGrid();
    if (draft.language() != Language::OpenCl) {
        deriver.deriveSharedMemory();
    }
}

} // namespace tutti::evidence
