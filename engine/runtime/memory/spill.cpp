#include "runtime/memory/spill.h"

#include "core/error.h"

namespace tutti::tasks {

std::span<std::byte> Spill::add(std::size_t offset, std::size_t size) {
    if (!bytes_) {
        bytes_.reset(std::malloc(size_)); // Only the pages that are written take memory.
        if (!bytes_) {
            throw Error::failure("cannot allocate " + std::to_string(size_) + " bytes on the host");
        }
    }
    held_.update(offset, size, [](bool& held) { held = true; });
    holdsAny_ = true;
    return {static_cast<std::byte*>(bytes_.get()) + offset, size};
}

void Spill::remove(std::size_t offset, std::size_t size) {
    if (!holdsAny_) {
        return;
    }
    held_.update(offset, size, [](bool& held) { held = false; });
    if (held_.runs() == 1 && size > 0) {
        holdsAny_ = false;
        bytes_.reset();
    }
}

} // namespace tutti::tasks
