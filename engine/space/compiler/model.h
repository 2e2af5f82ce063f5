// A space as nodes of one graph: each parameter's values, and each condition as a flag.
#pragma once

#include "space/compiler/terms.h"

namespace tutti::lanai {

struct Model {
    struct Parameter {
        NodeId node = 0;
        Term values;                 ///< A boxed sequence.
        std::optional<Object> fixed; ///< Its value, if it has just one. It then needs no loop.
    };

    /// Inlines helpers. What cannot be inlined, such as recursion, is left to the interpreter.
    explicit Model(const Program& program);

    Graph graph;
    std::vector<Parameter> parameters; ///< In declaration order.
    /// By slot, which is declaration order too. A condition's value is the flag that removes a configuration.
    std::map<std::size_t, Term> conditions;
    std::vector<NodeId> pins;     ///< Flags that remove what a setting has ruled out.
    NodeId failure = Graph::zero; ///< Whether any derived value fails.
    std::set<Position> integerDivisions;
    std::set<std::size_t> derivedLists; ///< Slots.
};

} // namespace tutti::lanai
