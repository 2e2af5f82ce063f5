#include "project/graph/scope.h"

#include "core/lists.h"
#include "core/run_control.h"
#include "core/text.h"
#include "kernel/plan/formulas.h"

#include <fmt/format.h>

namespace tutti {

std::string indexedName(const std::string& name, const std::vector<Value>& indices) {
    const std::vector<std::string> texts = listOf(indices, [&](const Value& index) { return toText(index); });
    return indices.empty() ? name : name + "[" + join(texts, ", ") + "]";
}

const Formula& Scope::formula(const ProjectExpression& owner, const std::string& text) {
    const auto [entry, isNew] = formulas_.try_emplace({&owner, text});
    if (isNew) {
        entry->second = space_.addFormula(text, owner.where, names_);
    }
    return entry->second;
}

const Formula& Scope::elementFormula(const ProjectExpression& expression) {
    if (contains(names_, "i")) {
        throw Error::badInput("here i is an element's index, so the buffer's loops need other names", expression.where);
    }
    names_.insert(names_.begin(), "i");
    const Formula& made = formula(expression, expression.text);
    names_.erase(names_.begin());
    return made;
}

void Scope::repeat(const Repetition& repetition, const std::function<void()>& visit) {
    turn(repetition, 0, visit);
}

void Scope::turn(const Repetition& repetition, std::size_t loop, const std::function<void()>& visit) {
    throwIfStopped(stop_);
    if (loop == repetition.loops.size()) {
        if (!repetition.condition || toNumber(value(*repetition.condition)) != 0) {
            visit();
        }
        return;
    }
    const auto& [name, sequence] = repetition.loops[loop];
    if (contains(names_, name)) {
        throw Error::badInput(fmt::format("'{}' is already the variable of a loop round this one", name),
                              sequence.where);
    }
    const auto items = space_.listWith(formula(sequence, sequence.text), values_, maxTurns - turns_);
    if (!items) {
        throw Error::badInput(fmt::format("a graph's loops may make at most {} turns", withThousands(maxTurns)),
                              sequence.where);
    }
    turns_ += items->size();
    names_.push_back(name);
    for (const Value& item : *items) {
        values_.push_back(item);
        turn(repetition, loop + 1, visit);
        values_.pop_back();
    }
    names_.pop_back();
}

Value Scope::value(const ProjectExpression& expression) {
    return space_.evaluateWith(formula(expression, expression.text), values_);
}

long double Scope::number(const ProjectExpression& expression, ElementType type) {
    return numberFor(type, value(expression), formula(expression, expression.text));
}

std::size_t Scope::countOf(const Formula& formula, std::size_t least) {
    return countFor(space_.evaluateWith(formula, values_), formula, least);
}

std::size_t Scope::count(const ProjectExpression& expression, std::size_t least) {
    return countOf(formula(expression, expression.text), least);
}

std::string Scope::text(const ProjectExpression& expression) {
    std::vector<std::string> pieces = splitAtExpressions(expression.text, expression.where);
    for (std::size_t i = 1; i < pieces.size(); i += 2) {
        pieces[i] = toText(space_.evaluateWith(formula(expression, trimmed(pieces[i])), values_));
    }
    return join(pieces, "");
}

BufferMention Scope::buffer(const ProjectExpression& expression) {
    const std::string& whole = expression.text;
    const std::size_t open = std::min(whole.find_first_of("[+"), whole.size());
    std::size_t close = open;
    for (int depth = 0; close < whole.size() && (whole[close] == '[' || depth > 0); ++close) {
        depth += whole[close] == '[' ? 1 : whole[close] == ']' ? -1 : 0;
    }
    const std::string rest = trimmed(whole.substr(close));
    if (!rest.empty() && !rest.starts_with('+')) {
        throw Error::badInput(fmt::format(R"("{}" must name a buffer, as in "x", "A[m, k]" or "x + 64")", whole),
                              expression.where);
    }
    const std::string indices = replaced(whole.substr(open, close - open), "][", ","); // As C writes them.
    return {indexedName(trimmed(whole.substr(0, open)),
                        indices.empty() ? std::vector<Value>()
                                        : *space_.listWith(formula(expression, indices), values_, SIZE_MAX)),
            rest.empty() ? 0 : countOf(formula(expression, trimmed(rest.substr(1))), 0)};
}

} // namespace tutti
