// Finds ROCm's libraries.
#pragma once

#include "core/files.h"
#include "core/shared_library.h"

namespace tutti::hip {

/// The names to try for one of them.
inline std::vector<std::string> rocmLibrary(const std::string& name) {
    const Path root = environmentVariable("ROCM_PATH").value_or("/opt/rocm");
    return {root / "lib" / name, name + ".7", name + ".6", name + ".5", name};
}

inline SharedLibrary loadRuntime() {
    const auto chosen = environmentVariable("TUTTI_HIP_RUNTIME");
    return {chosen ? std::vector{*chosen} : rocmLibrary("libamdhip64.so"), "Install ROCm (Debian: libamdhip64-dev)"};
}

} // namespace tutti::hip
