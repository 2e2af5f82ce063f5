// Zeroed host memory that is fenced off from the heap, so that a kernel's stray writes cannot reach Tutti's own data.
#pragma once

#include "core/error.h"

#include <sys/mman.h>

namespace tutti {

class HostMemory {
public:
    explicit HostMemory(std::size_t size) : size_(size) {
        void* mapping = mmap(nullptr, size_ + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (mapping != MAP_FAILED) {
            data_ = static_cast<std::byte*>(mapping) + fence;
            if (mprotect(data_, size_, PROT_READ | PROT_WRITE) == 0) {
                return;
            }
            munmap(mapping, size_ + 2 * fence);
        }
        throw Error::failure("cannot allocate " + std::to_string(size) + " bytes: " + systemMessage(ENOMEM));
    }
    HostMemory(const HostMemory&) = delete;
    HostMemory& operator=(const HostMemory&) = delete;
    ~HostMemory() { munmap(data_ - fence, size_ + 2 * fence); }

    std::byte* data() const { return data_; }

private:
    /// Touching this much before or after the memory faults. It costs address space only.
    static constexpr std::size_t fence = std::size_t{64} << 20;

    std::size_t size_;
    std::byte* data_ = nullptr;
};

} // namespace tutti
