// The graphs that a runtime has seen, so that one which comes again can run as CUDA or HIP graphs.
//
// A replayed graph is cut into groups of some milliseconds. Each group is one job to the scheduler, with all its tasks'
// memory as its arguments, and its tasks' ids all name that job.
#pragma once

#include "runtime/graph_links.h"
#include "runtime/replay/replay_group.h"
#include "runtime/scheduling/scheduler.h"

#include <list>

namespace tutti::tasks {

/// Any thread may call it. Both functions give the tasks' ids if they have submitted the graph.
class Replays {
public:
    /// `placer` and `selector` leave a job of one device and one variant as it is.
    Replays(std::shared_ptr<Machine> machine, Scheduler& scheduler, Placer& placer, Selector& selector);

    /// For a graph that has been replayed, and need not be planned again yet.
    std::optional<std::vector<TaskId>> submitKnown(const runtime::Graph& graph);
    /// For one that has just been prepared and planned.
    std::optional<std::vector<TaskId>> submitPlanned(const runtime::Graph& graph, const GraphLinks& links,
                                                     std::span<const Submission> submissions);

private:
    struct Entry {
        std::size_t hash = 0;
        std::string signatures; ///< Of its tasks, one after another.
        Adjacency after;
        std::optional<std::size_t> device; ///< Where all its tasks went last time.
        std::vector<Executable*> code;     ///< Of every step.
        std::vector<ReplayGroup> groups;
        std::size_t replaysLeft = 0; ///< Until it is planned again.
        std::size_t faults = 0;      ///< How many tasks had failed or been killed when it last came.
    };

    /// Null if it is new, or cannot be replayed whatever its placement. `hash` is then set only in the first case.
    Entry* find(const runtime::Graph& graph, std::optional<std::size_t>& hash);
    /// Whether its tasks could not tell a replay from an ordinary submission. It notes the faults so far.
    bool isUndisturbed(Entry& entry);
    std::vector<TaskId> submit(Entry& entry, const runtime::Graph& graph, std::unique_lock<std::mutex>& lock);

    std::shared_ptr<Machine> machine_;
    Scheduler& scheduler_;
    Placer& placer_;
    Selector& selector_;
    bool enabled_ = false;
    std::mutex mutex_;
    std::list<Entry> entries_; ///< The latest first.
    /// The graph that was made ready at its first submission, if it has not come again. No other is until it does.
    std::optional<std::size_t> madeInHope_;
};

} // namespace tutti::tasks
