#include "runtime/memory/device_memory.h"

#include "core/parallel.h"
#include "kernel/verify/right_answer.h"
#include "runtime/memory/memory_state.h"

#include <fmt/format.h>

namespace tutti::tasks {
namespace {

using profiling::Operation;

constexpr std::size_t leastShareBytes = 4 * mebibyte;
constexpr std::size_t mostCopyingThreads = 8;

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
    const std::size_t bytes = std::max<std::size_t>(memory.size(), 1) + 2 * guardBytes;
    Resident resident{&memory, pool_.take(context_.device(), bytes, limit_ - used_ - memory.size()), bytes};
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
    pool_.giveBack(std::move(place->buffer), place->bytes);
    places_.erase(place->memory);
    residents_.erase(place);
    action.enter(profiling::Completed);
}

void DeviceMemory::unpin(std::span<MemoryState* const> memories) {
    unpinAll({&memories, 1});
}

void DeviceMemory::unpinAll(std::span<const std::span<MemoryState* const>> lists) {
    const std::scoped_lock lock(mutex_);
    for (const std::span<MemoryState* const> memories : lists) {
        for (const MemoryState* memory : memories) {
            --places_.at(memory)->pins;
        }
    }
    holders_ -= lists.size();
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
    if (!pool_.isEmpty()) {
        context_.device();
    }
    pool_.clear();
    for (; !idleQueues_.empty(); idleQueues_.pop_back()) {
        context_.device();
        if (const profiling::Allocation staging = stagingOf(*idleQueues_.back()); staging.bytes > 0) {
            allocationAction(context_, Operation::Free, staging, {}).enter(profiling::Completed);
        }
    }
}

template <typename Transfer>
void DeviceMemory::copy(Direction direction, std::size_t bytes, HostBytes kind, Mover& mover, Transfer transfer) {
    using profiling::CopyKind;
    const bool toDevice = direction == Direction::ToDevice;
    const profiling::Copy moved =
        toDevice ? profiling::Copy{profiling::host, context_.profiled, bytes, CopyKind::HostToDevice}
                 : profiling::Copy{context_.profiled, profiling::host, bytes, CopyKind::DeviceToHost};
    Nanoseconds time{};
    withQueue([&](Queue& queue) {
        // One core stages bytes at a fraction of the link's speed, so several share a large copy.
        const bool staged = kind == HostBytes::Pageable && queue.stagingBytes() > 0 && bytes > leastShareBytes;
        const std::size_t shares =
            staged ? std::min({bytes / leastShareBytes, std::size_t{usableCores() / 2}, mostCopyingThreads}) : 1;
        time = timedCopy(context_.machine.profiler, moved, mover, [&] {
            if (shares <= 1) {
                transfer(queue, 0, bytes).wait();
                return;
            }
            forEachInParallel(shares, [&](std::size_t share) {
                const std::size_t first = bytes / shares * share;
                const std::size_t size = share + 1 < shares ? bytes / shares : bytes - first;
                withQueue([&](Queue& own) { transfer(own, first, size).wait(); });
            });
        });
    });
    mover.bytes += bytes;
    (toDevice ? mover.toDevice : mover.toHost) += time;
    context_.noteCopy(direction, bytes, time);
}

void DeviceMemory::write(const BufferRange& to, const std::byte* from, Mover& mover, HostBytes kind) {
    if (to.size > 0) {
        copy(Direction::ToDevice, to.size, kind, mover, [&](Queue& queue, std::size_t offset, std::size_t size) {
            return kind == HostBytes::Pinned ? queue.writePinned(to.part(offset, size), from + offset)
                                             : queue.write(to.part(offset, size), from + offset);
        });
    }
}

void DeviceMemory::read(const BufferRange& from, std::byte* to, Mover& mover, HostBytes kind) {
    if (from.size > 0) {
        copy(Direction::ToHost, from.size, kind, mover, [&](Queue& queue, std::size_t offset, std::size_t size) {
            return kind == HostBytes::Pinned ? queue.readPinned(from.part(offset, size), to + offset)
                                             : queue.read(from.part(offset, size), to + offset);
        });
    }
}

void DeviceMemory::copyFrom(const DeviceContext& peer, const BufferRange& to, const BufferRange& from, Mover& mover) {
    const profiling::Copy moved{peer.profiled, context_.profiled, to.size, profiling::CopyKind::DeviceToDevice};
    withQueue([&](Queue& queue) {
        mover.toDevice += timedCopy(context_.machine.profiler, moved, mover, [&] { queue.copy(to, from).wait(); });
    });
    mover.bytes += to.size;
}

} // namespace tutti::tasks
