// The buffers that one device holds, and their eviction when it is full.
#pragma once

#include "runtime/memory/buffer_pool.h"

#include <condition_variable>
#include <list>
#include <tutti/profiling.hpp>
#include <unordered_map>

namespace tutti::tasks {

class Machine;
class MemoryState;
class DeviceContext;

enum class Direction : std::uint8_t { ToDevice, ToHost };
enum class HostBytes : std::uint8_t { Pageable, Pinned };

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
    DeviceMemory(DeviceContext& context, std::uint64_t limit) : context_(context), limit_(limit), pool_(limit / 8) {}

    std::uint64_t limit() const { return limit_; }

    /// Gives each a buffer here, which stays until unpin(). The ones unused for longest make room.
    void pin(std::span<MemoryState* const> memories, Mover& mover);
    void unpin(std::span<MemoryState* const> memories);
    /// Undoes several calls of pin() at once.
    void unpinAll(std::span<const std::span<MemoryState* const>> lists);
    /// Frees its buffer, and saves nothing.
    void drop(MemoryState& memory);
    void clear();

    /// These return when the bytes have arrived.
    void write(const BufferRange& to, const std::byte* from, Mover& mover, HostBytes kind = HostBytes::Pageable);
    void read(const BufferRange& from, std::byte* to, Mover& mover, HostBytes kind = HostBytes::Pageable);
    /// The device must reach its peer.
    void copyFrom(const DeviceContext& peer, const BufferRange& to, const BufferRange& from, Mover& mover);

    /// These two are for buffers that have guards, while no task runs. The first poisons them, so that no stale answer
    /// can stand in for a missing write. The second gives a write outside one since its last call, and the buffer.
    void poison();
    std::optional<std::pair<const MemoryState*, std::string>> takeOverrun();

private:
    struct Resident {
        MemoryState* memory;
        std::unique_ptr<Buffer> buffer;
        std::size_t bytes; ///< Of the buffer, with any guards.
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
    /// `transfer(queue, offset, size)` enqueues the copy of a stretch of the bytes.
    template <typename Transfer>
    void copy(Direction direction, std::size_t bytes, HostBytes kind, Mover& mover, Transfer transfer);

    DeviceContext& context_;
    std::uint64_t limit_;
    std::mutex mutex_;
    std::condition_variable unpinned_;
    std::list<Resident> residents_; ///< The one used longest ago first.
    std::unordered_map<const MemoryState*, Place> places_;
    std::uint64_t used_ = 0;
    BufferPool pool_;         ///< With those in use, its buffers keep to the limit.
    std::size_t holders_ = 0; ///< The calls of pin() that await their unpin().
    std::optional<std::pair<const MemoryState*, std::string>> overrun_;

    std::mutex queuesMutex_;
    std::vector<std::unique_ptr<Queue>> idleQueues_;
};

/// Keeps buffers on a device for as long as it lasts.
class Pins {
public:
    Pins(DeviceMemory& device, std::vector<MemoryState*> memories, Mover& mover)
        : device_(device), memories_(std::move(memories)) {
        device_.pin(memories_, mover);
    }
    Pins(const Pins&) = delete;
    Pins& operator=(const Pins&) = delete;
    ~Pins() { device_.unpin(memories_); }

private:
    DeviceMemory& device_;
    std::vector<MemoryState*> memories_;
};

} // namespace tutti::tasks
