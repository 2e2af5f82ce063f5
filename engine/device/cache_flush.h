// Takes memory out of every core's caches.
#pragma once

#include <cstddef>
#include <span>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace tutti {

/// False on a processor for which Tutti knows no such instruction.
inline bool flushFromCaches([[maybe_unused]] std::span<const std::byte> memory) {
#if defined(__x86_64__)
    static const bool overlapping = [] { // CLFLUSHOPT is many times faster, where there is one.
        unsigned features = 0;
        unsigned unused = 0;
        return __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 && (features & bit_CLFLUSHOPT) != 0;
    }();
    for (std::size_t offset = 0; offset < memory.size(); offset += 64) {
        if (overlapping) {
            asm volatile("clflushopt %0" : : "m"(memory[offset]));
        } else {
            __builtin_ia32_clflush(&memory[offset]);
        }
    }
    __builtin_ia32_mfence();
    return true;
#else
    return false;
#endif
}

} // namespace tutti
