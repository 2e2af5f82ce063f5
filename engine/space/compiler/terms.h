// Python's operators and built-in functions, on nodes of the graph.
#pragma once

#include "space/compiler/graph.h"

namespace tutti::lanai {

/// An expression's value. Nodes are computed whichever branch is taken, so failing is a value too.
struct Term {
    NodeId value = Graph::zero;
    NodeId failure = Graph::zero; ///< A flag. Where it is set, `value` is harmless but means nothing.
    bool boolean = false;         ///< Whether a plain value is True or False, rather than 1 or 0.
};

class Terms {
public:
    explicit Terms(Graph& graph) : graph_(graph) {}

    Term constant(const Object& value);
    Term truth(const Term& term) { return {graph_.truth(term.value), term.failure, true}; }
    Term negation(const Term& term) { return {graph_.negation(graph_.truth(term.value)), term.failure, true}; }
    Term select(const Term& test, const Term& then, const Term& otherwise);
    Term unary(Operator operation, const Term& operand);
    Term binary(Operator operation, const Term& left, const Term& right);
    Term compare(Operator operation, const Term& left, const Term& right);
    Term subscript(const Term& sequence, const Term& index);
    Term sequence(Object::Type type, const std::vector<Term>& items);
    Term builtin(const Builtin& function, const std::vector<Term>& arguments);

    /// `node` is an Apply, with all but its operands.
    Term apply(Node node, const std::vector<Term>& operands);
    Term alsoFailing(Term term, NodeId failure);
    NodeId boxed(const Term& term);
    bool isPlain(const Term& term) const { return !graph_[term.value].boxed; }

private:
    Term unboxedIfConstant(Term term);
    std::optional<Term> arithmetic(Operator operation, const Term& left, const Term& right);
    std::optional<Term> divide(Operator operation, NodeId left, NodeId right);
    std::optional<Term> plainBuiltin(std::string_view name, const std::vector<Term>& arguments);
    std::optional<Term> roundedRatio(std::string_view name, const Term& ratio);
    std::optional<Term> range(const Builtin& function, std::vector<Term> arguments);

    Graph& graph_;
    std::map<NodeId, std::pair<NodeId, NodeId>> ratios_; ///< The integers behind each true division.
};

} // namespace tutti::lanai
