// The buffers that one device holds, and their eviction when it is full.
#pragma once

#include "device/device.h"

#include <condition_variable>
#include <list>
#include <tutti/profiling.hpp>
#include <unordered_map>

namespace tutti::tasks {

class Machine;
class MemoryState;
class DeviceContext;

/// Who is moving memory, for profiling events, and what that has cost so far.
struct Mover {
    profiling::DeviceId device = profiling::host;
    std::uint32_t queue = 0;
    std::uint64_t user = 0;
    std::uint64_t bytes = 0;
    Nanoseconds toDevice{};
    Nanoseconds toHost{};
};

/// Its lock is taken before any of a MemoryState's, never after.
class DeviceMemory {
public:
    DeviceMemory(DeviceContext& context, std::uint64_t limit) : context_(context), limit_(limit) {}

    std::uint64_t limit() const { return limit_; }

    /// Gives each a buffer here, which stays until unpin(). The ones unused for longest make room.
    void pin(std::span<MemoryState* const> memories, Mover& mover);
    void unpin(std::span<MemoryState* const> memories);
    /// Frees its buffer, and saves nothing.
    void drop(MemoryState& memory);
    void clear();

    void write(Buffer& buffer, std::size_t offset, std::span<const std::byte> bytes, Mover& mover);
    void read(const Buffer& buffer, std::size_t offset, std::span<std::byte> bytes, Mover& mover);

private:
    struct Resident {
        MemoryState* memory;
        std::unique_ptr<Buffer> buffer;
        std::size_t pins = 0;
    };
    using Place = std::list<Resident>::iterator;

    /// False if all that could make room is pinned. `refusal` is then the driver's, if it gave one.
    bool admit(MemoryState& memory, Mover& mover, std::string& refusal);
    bool evictOne(Mover& mover);
    void release(Place place, const Mover& mover);
    template <typename Transfer>
    void copy(bool toDevice, std::size_t bytes, Mover& mover, Transfer transfer);

    DeviceContext& context_;
    std::uint64_t limit_;
    std::mutex mutex_;
    std::condition_variable unpinned_;
    std::list<Resident> residents_; ///< The one used longest ago first.
    std::unordered_map<const MemoryState*, Place> places_;
    std::uint64_t used_ = 0;
    std::size_t holders_ = 0; ///< The calls of pin() that await their unpin().

    std::mutex copiersMutex_;
    std::vector<std::unique_ptr<Copier>> idleCopiers_;
};

} // namespace tutti::tasks
