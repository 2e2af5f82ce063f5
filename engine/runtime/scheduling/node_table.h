// The scheduler's record of each unfinished task. Records are reused, so a stream of tasks takes no more memory than
// those in flight; an id holds a serial number beside its record's, and so stays safe to look up for ever.
#pragma once

#include "core/spinning.h"
#include "runtime/policies/situation.h"

namespace tutti::tasks {

using runtime::TaskId;

/// A host function with no memory and no name, which needs no Job. It is given its device's number.
using BareFunction = int (*)(void* argument, const int* device);

enum class Hold : std::uint8_t { No, UntilReleased, UntilNeeded };

/// To a successor. Most tasks have few, and those lie in the node itself.
class Edges {
public:
    struct Edge {
        std::uint32_t slot : 31;
        /// Otherwise the successor only must not overtake, and it runs even if this task fails.
        std::uint32_t needsResult : 1;
    };

    std::span<const Edge> all() const {
        return more_ ? std::span<const Edge>(*more_) : std::span(first_).first(count_);
    }
    void add(Edge edge) {
        if (count_ < first_.size()) {
            first_[count_++] = edge;
            return;
        }
        more_ = more_ ? std::move(more_) : std::make_unique<std::vector<Edge>>(first_.begin(), first_.end());
        more_->push_back(edge);
    }
    void clear() {
        count_ = 0;
        more_.reset();
    }

private:
    std::unique_ptr<std::vector<Edge>> more_;
    std::uint32_t count_ = 0;
    std::array<Edge, 7> first_{};
};

struct alignas(64) Node {
    static constexpr std::uint8_t unsubmitted = 0;

    bool ended() const { return (state & (profiling::Completed | profiling::Failed | profiling::Killed)) != 0; }

    TaskId id{};
    BareFunction function = nullptr;
    void* argument = nullptr;
    std::unique_ptr<Job> job; ///< The executor that runs it takes this.
    Placer* placer = nullptr;
    DeviceMask devices = 0; ///< Those allowed, and in the end the one that ran it.
    DeviceMask predecessorDevices = 0;
    std::uint64_t action = 0;
    std::uint32_t waitingFor = 0;
    std::uint32_t queue = 0;
    int priority = 0;
    std::uint8_t state = unsubmitted; ///< Or a profiling::State.
    Hold hold = Hold::No;
    bool isJoin = false;    ///< It is no task, and stands for its predecessors. See Hazards.
    bool watched = false;   ///< A thread waits for it.
    bool unsettled = false; ///< It is in the scheduler's list of those that have ended.
    std::atomic<bool> cancelled = false;
    bool hasLead = false; ///< The scheduler has a Lead for it.
    bool isBrief = false; ///< It is not held, and Job::isBrief().
    /// It stands for a group of tasks, and so many ids before its own are theirs.
    std::uint16_t earlierIds = 0;
    Edges successors;
};

class NodeTable {
public:
    static constexpr unsigned slotBits = 24;

    static std::uint32_t slotOf(TaskId id) { return static_cast<std::uint64_t>(id) & ((1U << slotBits) - 1); }
    static std::uint64_t serialOf(TaskId id) { return static_cast<std::uint64_t>(id) >> slotBits; }
    static TaskId idBefore(TaskId id, std::uint64_t places) {
        return static_cast<TaskId>(static_cast<std::uint64_t>(id) - (places << slotBits));
    }

    Node& at(std::uint32_t slot) const { return (*blocks_[slot / blockNodes])[slot % blockNodes]; }
    /// Null once it has been removed.
    Node* find(TaskId id) const {
        if (id == TaskId() || slotOf(id) >= slots_) {
            return nullptr;
        }
        Node& node = at(slotOf(id));
        return serialOf(node.id) - serialOf(id) <= node.earlierIds ? &node : nullptr;
    }
    std::uint32_t slotCount() const { return slots_; }

    Node& add(std::uint16_t earlierIds = 0) {
        if (free_.empty()) {
            if (slots_ == 1U << slotBits) {
                throw Error::failure("at most 16,777,216 tasks can be unfinished at once");
            }
            if (slots_ % blockNodes == 0) {
                blocks_.push_back(std::make_unique<Block>());
            }
            free_.push_back(slots_++);
        }
        Node& node = at(free_.back());
        prefetch(node);
        serial_ += node.earlierIds = earlierIds;
        node.id = static_cast<TaskId>(++serial_ << slotBits | free_.back());
        free_.pop_back();
        return node;
    }

    /// Another core wrote them last: the node's successors, and a task that is to run soon.
    void prefetchAfter(const Node& node, TaskId soon) const {
        const auto edges = node.successors.all();
        for (const Edges::Edge edge : edges.first(std::min<std::size_t>(edges.size(), 4))) {
            prefetch(at(edge.slot));
        }
        prefetch(at(slotOf(soon)));
    }

    void remove(Node& node) {
        free_.push_back(slotOf(node.id));
        node.id = {};
        node.predecessorDevices = node.devices = node.action = 0;
        node.state = Node::unsubmitted;
        node.isJoin = node.watched = node.hasLead = false;
        node.cancelled.store(false, std::memory_order_relaxed);
        node.successors.clear();
    }

private:
    static void prefetch(const Node& node) {
        prefetchToWrite(&node);
        prefetchToWrite(&node.successors);
    }

    static constexpr std::size_t blockNodes = 512;
    using Block = std::array<Node, blockNodes>;

    std::vector<std::unique_ptr<Block>> blocks_;
    std::vector<std::uint32_t> free_;
    std::uint32_t slots_ = 0;
    std::uint64_t serial_ = 0;
};

} // namespace tutti::tasks
