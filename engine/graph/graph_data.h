// A graph's buffers in the worker that runs it: their first contents, their guards, and their right answers.
#pragma once

#include "device/host_memory.h"
#include "graph/graph_plan.h"
#include "runtime/core.h"

namespace tutti {

class GraphData {
public:
    GraphData(const GraphPlan& plan, tasks::Core& core);

    const runtime::Memory& memory(std::size_t buffer) const { return buffers_[buffer].memory; }
    /// Puts the first contents back on the host, and poisons the devices' copies. What a task writes before any reads
    /// it starts as poison too, so that a missing write shows. A buffer that starts on a device is then uploaded.
    void reset();
    /// Takes what the tasks have written as the right answer, wherever the project gives none.
    void adoptAsReference();
    /// A write outside a buffer since the last call, on the host or on any device.
    std::optional<std::string> findOverrun();
    /// The first wrong element, if there is one.
    std::optional<std::string> check();
    /// Why passing that check proves too little. It is empty if the check is sound.
    const std::string& flaw() const { return flaw_; }

private:
    struct Buffer {
        ArgumentSpec spec; ///< Its access is Write if some of it starts as poison.
        runtime::Memory memory;
        std::byte* host = nullptr;
        std::string initial; ///< Kept only if tasks write the buffer.
        std::string expected;
        Tolerance tolerance;
    };

    void poisonFirstWrites();
    void judgeAnswers();
    std::string describeOverrun(std::size_t buffer, const std::string& text, const std::string& device) const;

    const GraphPlan& plan_;
    tasks::Core& core_;
    std::size_t guardBytes_;
    HostMemory hostMemory_; ///< It holds all the buffers, each between its guards.
    std::vector<Buffer> buffers_;
    std::string flaw_;
};

} // namespace tutti
