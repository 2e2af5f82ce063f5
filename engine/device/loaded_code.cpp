#include "device/loaded_code.h"

#include "core/error.h"
#include "core/files.h"
#include "core/shared_library.h"
#include "device/elf_file.h"

#include <dlfcn.h>

namespace tutti {

LoadedCode::LoadedCode(const std::string& bytes) : handle_(nullptr, dlclose) {
    // The loader knows a library by its path, and may keep one after dlclose(), so no path is used twice.
    const TemporaryFolder folder;
    const MemoryFile memory(bytes);
    const Path path = folder.path() / "kernel.so";
    std::filesystem::create_symlink(memory.path(), path);
    handle_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
    if (!handle_) {
        throw Error::failure("cannot load the compiled kernel: " + loadingError());
    }
    for (const std::string& needed : ElfFile(bytes).neededLibraries()) {
        dlopen(needed.c_str(), RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    }
}

void* LoadedCode::addressOf(const std::string& name) const {
    return dlsym(handle_.get(), name.c_str());
}

} // namespace tutti
