// The names that a graph's expressions can use: its sizes, and the variables of the loops round them.
#pragma once

#include "project/graph/graph_spec.h"

#include <stop_token>

namespace tutti {

/// "A[i, j] + 64", worked out.
struct BufferMention {
    std::string name;
    std::size_t offset = 0; ///< In elements.
};

class Scope {
public:
    /// All loops together, with the turns that "if" leaves out.
    static constexpr std::size_t maxTurns = 20'000'000;

    Scope(Space& space, std::stop_token stop) : space_(space), stop_(std::move(stop)) {}

    /// Calls `visit` for each turn of the loops, with their variables in scope.
    void repeat(const Repetition& repetition, const std::function<void()>& visit);
    /// Outermost first.
    NamedValues variables() const { return withNames(names_, values_); }

    /// Each expression is compiled once, and known by its address.
    Value value(const ProjectExpression& expression);
    long double number(const ProjectExpression& expression, ElementType type);
    std::size_t count(const ProjectExpression& expression, std::size_t least);
    /// With each ${expression} replaced.
    std::string text(const ProjectExpression& expression);
    BufferMention buffer(const ProjectExpression& expression);
    /// For Space::tabulate(), with the index `i` and then the variables.
    const Formula& elementFormula(const ProjectExpression& expression);

private:
    const Formula& formula(const ProjectExpression& owner, const std::string& text);
    std::size_t countOf(const Formula& formula, std::size_t least);
    void turn(const Repetition& repetition, std::size_t loop, const std::function<void()>& visit);

    Space& space_;
    std::stop_token stop_;
    std::vector<std::string> names_;
    std::vector<Value> values_;
    std::map<std::pair<const ProjectExpression*, std::string>, Formula> formulas_;
    std::size_t turns_ = 0;
};

/// "A[1, 2]", or "A" with no indices.
std::string indexedName(const std::string& name, const std::vector<Value>& indices);

} // namespace tutti
