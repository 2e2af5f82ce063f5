// The bytes of a buffer that evictions have brought to the host. They wait here until a task or the program asks for
// them, because the program may be filling the buffer's home with its next contents.
#pragma once

#include "runtime/memory/interval_map.h"

#include <atomic>
#include <cstdlib>
#include <memory>
#include <span>

namespace tutti::tasks {

/// Only holdsAny() may be called without the owner's lock.
class Spill {
public:
    explicit Spill(std::size_t size) : size_(size), held_(size) {}

    bool holdsAny() const { return holdsAny_; }
    /// Where to put a part, which then counts as held.
    std::span<std::byte> add(std::size_t offset, std::size_t size);
    /// The memory is freed with the last part.
    void remove(std::size_t offset, std::size_t size);

    /// Calls `visit(offset, size, bytes)` for each stretch of the range. The bytes are null where it holds none.
    template <typename Visit>
    void read(std::size_t offset, std::size_t size, Visit visit) const {
        held_.read(offset, size, [&](std::size_t first, std::size_t length, bool held) {
            visit(first, length, held ? static_cast<const std::byte*>(bytes_.get()) + first : nullptr);
        });
    }

private:
    std::size_t size_;
    IntervalMap<bool> held_;
    std::unique_ptr<void, void (*)(void*)> bytes_{nullptr, std::free};
    std::atomic<bool> holdsAny_ = false;
};

} // namespace tutti::tasks
