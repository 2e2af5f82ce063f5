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

enum class Direction : std::uint8_t { ToDevice, ToHost };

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

    /// These return when the bytes have arrived.
    void write(const BufferRange& to, const std::byte* from, Mover& mover);
    void read(const BufferRange& from, std::byte* to, Mover& mover);

    /// These two are for buffers that have guards, while no task runs. The first poisons them, so that no stale answer
    /// can stand in for a missing write. The second gives a write outside one since its last call, and the buffer.
    void poison();
    std::optional<std::pair<const MemoryState*, std::string>> takeOverrun();

private:
    struct Resident {
        MemoryState* memory;
        std::unique_ptr<Buffer> buffer;
        BufferRange data;
        std::size_t pins = 0;
    };
    using Place = std::list<Resident>::iterator;

    /// False if all that could make room is pinned. `refusal` is then the driver's, if it gave one.
    bool admit(MemoryState& memory, Mover& mover, std::string& refusal);
    bool evictOne(Mover& mover);
    void release(Place place, const Mover& mover);
    Resident allocate(MemoryState& memory);
    void inspectGuards(const Resident& resident);
    /// Lends `use` a queue that no other thread has, beside the one on which kernels run.
    template <typename Use>
    void withQueue(Use use);
    template <typename Transfer>
    void copy(Direction direction, std::size_t bytes, Mover& mover, Transfer transfer);

    DeviceContext& context_;
    std::uint64_t limit_;
    std::mutex mutex_;
    std::condition_variable unpinned_;
    std::list<Resident> residents_; ///< The one used longest ago first.
    std::unordered_map<const MemoryState*, Place> places_;
    std::uint64_t used_ = 0;
    std::size_t holders_ = 0; ///< The calls of pin() that await their unpin().
    std::optional<std::pair<const MemoryState*, std::string>> overrun_;

    std::mutex queuesMutex_;
    std::vector<std::unique_ptr<Queue>> idleQueues_;
};

} // namespace tutti::tasks
