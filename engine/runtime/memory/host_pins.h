// The host's copies that have been page-locked, so that a GPU copies them at its link's speed.
//
// Only a pin that was made for a Memory counts for it. If a program frees its bytes while their Memory lasts, the pin
// keeps the old pages. New bytes at that address then cannot be pinned, and are staged, which is right in any case.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>

namespace tutti::tasks {

class DeviceContext;

class HostPins {
public:
    /// A device is about to copy so many of the bytes of the memory with that serial. Whether they are pinned for it.
    bool pin(std::uint64_t memory, std::span<std::byte> bytes, std::size_t copied, DeviceContext& context);
    void drop(std::uint64_t memory);
    void clear();

private:
    struct Entry {
        std::size_t copied = 0; ///< Since pinning was last tried.
        std::size_t bytes = 0;  ///< These three are set once it is pinned.
        DeviceContext* context = nullptr;
        std::shared_ptr<void> pin;
    };

    void release(Entry& entry);

    std::mutex mutex_;
    std::map<std::uint64_t, Entry> entries_;
    std::uint64_t pinnedBytes_ = 0;
};

} // namespace tutti::tasks
