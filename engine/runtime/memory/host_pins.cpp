#include "runtime/memory/host_pins.h"

#include "device/openmp/processor.h"
#include "runtime/machine.h"

namespace tutti::tasks {

bool HostPins::pin(std::uint64_t memory, std::span<std::byte> bytes, std::size_t copied, DeviceContext& context) {
    if (bytes.size() < mebibyte || !context.machine.settings.pinsHostMemory) {
        return false;
    }
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_[memory];
    // Pinning costs about as much as staging all the bytes once, so a few small copies do not pay for it.
    entry.copied += copied;
    if (!entry.pin && entry.copied >= bytes.size() / 2) {
        entry.copied = 0;
        if (pinnedBytes_ + bytes.size() <= hostMemoryBytes() / 2) {
            entry.pin = context.device().pinHostMemory(bytes);
        }
        if (entry.pin) {
            entry.context = &context;
            pinnedBytes_ += entry.bytes = bytes.size();
        }
    }
    return entry.pin && entry.context->info.isNvidiaGpu() == context.info.isNvidiaGpu();
}

void HostPins::release(Entry& entry) {
    if (entry.pin) {
        entry.context->device();
        entry.pin.reset();
        pinnedBytes_ -= entry.bytes;
    }
}

void HostPins::drop(std::uint64_t memory) {
    const std::scoped_lock lock(mutex_);
    if (auto entry = entries_.extract(memory)) {
        release(entry.mapped());
    }
}

void HostPins::clear() {
    const std::scoped_lock lock(mutex_);
    for (auto& [memory, entry] : entries_) {
        release(entry);
    }
    entries_.clear();
}

} // namespace tutti::tasks
