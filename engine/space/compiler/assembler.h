// Turns nodes into instructions, each in the outermost loop that has its operands.
#pragma once

#include "space/compiler/nest.h"

#include <tuple>

namespace tutti::lanai {

/// It works on the nest's last loop, so loops are added and filled from the outside in.
class Assembler {
public:
    Assembler(const Graph& graph, Nest& nest);

    /// The last loop's parameter, with the list that it comes from.
    Register declare(NodeId parameter, std::optional<Register> list);
    /// Has a node of the outer loops computed, for the last loop to read as it starts, or for the nest's end.
    Register provide(NodeId node);
    /// `block` is one of the last loop's.
    void addFilter(NodeId filter, Instructions& block);
    /// Roughly, for each value of the last loop.
    std::size_t costOf(NodeId node);
    /// Completes the loops, once all is added.
    void findContexts();

private:
    static constexpr int outside = -1;

    struct Definition {
        std::optional<Instruction> instruction; ///< None for a constant or a parameter.
        std::vector<Register> operands;
        int loop = outside;
        bool boxed = false;
    };

    int current() const { return static_cast<int>(nest_.loops.size()) - 1; }
    Register add(Definition definition);
    Register constant(std::int64_t value);
    Register operation(Code code, const std::vector<Register>& operands);
    Register registerOf(NodeId id);
    Register chain(Code code, const Node& node);
    Register division(const Node& node);
    Register translate(const Node& node);
    void schedule(Register value, Instructions& block);
    void addToKey(Register value, std::set<Register>& key, std::set<Register>& seen) const;

    const Graph& graph_;
    Nest& nest_;
    std::vector<Definition> definitions_;
    std::map<NodeId, Register> registers_;
    std::map<std::int64_t, Register> constants_;
    std::map<std::pair<Code, std::vector<Register>>, Register> shared_;
    /// By loop and block.
    std::set<std::tuple<int, int, Register>> scheduled_;
};

} // namespace tutti::lanai
