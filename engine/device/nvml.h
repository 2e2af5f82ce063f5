// One GPU in NVIDIA's management library.
#pragma once

#include "core/shared_library.h"

namespace tutti {

struct NvmlDevice {
    /// By its PCI address. Throws if the library is missing, or does not know it.
    explicit NvmlDevice(const std::string& address);

    /// Throws unless the code is that of success.
    void check(int code) const;

    SharedLibrary library;
    void* handle = nullptr;
};

} // namespace tutti
