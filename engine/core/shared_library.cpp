#include "core/shared_library.h"

#include "core/error.h"

#include <dlfcn.h>
#include <filesystem>
#include <link.h>

namespace tutti {

SharedLibrary::SharedLibrary(const std::vector<std::string>& names, const std::string& advice) {
    std::string firstError;
    for (const std::string& name : names) {
        handle_ = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
        if (handle_ != nullptr) {
            return;
        }
        if (firstError.empty()) {
            firstError = loadingError();
        }
    }
    throw Error::failure(firstError + ". " + advice);
}

std::string SharedLibrary::path() const {
    link_map* map = nullptr;
    dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&map));
    return std::filesystem::weakly_canonical(map->l_name);
}

void* SharedLibrary::find(const std::string& symbol, bool required) const {
    void* address = dlsym(handle_, symbol.c_str());
    if (address == nullptr && required) {
        throw Error::failure(path() + " has no function " + symbol + "; a newer version is needed");
    }
    return address;
}

std::string loadingError() {
    const char* cause = dlerror(); // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread.
    return cause != nullptr ? cause : "";
}

} // namespace tutti
