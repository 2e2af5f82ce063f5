// Tasks of a graph that are replayed as one CUDA or HIP graph.
#pragma once

#include "runtime/graph_links.h"
#include "runtime/scheduling/scheduler.h"

namespace tutti::tasks {

/// It is a handle. It keeps neither the tasks nor their memory alive, and serves any graph whose tasks are equal.
class ReplayGroup {
public:
    /// Cuts a graph whose jobs have chosen their variants into groups, which are to run one after another. There are
    /// none if a group's memory would not fit on the device.
    static std::vector<ReplayGroup> divide(const std::shared_ptr<Machine>& machine, std::size_t device,
                                           const GraphLinks& links, std::span<const Submission> submissions);

    /// Their numbers in the graph, in an order in which they can run.
    std::span<const std::size_t> tasks() const;
    /// The task that stands for them all.
    std::shared_ptr<const TaskDraft> draftFor(const runtime::Graph& graph) const;
    /// False once the driver has refused to make a graph of it.
    bool isUsable() const;

    struct Plan;

private:
    std::shared_ptr<Plan> plan_;
    std::shared_ptr<KernelState> kernel_;
};

} // namespace tutti::tasks
