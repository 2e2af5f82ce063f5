// Takes memory out of every core's caches.
#pragma once

#include <cstddef>
#include <span>

namespace tutti {

/// False on a processor for which Tutti knows no such instruction.
inline bool flushFromCaches([[maybe_unused]] std::span<const std::byte> memory) {
#if defined(__x86_64__)
    for (std::size_t offset = 0; offset < memory.size(); offset += 64) {
        __builtin_ia32_clflush(&memory[offset]);
    }
    __builtin_ia32_mfence();
    return true;
#else
    return false;
#endif
}

} // namespace tutti
