// Stands in for NVRTC where it is only chosen. A copy of it has the version that is in the name of the library of
// builtins beside it. Each version knows sm_90, and those before 13 also know sm_20, which no real one does.
#include <dlfcn.h>
#include <filesystem>

namespace {

std::pair<int, int> ownVersion() {
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(&ownVersion), &own);
    const std::string stem = "libnvrtc-builtins.so.";
    for (const auto& file :
         std::filesystem::directory_iterator(std::filesystem::canonical(own.dli_fname).parent_path())) {
        if (const std::string name = file.path().filename(); name.starts_with(stem)) {
            return {std::stoi(name.substr(stem.size())), std::stoi(name.substr(name.rfind('.') + 1))};
        }
    }
    return {12, 0};
}

} // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) {
    *major = ownVersion().first;
    *minor = ownVersion().second;
    return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
    *count = 2;
    return 0;
}

int nvrtcGetSupportedArchs(int* architectures) {
    architectures[0] = ownVersion().first < 13 ? 20 : 75;
    architectures[1] = 90;
    return 0;
}
}
