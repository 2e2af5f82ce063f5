#include "runtime/memory/buffer_pool.h"

#include "core/error.h"

namespace tutti::tasks {

std::unique_ptr<Buffer> BufferPool::take(Device& device, std::size_t bytes, std::uint64_t room) {
    std::unique_ptr<Buffer> buffer;
    if (const auto found = idle_.find(bytes); found != idle_.end()) {
        buffer = std::move(idle_.extract(found).mapped());
        bytes_ -= bytes;
    }
    shrinkTo(room);
    if (buffer) {
        return buffer;
    }
    try {
        return device.allocate(bytes);
    } catch (const Error&) {
        if (idle_.empty()) {
            throw;
        }
    }
    clear(); // Other programs may have filled the device.
    return device.allocate(bytes);
}

void BufferPool::giveBack(std::unique_ptr<Buffer> buffer, std::size_t bytes) {
    constexpr std::size_t mostBuffers = 4096;
    if (bytes > mostBytes_) {
        return;
    }
    shrinkTo(idle_.size() < mostBuffers ? mostBytes_ - bytes : std::min(bytes_ / 2, mostBytes_ - bytes));
    idle_.emplace(bytes, std::move(buffer));
    bytes_ += bytes;
}

void BufferPool::shrinkTo(std::uint64_t bytes) {
    while (bytes_ > bytes) {
        bytes_ -= idle_.extract(std::prev(idle_.end())).key();
    }
}

} // namespace tutti::tasks
