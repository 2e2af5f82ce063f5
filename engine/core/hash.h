// Content hashes, for cache keys and for deciding whether a result still holds.
#pragma once

#include <string>
#include <string_view>

namespace tutti {

/// XXH3, 128 bits, as 32 hexadecimal digits.
std::string contentHash(std::string_view bytes);

} // namespace tutti
