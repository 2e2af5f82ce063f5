// The edges between tasks: those that a task names, and those that its use of memory implies.
#include "runtime/scheduling/scheduler.h"

#include "runtime/graph_links.h"
#include "runtime/memory/memory_state.h"

namespace tutti::tasks {

using namespace profiling;

/// The scheduler's tasks, as a buffer's hazards see them.
class Scheduler::Users final : public Hazards::Tasks {
public:
    /// `node` is the task in hand, if there is one.
    Users(Scheduler& scheduler, Node* node, bool needsResults)
        : scheduler_(scheduler), node_(node), needsResults_(needsResults) {}

    void follow(Hazards::Wait wait) override {
        scheduler_.follow(*node_, static_cast<TaskId>(wait.earlier), wait.takesData && needsResults_);
    }

    /// It runs nothing and is in no count. It ends as soon as its predecessors have, and passes their failures on.
    Hazards::Id join(std::span<const Hazards::Wait> waits) override {
        Node& join = scheduler_.nodes_.add();
        join.isJoin = true;
        join.state = PendingInputs;
        join.hold = Hold::No;
        const std::optional<Fault> ofTheTask = std::exchange(scheduler_.inherited_, {});
        for (const Hazards::Wait wait : waits) {
            scheduler_.follow(join, static_cast<TaskId>(wait.earlier), wait.takesData);
        }
        if (const std::optional<Fault> inherited = std::exchange(scheduler_.inherited_, ofTheTask)) {
            scheduler_.conclude(join, {Killed, inherited->cause});
        } else if (join.waitingFor == 0) {
            scheduler_.conclude(join, {Completed});
        } else {
            scheduler_.considerAhead(join);
        }
        return static_cast<Hazards::Id>(join.id);
    }

    bool hasEnded(Hazards::Id task) const override {
        return scheduler_.nodes_.find(static_cast<TaskId>(task)) == nullptr;
    }

    bool isForgotten(Hazards::Id task) const override {
        const auto id = static_cast<TaskId>(task);
        return hasEnded(task) && !scheduler_.faults_.contains(id) &&
               scheduler_.mementos_[NodeTable::serialOf(id) % mementos].id != id;
    }

private:
    Scheduler& scheduler_;
    Node* node_;
    bool needsResults_;
};

void Scheduler::refuseCycle(const Node& node, std::span<const TaskId> after) const {
    std::unordered_map<const Node*, const Node*> awaited{{&node, nullptr}};
    std::vector<TaskId> sorted(after.begin(), after.end());
    std::ranges::sort(sorted);
    for (std::deque<const Node*> open{&node}; !open.empty(); open.pop_front()) {
        if (std::ranges::binary_search(sorted, open.front()->id)) {
            std::vector<std::string> names{titleOf(node)};
            for (const Node* step = open.front(); step != &node; step = awaited.at(step)) {
                if (!step->isJoin) {
                    names.push_back(titleOf(*step));
                }
            }
            throw Error::badInput(describeCycle(names));
        }
        for (const Edges::Edge edge : open.front()->successors.all()) {
            if (awaited.try_emplace(&nodes_.at(edge.slot), open.front()).second) {
                open.push_back(&nodes_.at(edge.slot));
            }
        }
    }
}

void Scheduler::follow(Node& node, TaskId earlier, bool needsResult) {
    if (needsResult && !faults_.empty() && faults_.contains(earlier) && (!inherited_ || !inherited_->cause)) {
        inherited_ = faults_.at(earlier);
    }
    std::uint64_t action = 0;
    if (Node* const before = nodes_.find(earlier); before != nullptr && before->ended() && before->waitingFor == 0) {
        node.predecessorDevices |= before->devices; // It is being settled, and its successors have been counted.
        action = before->action;
    } else if (before != nullptr) {
        before->successors.add({NodeTable::slotOf(node.id), needsResult});
        ++node.waitingFor;
        if (isEnqueued(*before)) {
            credit(node, *before);
        }
        if (node.action != 0 && before->action == 0 && before->state == Node::unsubmitted) {
            before->action = machine_.profiler.newAction();
        }
        action = before->isJoin ? 0 : before->action; // A join's is known only at its end.
    } else if (const Memento& memento = mementos_[NodeTable::serialOf(earlier) % mementos]; memento.id == earlier) {
        node.predecessorDevices |= memento.device;
        action = memento.action;
    }
    if (node.isJoin) {
        if (action != 0) {
            node.action = action;
        }
    } else if (action != 0 && node.action != 0) {
        awaitedActions_.push_back(action);
    }
}

void Scheduler::followUsers(Node& node, bool needsResults) {
    Users users(*this, &node, needsResults);
    const auto id = static_cast<Hazards::Id>(node.id);
    forEachTouch(*node.job->task, [&](MemoryState& memory, const Touch& touch) {
        if (node.job->waitsForReaders) {
            memory.hazards.followReaders(id, touch, users);
        }
        memory.hazards.note(id, touch, users);
    });
}

// All that have used its memory so far were ready before it, so these edges can close no cycle.
void Scheduler::orderByMemory(Node& node) {
    node.job->ordersWhenReady = false;
    awaitedActions_.clear();
    followUsers(node, false);
    if (!awaitedActions_.empty()) {
        node.job->announce(PendingInputs, awaitedActions_);
    }
}

void Scheduler::forgetWriters(MemoryState& memory, std::size_t offset, std::size_t size) {
    const Guard guard(*this);
    Users users(*this, nullptr, false);
    memory.hazards.forgetUsers(offset, size, users);
    settle();
}

// Tools hear of the last of a join's tasks to end, which is the one that its successor waited for.
void Scheduler::passActionOn(const Node& ended, Node& successor) {
    if (successor.isJoin) {
        successor.action = ended.action;
    } else if (ended.isJoin && ended.action != 0 && successor.job) {
        successor.job->announce(static_cast<State>(successor.state), {&ended.action, 1});
    }
}

} // namespace tutti::tasks
