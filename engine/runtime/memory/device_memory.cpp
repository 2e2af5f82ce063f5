#include "runtime/memory/device_memory.h"

#include "kernel/verify/right_answer.h"
#include "runtime/memory/memory_state.h"

#include <fmt/format.h>

namespace tutti::tasks {
namespace {

using profiling::Operation;

/// On the device that holds the memory, whoever asked.
profiling::Action allocationAction(DeviceContext& context, Operation operation, profiling::Allocation allocation,
                                   const Mover& mover) {
    profiling::Profiler& profiler = context.machine.profiler;
    if (!profiler.observed()) {
        return {};
    }
    profiling::Action action(&profiler, {.operation = operation,
                                         .device = context.profiled,
                                         .queue = mover.device == context.profiled ? mover.queue : 0,
                                         .name = operation == Operation::Free ? "free" : "allocate",
                                         .user = mover.user,
                                         .allocation = allocation});
    if (mover.device == context.profiled) { // Another's would overlap this queue's own work, so it is an instant.
        action.enter(profiling::Executing);
    }
    return action;
}

profiling::Allocation stagingOf(const Queue& queue) {
    return {queue.stagingBytes(), profiling::HostMemory | profiling::Pinned};
}

} // namespace

template <typename Use>
void DeviceMemory::withQueue(Use use) {
    Device& device = context_.device();
    std::unique_ptr<Queue> queue;
    if (const std::scoped_lock lock(queuesMutex_); !idleQueues_.empty()) {
        queue = std::move(idleQueues_.back());
        idleQueues_.pop_back();
    }
    if (!queue) {
        queue = device.openQueue();
        queue->waitBusily();
        if (queue->stagingBytes() > 0) {
            allocationAction(context_, Operation::Allocate, stagingOf(*queue), {}).enter(profiling::Completed);
        }
    }
    use(*queue);
    const std::scoped_lock lock(queuesMutex_);
    idleQueues_.push_back(std::move(queue));
}

DeviceMemory::Resident DeviceMemory::allocate(MemoryState& memory) {
    const std::size_t guardBytes = memory.guards ? memory.guards->bytes() : 0;
    Resident resident{&memory, context_.device().allocate(std::max<std::size_t>(memory.size(), 1) + 2 * guardBytes)};
    resident.data = {resident.buffer.get(), guardBytes, memory.size()};
    if (memory.guards) {
        withQueue([&](Queue& queue) {
            queue.fill(resident.data, poisonOf(memory.guards->type()));
            memory.guards->write(queue, resident.data);
        });
    }
    return resident;
}

void DeviceMemory::inspectGuards(const Resident& resident) {
    if (const std::optional<Guards>& guards = resident.memory->guards) {
        withQueue([&](Queue& queue) {
            if (const std::optional<Overrun> found = guards->findOverrun(queue, resident.data); found && !overrun_) {
                overrun_.emplace(resident.memory, found->text);
            }
        });
    }
}

void DeviceMemory::poison() {
    const std::scoped_lock lock(mutex_);
    if (residents_.empty()) { // The device may not even be open.
        return;
    }
    withQueue([this](Queue& queue) {
        for (const Resident& resident : residents_) {
            if (const std::optional<Guards>& guards = resident.memory->guards) {
                queue.fill(resident.data, poisonOf(guards->type()));
            }
        }
        queue.finish();
    });
}

std::optional<std::pair<const MemoryState*, std::string>> DeviceMemory::takeOverrun() {
    const std::scoped_lock lock(mutex_);
    std::ranges::for_each(residents_, [this](const Resident& resident) { inspectGuards(resident); });
    return std::exchange(overrun_, std::nullopt);
}

void DeviceMemory::pin(std::span<MemoryState* const> memories, Mover& mover) {
    std::unique_lock lock(mutex_);
    while (true) {
        std::string refusal;
        std::size_t pinned = 0;
        const auto undo = [&] {
            std::ranges::for_each(memories.first(pinned), [&](MemoryState* memory) { --places_.at(memory)->pins; });
        };
        for (MemoryState* memory : memories) { // So that making room for one takes the others last.
            if (const auto found = places_.find(memory); found != places_.end()) {
                residents_.splice(residents_.end(), residents_, found->second);
            }
        }
        try {
            for (; pinned < memories.size() && admit(*memories[pinned], mover, refusal); ++pinned) {
                ++places_.at(memories[pinned])->pins;
            }
        } catch (...) {
            undo();
            throw;
        }
        if (pinned == memories.size()) {
            ++holders_;
            return;
        }
        undo();
        if (holders_ == 0) {
            throw Error::failure(fmt::format("its memory does not fit on {}{}", context_.info.id, refusal));
        }
        unpinned_.wait(lock);
    }
}

bool DeviceMemory::admit(MemoryState& memory, Mover& mover, std::string& refusal) {
    while (!places_.contains(&memory)) {
        if (used_ + memory.size() <= limit_) {
            profiling::Action action =
                allocationAction(context_, Operation::Allocate, {memory.size(), profiling::DeviceMemory}, mover);
            try {
                residents_.push_back(allocate(memory));
                places_[&memory] = std::prev(residents_.end());
                used_ += memory.size();
                memory.adopt(context_, residents_.back().data);
                action.enter(profiling::Completed);
                return true;
            } catch (const Error& error) { // Other programs use the device too.
                refusal = ": " + error.cause();
                action.enter(profiling::Failed);
            }
        }
        if (!evictOne(mover)) {
            return false;
        }
    }
    return true;
}

bool DeviceMemory::evictOne(Mover& mover) {
    const auto victim = std::ranges::find(residents_, 0U, &Resident::pins);
    if (victim == residents_.end()) {
        return false;
    }
    inspectGuards(*victim);
    victim->memory->vacate(context_, mover);
    release(victim, mover);
    return true;
}

void DeviceMemory::release(Place place, const Mover& mover) {
    const std::size_t bytes = place->memory->size();
    profiling::Action action = allocationAction(context_, Operation::Free, {bytes, profiling::DeviceMemory}, mover);
    context_.device();
    used_ -= bytes;
    places_.erase(place->memory);
    residents_.erase(place);
    action.enter(profiling::Completed);
}

void DeviceMemory::unpin(std::span<MemoryState* const> memories) {
    const std::scoped_lock lock(mutex_);
    for (const MemoryState* memory : memories) {
        --places_.at(memory)->pins;
    }
    --holders_;
    unpinned_.notify_all();
}

void DeviceMemory::drop(MemoryState& memory) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = places_.find(&memory); found != places_.end()) {
        release(found->second, {});
    }
}

