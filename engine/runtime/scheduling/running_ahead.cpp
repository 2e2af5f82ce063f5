// Tasks that go to a device while their predecessors are still on its streams.
//
// A task that has been enqueued credits its successors. One whose unfinished predecessors have all done so, on one
// device, may be placed there at once. Its edges stay, so failures and cancellations still pass along them.
#include "runtime/scheduling/scheduler.h"
#include "runtime/streams/device_streams.h"

namespace tutti::tasks {

using namespace profiling;

Scheduler::Lead& Scheduler::leadOf(Node& node) {
    const std::uint32_t slot = NodeTable::slotOf(node.id);
    if (slot >= leads_.size()) {
        leads_.resize(slot + 1);
    }
    if (!std::exchange(node.hasLead, true)) {
        leads_[slot] = {};
    }
    return leads_[slot];
}

void Scheduler::credit(Node& successor, Node& enqueued) {
    Lead& lead = leadOf(successor);
    const Lead& given = leadOf(enqueued);
    if (lead.enqueuedPredecessors++ == 0) { // Those that it heard of before have ended.
        lead.order = {};
        lead.devices = 0;
    }
    lead.order.add(given.order);
    lead.devices |= given.devices;
}

void Scheduler::noteEnqueued(Node& node) {
    leadOf(node).enqueued = true;
    // Ordering a task when it is ready may add edges to this one, which are credited as they are made.
    const std::size_t edges = node.successors.all().size();
    for (std::size_t edge = 0; edge < edges; ++edge) {
        credit(nodes_.at(node.successors.all()[edge].slot), node);
    }
    for (std::size_t edge = 0; edge < edges; ++edge) {
        considerAhead(nodes_.at(node.successors.all()[edge].slot));
    }
}

void Scheduler::considerAhead(Node& node) {
    if (!node.hasLead || node.state != PendingInputs || node.waitingFor == 0) {
        return;
    }
    Lead& lead = leadOf(node);
    if (lead.enqueuedPredecessors != node.waitingFor || !std::has_single_bit(lead.devices) || lead.enqueued ||
        lead.placed || lead.deferred) {
        return;
    }
    if (node.isJoin) {
        noteEnqueued(node);
        return;
    }
    Job* const job = node.job.get();
    if (job == nullptr || (job->enqueuesOn & node.devices & lead.devices) == 0) {
        return;
    }
    if (job->ordersWhenReady) {
        orderByMemory(node);
        considerAhead(node);
        return;
    }
    const std::size_t device = firstOf(lead.devices);
    if (const Nanoseconds from = lead.order.due - DeviceStreams::leadFor(*job);
        from >= machine_.contexts[device]->streams->now()) {
        lead.deferred = true;
        executorsByDevice_[device].deferred.emplace(from, node.id);
        return;
    }
    const TaskSituation situation(machine_, *this, job, node.devices, node.predecessorDevices | lead.devices);
    if (node.devices != lead.devices && !node.placer->placesAhead(situation, device)) {
        return;
    }
    node.predecessorDevices |= lead.devices;
    lead.placed = true;
    if (place(node) && node.devices == lead.devices) {
        job->placedAhead = true;
        offer(node);
    }
}

bool Scheduler::hasMoreFor(const Node& node, std::size_t device) const {
    const std::span<const Edges::Edge> edges = node.successors.all();
    if (node.watched || edges.empty()) {
        return !node.watched && ready_.waitingFor(device) > 0;
    }
    const Job* const next = nodes_.at(edges.front().slot).job.get();
    for (std::size_t line = 0; next != nullptr && line < sizeof(Job); line += 64) { // Another core wrote it.
        prefetchToWrite(reinterpret_cast<const char*>(next) + line);
    }
    return next != nullptr && (next->enqueuesOn & maskOf(device)) != 0;
}

void Scheduler::collect(std::size_t device, std::span<EnqueuedTask> tasks) {
    DeviceContext& context = *machine_.contexts[device];
    const Guard guard(*this);
    DeviceExecutors& own = executorsByDevice_[device];
    for (EnqueuedTask& task : tasks) {
        Node& node = *nodes_.find(task.id);
        --own.enqueued;
        executorsByDevice_[task.job->charge.first].backlog -= task.job->charge.second;
        node.job = std::move(task.job);
        if (node.cancelled.load(std::memory_order_relaxed) && (task.error.empty() || leadOf(node).cause)) {
            conclude(node, {Killed, leadOf(node).cause});
        } else if (!task.error.empty()) {
            node.job->ownError = task.error;
            fail(node, fmt::format("{} on {}", titleOf(node), context.info.id), task.error);
        } else {
            conclude(node, {Completed});
        }
        settle();
    }
    while (!own.deferred.empty() && own.deferred.top().first < context.streams->now()) {
        Node* const node = nodes_.find(own.deferred.top().second);
        own.deferred.pop();
        if (node != nullptr) {
            leadOf(*node).deferred = false;
            considerAhead(*node);
        }
    }
    settle();
    wakeForAll(); // The device may be free again for a task that several could take.
    if (ready_.waitingFor(device) > 0) {
        hurry();
    }
}

} // namespace tutti::tasks
