#include "runtime/memory/device_memory.h"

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

profiling::Allocation stagingOf(const Copier& copier) {
    return {copier.stagingBytes(), profiling::HostMemory | profiling::Pinned};
}

} // namespace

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
                residents_.push_back({&memory, context_.device().allocate(std::max<std::size_t>(memory.size(), 1))});
                places_[&memory] = std::prev(residents_.end());
                used_ += memory.size();
                memory.adopt(context_, *residents_.back().buffer);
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
    const std::scoped_lock lock(mutex_, copiersMutex_);
    while (!residents_.empty()) {
        release(residents_.begin(), {});
    }
    for (; !idleCopiers_.empty(); idleCopiers_.pop_back()) {
        context_.device();
        if (const profiling::Allocation staging = stagingOf(*idleCopiers_.back()); staging.bytes > 0) {
            allocationAction(context_, Operation::Free, staging, {}).enter(profiling::Completed);
        }
    }
}

template <typename Transfer>
void DeviceMemory::copy(bool toDevice, std::size_t bytes, Mover& mover, Transfer transfer) {
    Device& device = context_.device();
    std::unique_ptr<Copier> copier;
    if (const std::scoped_lock lock(copiersMutex_); !idleCopiers_.empty()) {
        copier = std::move(idleCopiers_.back());
        idleCopiers_.pop_back();
    }
    if (!copier) {
        copier = device.copier();
        if (copier->stagingBytes() > 0) {
            allocationAction(context_, Operation::Allocate, stagingOf(*copier), {}).enter(profiling::Completed);
        }
    }
    using profiling::CopyKind;
    const profiling::Copy moved =
        toDevice ? profiling::Copy{profiling::host, context_.profiled, bytes, CopyKind::HostToDevice}
                 : profiling::Copy{context_.profiled, profiling::host, bytes, CopyKind::DeviceToHost};
    const Nanoseconds time = timedCopy(context_.machine.profiler, moved, mover, [&] { transfer(*copier); });
    mover.bytes += bytes;
    (toDevice ? mover.toDevice : mover.toHost) += time;
    context_.noteCopy(toDevice ? Direction::ToDevice : Direction::ToHost, bytes, time);
    const std::scoped_lock lock(copiersMutex_);
    idleCopiers_.push_back(std::move(copier));
}

void DeviceMemory::write(Buffer& buffer, std::size_t offset, std::span<const std::byte> bytes, Mover& mover) {
    if (!bytes.empty()) {
        copy(true, bytes.size(), mover, [&](Copier& copier) { copier.write(buffer, offset, bytes); });
    }
}

void DeviceMemory::read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes, Mover& mover) {
    if (!bytes.empty()) {
        copy(false, bytes.size(), mover, [&](Copier& copier) { copier.read(buffer, offset, bytes); });
    }
}

} // namespace tutti::tasks