void DeviceMemory::clear() {
    const std::scoped_lock lock(mutex_, queuesMutex_);
    while (!residents_.empty()) {
        release(residents_.begin(), {});
    }
    for (; !idleQueues_.empty(); idleQueues_.pop_back()) {
        context_.device();
        if (const profiling::Allocation staging = stagingOf(*idleQueues_.back()); staging.bytes > 0) {
            allocationAction(context_, Operation::Free, staging, {}).enter(profiling::Completed);
        }
    }
}

template <typename Transfer>
void DeviceMemory::copy(Direction direction, std::size_t bytes, Mover& mover, Transfer transfer) {
    using profiling::CopyKind;
    const bool toDevice = direction == Direction::ToDevice;
    const profiling::Copy moved =
        toDevice ? profiling::Copy{profiling::host, context_.profiled, bytes, CopyKind::HostToDevice}
                 : profiling::Copy{context_.profiled, profiling::host, bytes, CopyKind::DeviceToHost};
    Nanoseconds time{};
    withQueue([&](Queue& queue) {
        time = timedCopy(context_.machine.profiler, moved, mover, [&] { transfer(queue).wait(); });
    });
    mover.bytes += bytes;
    (toDevice ? mover.toDevice : mover.toHost) += time;
    context_.noteCopy(direction, bytes, time);
}

void DeviceMemory::write(const BufferRange& to, const std::byte* from, Mover& mover) {
    if (to.size > 0) {
        copy(Direction::ToDevice, to.size, mover, [&](Queue& queue) { return queue.write(to, from); });
    }
}

void DeviceMemory::read(const BufferRange& from, std::byte* to, Mover& mover) {
    if (from.size > 0) {
        copy(Direction::ToHost, from.size, mover, [&](Queue& queue) { return queue.read(from, to); });
    }
}

} // namespace tutti::tasks
