// Amounts of memory, as people read them.
#pragma once

#include <fmt/format.h>

namespace tutti {

/// "12.3 MB".
template <typename Number>
std::string formatBytes(Number bytes) {
    auto size = static_cast<double>(bytes);
    const char* unit = "B";
    for (const char* larger : {"kB", "MB", "GB", "TB"}) {
        if (size >= 999.5) {
            size /= 1000;
            unit = larger;
        }
    }
    return fmt::format("{:.3g} {}", size, unit);
}

} // namespace tutti
