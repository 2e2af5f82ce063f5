// A graph's buffers in the worker that runs it: their first contents, and their right answers.
#pragma once

#include "graph/graph_plan.h"
#include "runtime/core.h"

namespace tutti {

class GraphData {
public:
    GraphData(const GraphPlan& plan, tasks::Core& core);

    const runtime::Memory& memory(std::size_t buffer) const { return buffers_[buffer].memory; }
    /// Puts the first contents back, on the host alone.
    void reset();
    /// Takes what the tasks have written as the right answer, wherever the project gives none.
    void adoptAsReference();
    /// The first wrong element, if there is one.
    std::optional<std::string> check();
    /// Why passing that check proves too little. It is empty if the check is sound.
    const std::string& flaw() const { return flaw_; }

private:
    struct Buffer {
        runtime::Memory memory;
        std::byte* host = nullptr;
        std::string initial; ///< Kept only if tasks write the buffer.
        std::string expected;
        Tolerance tolerance;
    };

    void judgeAnswers();

    const GraphPlan& plan_;
    tasks::Core& core_;
    std::vector<Buffer> buffers_;
    std::string flaw_;
};

} // namespace tutti
