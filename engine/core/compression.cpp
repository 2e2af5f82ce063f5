#include "core/compression.h"

#include "core/error.h"

#include <cstring>
#include <zlib.h>

namespace tutti {

// The plain length comes first, and then the deflated bytes.
std::string compressed(std::string_view plain) {
    const uLong length = plain.size();
    uLong size = compressBound(length);
    std::string packed(sizeof length + size, '\0');
    std::memcpy(packed.data(), &length, sizeof length);
    if (compress2(reinterpret_cast<Bytef*>(&packed[sizeof length]), &size, reinterpret_cast<const Bytef*>(plain.data()),
                  length, Z_BEST_SPEED) != Z_OK) {
        throw std::bad_alloc();
    }
    return packed.substr(0, sizeof length + size);
}

std::string uncompressed(std::string_view packed) {
    uLong length = 0;
    const std::string_view deflated = packed.substr(sizeof length);
    std::memcpy(&length, packed.data(), sizeof length);
    std::string plain(length, '\0');
    if (uncompress(reinterpret_cast<Bytef*>(plain.data()), &length, reinterpret_cast<const Bytef*>(deflated.data()),
                   deflated.size()) != Z_OK) {
        throw Error::failure("a compressed value is damaged");
    }
    return plain;
}

} // namespace tutti
