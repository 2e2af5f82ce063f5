// Freed buffers of one device, kept for the next request of the same size. Allocating takes a driver far longer than a
// launch does, and freeing waits for all the device's work.
#pragma once

#include "device/device.h"

#include <map>

namespace tutti::tasks {

/// Its owner locks it, and has attached the device to the thread.
class BufferPool {
public:
    explicit BufferPool(std::uint64_t mostBytes) : mostBytes_(mostBytes) {}

    /// Afterwards it keeps no more than `room` bytes.
    std::unique_ptr<Buffer> take(Device& device, std::size_t bytes, std::uint64_t room);
    void giveBack(std::unique_ptr<Buffer> buffer, std::size_t bytes);
    bool isEmpty() const { return idle_.empty(); }
    void clear() { shrinkTo(0); }

private:
    void shrinkTo(std::uint64_t bytes);

    std::uint64_t mostBytes_;
    std::uint64_t bytes_ = 0;
    std::multimap<std::size_t, std::unique_ptr<Buffer>> idle_;
};

} // namespace tutti::tasks
