#include "runtime/memory/memory_state.h"

#include <cstring>

namespace tutti::tasks {

Nanoseconds timedCopy(profiling::Profiler& profiler, const profiling::Copy& copy, const Mover& mover,
                      const std::function<void()>& transfer) {
    using profiling::CopyKind;
    profiling::Action action(profiler.observed() ? &profiler : nullptr,
                             {.operation = profiling::Operation::Copy,
                              .device = mover.device,
                              .queue = mover.queue,
                              .name = copy.kind == CopyKind::HostToDevice     ? "copy to device"
                                      : copy.kind == CopyKind::DeviceToHost   ? "copy to host"
                                      : copy.kind == CopyKind::DeviceToDevice ? "copy between devices"
                                                                              : "copy on host",
                              .user = mover.user,
                              .copy = copy});
    action.enter(profiling::Executing);
    const Stopwatch stopwatch;
    try {
        transfer();
    } catch (...) {
        action.enter(profiling::Failed);
        throw;
    }
    const Nanoseconds time = stopwatch.elapsed();
    action.enter(profiling::Completed);
    return time;
}

MemoryState::MemoryState(std::shared_ptr<Machine> machine, std::size_t size, void* home)
    : serial(machine->newSerial()), hazards(size), machine_(std::move(machine)), size_(size), spill_(size),
      holders_(size, home != nullptr ? onHost : 0), home_(static_cast<std::byte*>(home)),
      buffers_(machine_->contexts.size()) {}

MemoryState::~MemoryState() {
    if (machine_->isInherited()) {
        return;
    }
    for (const auto& context : machine_->contexts) {
        context->memory.drop(*this);
    }
    machine_->hostPins.drop(serial);
}

std::byte* MemoryState::home() {
    const std::scoped_lock lock(mutex_);
    if (home_ == nullptr) {
        constexpr std::size_t alignment = 128; // Enough for any vector type.
        owned_.reset(size_ < SIZE_MAX / 2 ? std::calloc(size_ + alignment, 1) : nullptr);
        if (!owned_) {
            throw Error::failure("cannot allocate " + std::to_string(size_) + " bytes on the host");
        }
        home_ = static_cast<std::byte*>(owned_.get()) + -reinterpret_cast<std::uintptr_t>(owned_.get()) % alignment;
    }
    if (std::exchange(onlyAtOrigin_, false)) {
        std::memcpy(home_, origin_, size_);
    }
    return home_;
}

template <typename Take>
void MemoryState::readOnHost(std::size_t offset, std::size_t size, Take take) {
    const auto unspilled = [this]() -> const std::byte* {
        if (const std::scoped_lock lock(mutex_); onlyAtOrigin_) {
            return origin_;
        }
        return home();
    };
    spill_.read(offset, size, [&](std::size_t first, std::size_t length, const std::byte* spilled) {
        take(first, std::span(spilled != nullptr ? spilled : unspilled() + first, length));
    });
}

std::byte* MemoryState::origin() const {
    const std::scoped_lock lock(mutex_);
    return origin_;
}

void MemoryState::takeFrom(void* origin) {
    const std::scoped_lock lock(mutex_);
    if (origin != nullptr) {
        origin_ = static_cast<std::byte*>(origin);
    }
    onlyAtOrigin_ = origin_ != nullptr;
}

template <typename Wanted>
std::vector<MemoryState::Part> MemoryState::partsWhere(std::size_t offset, std::size_t size, Wanted wanted) const {
    std::vector<Part> parts;
    const std::scoped_lock lock(mutex_);
    holders_.read(offset, size, [&](std::size_t first, std::size_t length, Holders holders) {
        if (wanted(holders)) {
            parts.push_back({first, length, holders});
        }
    });
    return parts;
}

void MemoryState::mark(std::size_t offset, std::size_t size, Holders add, Holders remove) {
    const std::scoped_lock lock(mutex_);
    ++marks_;
    holders_.update(offset, size, [&](Holders& holders) { holders = (holders & ~remove) | add; });
}

HostBytes MemoryState::kindOf(std::span<const std::byte> bytes, DeviceContext& context) {
    std::span<std::byte> whole;
    if (const std::scoped_lock lock(mutex_); home_ != nullptr) {
        whole = {home_, size_};
    }
    const bool atHome =
        !std::less()(bytes.data(), whole.data()) && std::less()(bytes.data(), whole.data() + whole.size());
    return atHome && machine_->hostPins.pin(serial, whole, bytes.size(), context) ? HostBytes::Pinned
                                                                                  : HostBytes::Pageable;
}

bool MemoryState::bringFromPeer(DeviceContext& context, const Part& part, Mover& mover) {
    for (const std::size_t source : devicesIn(part.holders)) {
        if (DeviceContext& peer = *machine_->contexts[source]; context.reaches(peer)) {
            context.memory.copyFrom(peer, buffers_[context.index].part(part.offset, part.size),
                                    buffers_[source].part(part.offset, part.size), mover);
            mark(part.offset, part.size, maskOf(context.index), 0);
            return true;
        }
    }
    return false;
}

void MemoryState::bringHome(const Part& part, Mover& mover) {
    DeviceContext& source = *machine_->contexts[firstOf(part.holders)];
    std::byte* const target = home() + part.offset;
    source.memory.read(buffers_[source.index].part(part.offset, part.size), target, mover,
                       kindOf({target, part.size}, source));
    spill_.remove(part.offset, part.size);
    mark(part.offset, part.size, onHost, 0);
}

void MemoryState::bring(Holders place, const Touch& touch, Mover& mover) {
    const auto stale = [place](Holders holders) { return holders != 0 && (holders & place) == 0; };
    if (touch.writes
            ? partsWhere(touch.offset, touch.size, [place](Holders holders) { return holders != place; }).empty()
            : !survey(place, nullptr, touch.offset, touch.size).anyStale) {
        return;
    }
    const std::scoped_lock moving(moving_);
    for (const Part& part : partsWhere(touch.offset, touch.reads ? touch.size : 0, stale)) {
        DeviceContext* const device = place != onHost ? machine_->contexts[firstOf(place)].get() : nullptr;
        if ((part.holders & onHost) == 0) {
            if (device != nullptr && bringFromPeer(*device, part, mover)) {
                continue;
            }
            bringHome(part, mover);
        }
        if (device != nullptr) {
            readOnHost(part.offset, part.size, [&](std::size_t offset, std::span<const std::byte> bytes) {
                device->memory.write(buffers_[device->index].part(offset, bytes.size()), bytes.data(), mover,
                                     kindOf(bytes, *device));
            });
            mark(part.offset, part.size, place, 0);
        }
    }
    if (touch.writes) {
        mark(touch.offset, touch.size, place, anyDevice);
    }
    if (touch.writes && place != onHost) {
        spill_.remove(touch.offset, touch.size);
    }
}

std::byte* MemoryState::acquireOnHost(const Touch& touch, Mover& mover) {
    std::byte* const start = home();
    bring(onHost, touch, mover);
    if (spill_.holdsAny()) {
        const std::scoped_lock moving(moving_);
        spill_.read(touch.offset, touch.size, [&](std::size_t offset, std::size_t size, const std::byte* spilled) {
            if (spilled != nullptr) {
                std::memcpy(start + offset, spilled, size);
            }
        });
        spill_.remove(touch.offset, touch.size);
    }
    return start + touch.offset;
}

BufferRange MemoryState::acquire(DeviceContext& context, const Touch& touch, Mover& mover) {
    bring(maskOf(context.keeper.index), touch, mover);
    return rangeOn(context, touch);
}

BufferRange MemoryState::rangeOn(const DeviceContext& context, const Touch& touch) const {
    BufferRange range = buffers_[context.keeper.index].part(touch.offset, touch.size);
    range.onlyRead = !touch.writes;
    return range;
}

void MemoryState::readInto(std::size_t offset, std::span<std::byte> to, Mover& mover) {
    const std::scoped_lock moving(moving_);
    for (const Part& part : partsWhere(offset, to.size(), [](Holders) { return true; })) {
        const std::span<std::byte> target = to.subspan(part.offset - offset, part.size);
        if (part.holders == 0 || (part.holders & onHost) != 0) {
            timedCopy(machine_->profiler, {.bytes = part.size}, mover, [&] {
                readOnHost(part.offset, part.size, [&](std::size_t first, std::span<const std::byte> bytes) {
                    std::memmove(&to[first - offset], bytes.data(), bytes.size());
                });
            });
        } else {
            const std::size_t source = firstOf(part.holders);
            machine_->contexts[source]->memory.read(buffers_[source].part(part.offset, part.size), target.data(),
                                                    mover);
        }
    }
}

void MemoryState::changedOnHost(std::size_t offset, std::size_t size) {
    const std::scoped_lock moving(moving_);
    spill_.remove(offset, size);
    mark(offset, size, onHost, anyDevice);
}

MemoryState::Survey MemoryState::survey(Holders place, const DeviceContext* context, std::size_t offset,
                                        std::size_t size) const {
    constexpr std::size_t fewRuns = 32;
    Survey found{offset, size};
    bool worthKeeping = false;
    if (const std::scoped_lock lock(mutex_); holders_.runs() > fewRuns) {
        const Survey& last = surveys_[{place, context}];
        if (last.offset == offset && last.size == size && last.marks == marks_) {
            return last;
        }
        found.marks = marks_;
        worthKeeping = true;
    }
    for (const Part& part : partsWhere(offset, size, [place](Holders holders) { return (holders & place) == 0; })) {
        found.lack.bytes += part.size;
        found.anyStale = found.anyStale || part.holders != 0;
        if (context != nullptr && part.holders != 0) {
            found.lack.time += context->keeper.estimateCopy(Direction::ToDevice, part.size);
        }
        if (context != nullptr && part.holders != 0 && (part.holders & onHost) == 0) {
            found.lack.time += machine_->contexts[firstOf(part.holders)]->estimateCopy(Direction::ToHost, part.size);
        }
    }
    if (worthKeeping) {
        const std::scoped_lock lock(mutex_);
        surveys_[{place, context}] = found;
    }
    return found;
}

Lack MemoryState::lackOn(const DeviceContext& context, std::size_t offset, std::size_t size) const {
    return survey(context.isHost() ? onHost : maskOf(context.keeper.index), &context, offset, size).lack;
}

void MemoryState::adopt(const DeviceContext& context, const BufferRange& data) {
    buffers_[context.index] = data; // Others look only once a part is marked as held there.
}

void MemoryState::vacate(DeviceContext& context, Mover& mover) {
    const Holders place = maskOf(context.index);
    const std::scoped_lock moving(moving_);
    for (const Part& part : partsWhere(0, size_, [place](Holders holders) { return holders == place; })) {
        context.memory.read(buffers_[context.index].part(part.offset, part.size),
                            spill_.add(part.offset, part.size).data(), mover);
        mark(part.offset, part.size, onHost, 0);
    }
    mark(0, size_, 0, place);
}

} // namespace tutti::tasks
