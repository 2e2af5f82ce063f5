// The part of the interpreter that runs loops.
#include "core/lists.h"
#include "tune/init/algebra/bounds.h"
#include "tune/init/interpreter/interpreter.h"

namespace tutti::evidence {
namespace {

constexpr int mostTurns = 70; ///< Of a loop that is run turn by turn. It is enough for the bits of a number.

/// The turns of `while ((1 << bits) < n) ++bits`, which hosts run to divide quickly. It may also test `bits < 32`.
std::optional<Poly> doublingsUntil(Algebra& algebra, const Poly& condition, Atom* turn) {
    const Atom* test = condition.atom();
    if (test != nullptr && test->is("&&")) {
        const std::optional<Poly> turns = doublingsUntil(algebra, test->operands[1], turn);
        const bool firstHolds = turns && algebra.replace(test->operands[0], turn, *turns - 1).value() != 0;
        return firstHolds ? turns : std::nullopt;
    }
    const Atom* power =
        test != nullptr && test->is("<") && !test->operands[1].varies() ? test->operands[0].atom() : nullptr;
    if (power == nullptr || !power->is("<<") || power->operands[0] != 1) {
        return std::nullopt;
    }
    const Poly start = power->operands[1] - Poly::of(turn);
    return start.varies() || start.value() != 0 ? std::nullopt
                                                : std::optional(algebra.apply("log2", test->operands[1], 0));
}

} // namespace

Interpreter::Flow Interpreter::loop(const Node& node) {
    const Nested nested(*this);
    execute(node.parts[0]);
    const std::size_t pathStart = path_.size();
    Flow flow = Flow::Next;
    if (node.text == "do" && node.parts[1].kind != Syntax::Binary && node.parts[1].kind != Syntax::Call) {
        flow = execute(node.parts[3]); // It is the do { } while (0) of a macro.
        return flow == Flow::Return ? flow : Flow::Next;
    }
    if (seeking() && leadsToTarget(node)) {
        ++searchingLoops_;
        flow = turnByTurn(node);
        --searchingLoops_;
    } else {
        flow = allTurns(node, true);
    }
    path_.resize(pathStart);
    return flow;
}

/// For a loop that halves or doubles, or one that holds the launch that is sought.
Interpreter::Flow Interpreter::turnByTurn(const Node& node) {
    const bool searching = seeking() && leadsToTarget(node);
    for (int turn = 0; turn < mostTurns; ++turn) {
        const std::optional<Poly> truth = node.parts[1].isMissing() ? Poly(1) : truthOf(evaluate(node.parts[1]));
        const bool steady = truth && !truth->varies();
        if (!steady && !searching) {
            break;
        }
        const bool insists = turn == 0 && (node.text == "do" || (searching && forced_));
        if (steady ? truth->value() == 0 && !insists : turn > 0) {
            return Flow::Next;
        }
        const std::size_t pathStart = path_.size();
        const Flow flow = execute(node.parts[3]);
        path_.resize(pathStart);
        if (flow == Flow::Return) {
            return flow;
        }
        if (flow == Flow::Break || (searching && found_)) {
            return Flow::Next;
        }
        evaluate(node.parts[2]);
    }
    return searching ? Flow::Next : allTurns(node, false);
}

/// The variables that the first turn changes, with their values after it. It is then undone.
std::vector<Interpreter::Change> Interpreter::exploreTurn(const Node& node) {
    const std::size_t returned = frames_.back().returns.size();
    ++exploring_;
    Outcome outcome = attempt(1, [&] {
        evaluate(node.parts[1]);
        execute(node.parts[3]);
        evaluate(node.parts[2]);
        return Flow::Next;
    });
    --exploring_;
    frames_.back().returns.resize(returned);
    return std::move(outcome.changes);
}

/// What each turn adds to a variable, if that is always the same. Atoms from `firstNew` on were made in the turn.
std::optional<Poly> Interpreter::stepOf(const Change& change, std::size_t firstNew) const {
    const Datum& before = change.cell->value;
    const Datum& after = change.before;
    if (!change.additive || before.kind != after.kind || before.region != after.region ||
        (!before.is(Datum::Kind::Integer) && !before.is(Datum::Kind::Pointer))) {
        return std::nullopt;
    }
    const Poly step = after.number - before.number;
    const bool irregular =
        step.has([&](const Atom& atom) { return atom.kind == Atom::Kind::Range && atom.order >= firstNew; });
    return irregular ? std::nullopt : std::optional(step);
}

void Interpreter::forget(Cell* cell) {
    Datum value = cell->value;
    if (value.is(Datum::Kind::Pointer) || (value.is(Datum::Kind::Integer) && !onHost_)) {
        value.number = Poly::of(algebra_.range("?"));
        value.text.clear();
    } else if (value.is(Datum::Kind::Real)) {
        value = {.kind = Datum::Kind::Real, .origins = value.origins};
    } else if (value.is(Datum::Kind::Integer)) {
        value = unknownVariable(cell->name);
    }
    set(cell, std::move(value));
}

/// Each variable that grows by a steady step becomes its start plus that step times the turn. The rest are forgotten.
Interpreter::Flow Interpreter::allTurns(const Node& node, bool mayUnroll) {
    const auto test = [&] { return node.parts[1].isMissing() ? std::nullopt : truthOf(evaluate(node.parts[1])); };
    std::optional<Poly> atStart;
    ++exploring_;
    attempt(1, [&] {
        atStart = test();
        return Flow::Next;
    });
    --exploring_;
    const bool steadyAtStart = atStart && !atStart->varies();
    if (steadyAtStart && atStart->value() == 0 && node.text != "do") {
        return Flow::Next;
    }
    Atom* turn = algebra_.range("turn");
    const std::vector<Change> changes = exploreTurn(node);
    if (exploring_ > 0) {
        for (const Change& change : changes) {
            forget(change.cell);
        }
        return Flow::Next;
    }
    const std::vector<std::optional<Poly>> steps =
        listOf(changes, [&](const Change& change) { return stepOf(change, turn->order); });
    const auto advance = [&](const Poly& turns) {
        for (std::size_t i = 0; i < changes.size(); ++i) {
            if (steps[i]) {
                Datum value = changes[i].cell->value;
                value.number = algebra_.apply("+", value.number, algebra_.apply("*", *steps[i], turns));
                set(changes[i].cell, std::move(value));
            } else {
                forget(changes[i].cell);
            }
        }
    };
    bool losesTrack = false;
    for (std::size_t i = 0; i < changes.size(); ++i) {
        const Datum& after = changes[i].before;
        losesTrack = losesTrack || (!run_ && !steps[i] && !after.is(Datum::Kind::Real) &&
                                    !after.is(Datum::Kind::Unknown) && !after.number.varies());
    }
    const auto hasFewerTurns = [&](const Poly& condition, int turns) {
        const std::optional<Bound> last = Bounds(algebra_, {condition}).highest(Poly::of(turn));
        return onHost_ && last && last->value.value() < turns;
    };
    std::optional<Poly> condition;
    std::optional<Poly> doublings;
    bool unroll = false;
    attempt(1, [&] {
        advance(Poly::of(turn));
        condition = test();
        doublings = onHost_ && condition ? doublingsUntil(algebra_, *condition, turn) : std::nullopt;
        // Of a condition with two parts, the one that sets a bound may not be the one that ends the loop.
        const bool mayEndEarly = condition && condition->atom() != nullptr && condition->atom()->is("&&");
        unroll = mayUnroll && steadyAtStart && !doublings &&
                 (!condition || !condition->has(turn) || (losesTrack && hasFewerTurns(*condition, 16)) ||
                  (mayEndEarly && hasFewerTurns(*condition, mostTurns)));
        if (!unroll) {
            path_.push_back(condition.value_or(1));
            turns_.push_back(turn);
            execute(node.parts[3]);
            turns_.pop_back();
        }
        return Flow::Next;
    });
    if (unroll) {
        const Flow flow = turnByTurn(node);
        for (const Change& change : changes) {
            if (onHost_ && change.cell->value.isSteady() &&
                atStart->has([](const Atom& atom) { return atom.role == Role::Free; })) {
                Atom* result = algebra_.symbol(change.cell->name, change.cell->value.number.value(), Role::Fixed);
                result->stale = true;
                set(change.cell, Datum::integer(Poly::of(result)));
            }
        }
        return flow;
    }
    std::map<int, std::set<const Atom*>> ends;
    condition.value_or(0).has([&](const Atom& atom) {
        if (atom.slot >= 0 && ends[atom.slot].insert(&atom).second && ends[atom.slot].size() > 1) {
            seen.offsets.insert(atom.slot);
        }
        return false;
    });
    if (doublings) {
        advance(*doublings);
        return Flow::Next;
    }
    const auto last =
        steadyAtStart && condition ? Bounds(algebra_, {*condition}).highest(Poly::of(turn)) : std::nullopt;
    advance(last ? last->value + 1 : Poly::of(algebra_.range("turn")));
    return Flow::Next;
}

/// Of a list of sizes that a benchmark tries, the largest. Of a list of block sizes, the usual one.
Cell* Interpreter::likeliestItem(const Datum& list) {
    const auto valueOf = [](const Cell* cell) { return cell->value.isSteady() ? cell->value.number.value() : 0; };
    Cell* largest = std::ranges::max(list.cells, {}, valueOf);
    const auto usual = std::ranges::find(list.cells, 256, valueOf);
    return valueOf(largest) <= 1024 && usual != list.cells.end() ? *usual : largest;
}

Interpreter::Flow Interpreter::rangeLoop(const Node& node) {
    const Datum range = evaluate(node.parts[1]);
    const Nested nested(*this);
    const std::size_t pathStart = path_.size();
    Cell* item = declare(node.parts[0]);
    if (range.is(Datum::Kind::List) && !range.cells.empty()) {
        item->value = convert(likeliestItem(range)->value, item->type, item->name);
    } else if (range.is(Datum::Kind::Pointer) && !node.parts[0].parts[0].reference) {
        item->value = loadFromMemory(range);
    }
    execute(node.parts[2]);
    if (node.parts[0].parts[0].reference && !item->value.is(Datum::Kind::Unknown)) {
        storeContents(range, item->value);
    }
    path_.resize(pathStart);
    return Flow::Next;
}

} // namespace tutti::evidence
