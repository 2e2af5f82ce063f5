// The part of the interpreter that runs declarations and branches.
#include "core/lists.h"
#include "tune/init/interpreter/interpreter.h"
#include "tune/init/names.h"

namespace tutti::evidence {
namespace {

/// Whether a branch gives up, as a failed assertion does.
bool aborts(const Node& node) {
    if (node.kind == Syntax::Call) {
        const std::string& name = node.parts[0].lastName().text;
        return name == "exit" || nameHas(name, {"abort", "__trap", "assert_fail"});
    }
    const bool runsInOrder = node.kind == Syntax::Block || (node.kind == Syntax::Loop && node.text == "do");
    return runsInOrder && std::ranges::any_of(node.parts, aborts);
}

double magnitudeOf(const Poly& number) {
    return std::log1p(std::abs(static_cast<double>(number.value())));
}

bool dependsOnGuess(const Poly& condition) {
    return condition.has([](const Atom& atom) { return atom.role == Role::Free; });
}

} // namespace

bool Interpreter::leadsToTarget(const Node& node) {
    if (node.kind == Syntax::Name) {
        return leading_.contains(node.text);
    }
    if (const auto found = leads_.find(&node); found != leads_.end()) {
        return found->second;
    }
    const bool launchesByPointer =
        node.kind == Syntax::Launch && !program_.declarations().routinesByName.contains(node.parts[0].lastName().text);
    const bool leads =
        launchesByPointer || std::ranges::any_of(node.parts, [this](const Node& part) { return leadsToTarget(part); });
    return leads_[&node] = leads;
}

/// Whether the code that runs now is on the way to a target that has not been reached.
bool Interpreter::seeking() const {
    const Routine* routine = frames_.back().routine;
    return target_ != nullptr && !found_ && (routine == nullptr || leading_.contains(routine->name));
}

void Interpreter::require(const Poly& condition) {
    constexpr std::size_t most = 200;
    std::vector<Poly>& list = onHost_ ? conditions_ : seen.requirements;
    if (condition.varies() || exploring_ > 0 || list.size() >= most || (onHost_ && !seeking())) {
        return;
    }
    if (const Atom* test = condition.atom(); test != nullptr && test->is("&&")) {
        require(test->operands[0]);
        require(test->operands[1]);
    } else if (!condition.constant()) {
        addOnce(list, condition);
    }
}

Cell* Interpreter::declare(const Node& variable) {
    DataType type = resolveVariable(variable);
    const Node& initializer = variable.parts[2];
    Datum value;
    if (variable.kind == Syntax::Alias) {
        if (variable.enumeration) {
            type = {.name = scope_->space + variable.text, .number = type.number, .enumeration = true};
        }
        value = Datum::ofType(type);
    } else if (type.reference && !initializer.isMissing()) {
        const Place place = locate(initializer);
        if (place.cell != nullptr) {
            return scope_->cells[variable.text] = place.cell;
        }
        if (place.inMemory && !type.constant && !place.value.type.constant) {
            touch(Touch::Kind::Write, place.value, sizeOf(place.value.type));
        }
        value = load(place);
    } else if (!type.extents.empty() && (type.extents[0] != 0 || initializer.kind != Syntax::Cast)) {
        value = makeArray(variable, type);
    } else if (initializer.kind == Syntax::List && type.arguments && type.record == nullptr &&
               initializer.parts.size() <= 2) {
        value = construct(type, evaluateAll(initializer));
    } else if (!initializer.isMissing()) {
        if (type.isPointer() && findLocal(variable.text) == nullptr) { // As in `float* x = malloc(sizeof *x)`.
            scope_->cells[variable.text] = makeCell(variable.text, type, {});
        }
        value = evaluate(initializer);
        if (type.isPointer() && initializer.kind == Syntax::List) {
            value = construct(type, listOf(value.cells, [](const Cell* cell) { return cell->value; }));
        }
        value = convert(std::move(value), type, variable.text);
    } else if (!type.isPointer() && !type.isScalar()) {
        value = construct(type, {});
    } else if (onHost_ && type.isInteger()) { // The program may set it from its input.
        value = unknownVariable(variable.text);
    }
    if (type.name == "auto" && (value.is(Datum::Kind::Integer) || value.is(Datum::Kind::Real))) {
        type = value.type;
    }
    return scope_->cells[variable.text] = makeCell(variable.text, std::move(type), std::move(value));
}

Interpreter::Flow Interpreter::executeAll(std::span<const Node> statements) {
    for (const Node& statement : statements) {
        if (const Flow flow = execute(statement); flow != Flow::Next) {
            return flow;
        }
    }
    return Flow::Next;
}

Interpreter::Flow Interpreter::execute(const Node& node) {
    if (!spend()) {
        return Flow::Return;
    }
    const Nested nested(*this, node.kind == Syntax::Block ? makeScope(scope_, scope_->space) : scope_);
    switch (node.kind) {
    case Syntax::Block:
    case Syntax::Group:
        return executeAll(node.parts);
    case Syntax::Variable:
    case Syntax::Alias:
        declare(node);
        break;
    case Syntax::If:
        return branch(node);
    case Syntax::Loop:
        return loop(node);
    case Syntax::RangeLoop:
        return rangeLoop(node);
    case Syntax::Switch:
        return choose(node);
    case Syntax::Jump:
        return node.text == "break" ? Flow::Break : Flow::Continue;
    case Syntax::Return: {
        Datum value = evaluate(node.parts[0]);
        Poly condition = 1;
        for (std::size_t i = frames_.back().pathStart; i < path_.size(); ++i) {
            condition = algebra_.apply("&&", condition, path_[i]);
        }
        frames_.back().returns.emplace_back(condition, std::move(value));
        return Flow::Return;
    }
    case Syntax::Assembly:
        for (const Datum& operand : evaluateAll(node)) {
            escape(operand, nameHas(node.text, {"st.global", ".global.shared", "red.", "atom."}));
        }
        break;
    case Syntax::Unread:
        for (const Node& word : node.parts) {
            if (const Cell* cell = findLocal(word.text)) {
                escape(cell->value, false);
            }
        }
        break;
    default:
        evaluate(node);
    }
    return Flow::Next;
}

/// Runs a branch under its condition, and then undoes what it did to variables.
Interpreter::Outcome Interpreter::attempt(const Poly& condition, const std::function<Flow()>& run) {
    const std::size_t start = journal_.size();
    const std::size_t pathStart = path_.size();
    const std::size_t firstNew = cells_.size();
    path_.push_back(condition);
    ++journalling_;
    Outcome outcome{run()};
    --journalling_;
    path_.resize(pathStart);
    for (; journal_.size() > start; journal_.pop_back()) {
        Change& change = journal_.back();
        if (change.cell->born > firstNew) {
            continue;
        }
        if (Change* known = findBy(outcome.changes, &Change::cell, change.cell)) {
            known->additive = known->additive && change.additive;
        } else {
            outcome.changes.push_back({change.cell, change.cell->value, change.additive});
        }
        change.cell->value = std::move(change.before);
    }
    return outcome;
}

/// A branch that leaves puts the opposite of its condition on the path, for the code that follows.
Interpreter::Flow Interpreter::both(const Poly& condition, const Node& first, const Node& second) {
    const Poly opposite = algebra_.negation(condition);
    const Outcome taken = attempt(condition, [&] { return aborts(first) ? Flow::Return : execute(first); });
    const Outcome other = attempt(opposite, [&] { return execute(second); });
    if (taken.flow != Flow::Next && other.flow != Flow::Next) {
        return taken.flow;
    }
    if (taken.flow != Flow::Next || other.flow != Flow::Next) {
        path_.push_back(taken.flow == Flow::Next ? condition : opposite);
        for (const Change& change : taken.flow == Flow::Next ? taken.changes : other.changes) {
            set(change.cell, change.before, change.additive);
        }
        return Flow::Next;
    }
    for (const Change& change : taken.changes) {
        const Change* rival = findBy(other.changes, &Change::cell, change.cell);
        set(change.cell, merge(condition, change.before, rival != nullptr ? rival->before : change.cell->value));
    }
    for (const Change& change : other.changes) {
        if (!contains(taken.changes, change.cell, &Change::cell)) {
            set(change.cell, merge(condition, change.cell->value, change.before));
        }
    }
    return Flow::Next;
}

/// A branch of the host's.
Interpreter::Flow Interpreter::steer(const Node& node, const std::optional<Poly>& truth) {
    const bool sure = truth && !dependsOnGuess(*truth);
    bool holds = truth && truth->value() != 0;
    const bool first = seeking() && leadsToTarget(node.parts[1]);
    const bool second = seeking() && leadsToTarget(node.parts[2]);
    if (first || second) {
        if (!truth || ((forced_ || !sure) && first != second)) {
            holds = first;
        }
        if (truth && (!sure || holds == (truth->value() != 0)) && exploring_ == 0) {
            branches_.push_back(holds ? *truth : algebra_.negation(*truth));
        }
        return execute(node.parts[holds ? 1 : 2]);
    }
    if (truth) {
        const Flow flow = execute(node.parts[holds ? 1 : 2]);
        return seeking() && (forced_ || !sure) ? Flow::Next : flow;
    }
    ++uncertain_;
    const std::size_t returned = frames_.back().returns.size();
    const Flow flow = execute(node.parts[1]);
    const bool bothLeave = execute(node.parts[2]) != Flow::Next && flow != Flow::Next;
    --uncertain_;
    if (!bothLeave || seeking()) {
        frames_.back().returns.resize(returned);
        return Flow::Next;
    }
    return flow;
}

Interpreter::Flow Interpreter::branch(const Node& node) {
    const std::optional<Poly> truth = truthOf(evaluate(node.parts[0]));
    if (truth && !truth->varies() && aborts(node.parts[1])) {
        require(algebra_.negation(*truth));
        return execute(node.parts[2]);
    }
    if (truth && truth->varies()) {
        return both(*truth, node.parts[1], node.parts[2]);
    }
    if (onHost_) {
        return steer(node, truth);
    }
    if (truth) {
        return execute(node.parts[truth->value() != 0 ? 1 : 2]);
    }
    return both(Poly::of(algebra_.range("?")), node.parts[1], node.parts[2]);
}

Interpreter::Flow Interpreter::choose(const Node& node) {
    const Datum operand = evaluate(node.parts[0]);
    const std::span<const Node> body = node.parts[1].parts;
    const Nested nested(*this);
    std::optional<std::size_t> matching;
    std::optional<std::size_t> fallback;
    std::vector<std::size_t> leading;
    std::vector<std::size_t> labels;
    std::map<std::size_t, Poly> values;
    for (std::size_t i = 0; i < body.size(); ++i) {
        if (body[i].kind == Syntax::Case) {
            labels.push_back(i);
            const Datum label = evaluate(body[i].parts[0]);
            if (body[i].parts[0].isMissing()) {
                fallback = i;
            } else if (label.isSteady() && operand.isSteady()) {
                values[i] = label.number;
                matching = label.number.value() == operand.number.value() ? i : matching;
            }
        } else if (!labels.empty() && seeking() && leadsToTarget(body[i])) {
            leading.push_back(labels.back());
        }
    }
    std::optional<std::size_t> start = matching ? matching : fallback;
    const bool sure = operand.isSteady() && !dependsOnGuess(operand.number);
    if (!leading.empty() && (forced_ || !sure) && !contains(leading, start.value_or(body.size()))) {
        // The first case of a switch on a size is often too small to be of interest.
        const auto distance = [&](std::size_t label) {
            return sure || !values.contains(label) ? 0
                                                   : std::abs(magnitudeOf(values[label]) - magnitudeOf(operand.number));
        };
        start = std::ranges::min(leading, {}, distance);
    } else if (!operand.isSteady() && !onHost_) {
        for (const std::size_t label : labels) {
            for (const Change& change : attempt(1, [&] { return executeAll(body.subspan(label)); }).changes) {
                forget(change.cell);
            }
        }
        return Flow::Next;
    }
    if (!start) {
        return Flow::Next;
    }
    if (values.contains(*start) && !leading.empty()) {
        branches_.push_back(algebra_.apply("==", operand.number, values[*start]));
    }
    if (values.contains(*start) && !leading.empty() && (start != matching || !sure)) {
        // The variable that chose the case may decide other things before it, so another run should set it.
        for (const Atom* atom = operand.number.atom(); atom != nullptr && atom->kind == Atom::Kind::Variable;
             atom = atom->operands[0].atom()) {
            seen.selector = {atom->name, values[*start].value()};
        }
    }
    const Flow flow = executeAll(body.subspan(*start));
    return flow == Flow::Break ? Flow::Next : flow;
}

} // namespace tutti::evidence
