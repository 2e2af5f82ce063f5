#include "online/libraries.h"

#include "core/error.h"
#include "core/hash.h"
#include "core/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace tutti::online {
namespace {

/// It is never unloaded: OpenMP's threads may outlive a call, and the program may have kept the pointer.
tutti_function loadFunction(const Binary& binary) {
    const TemporaryFolder folder;
    const Path file = folder.path() / (contentHash(binary.code) + ".so"); // The loader knows libraries by their paths.
    saveFile(file, binary.code, AtomicFile::Sync::No);
    // Bound lazily, a missing symbol would end the program at its first call.
    void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (handle == nullptr) {
        throw Error::failure(fmt::format("The variant does not load: {}", loadingError()));
    }
    void* function = dlsym(handle, binary.entries.front().c_str());
    if (function == nullptr) {
        throw Error::failure(
            fmt::format("The variant has no function {}. It must not be static, and needs extern \"C\" "
                        "in C++ and bind(C) in Fortran.",
                        binary.entries.front()));
    }
    return reinterpret_cast<tutti_function>(function);
}

} // namespace

void Libraries::add(const std::string& key, const Binary& binary) {
    if (!entries_.contains(key)) {
        entries_[key] =
            binary.isProgram ? Entry{loadFunction(binary)} : Entry{nullptr, binary.code, binary.entries.front()};
    }
}

} // namespace tutti::online
