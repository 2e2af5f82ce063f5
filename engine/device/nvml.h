// One GPU in NVIDIA's management library.
#pragma once

#include "core/shared_library.h"

namespace tutti {

struct NvmlDevice {
    /// `hardware` is DeviceInfo's. For a MIG instance, it finds the whole GPU. Throws if the library is missing, or
    /// does not know it.
    explicit NvmlDevice(const std::string& hardware);

    /// Throws unless the code is that of success.
    void check(int code) const;

    SharedLibrary library;
    void* handle = nullptr;
};

} // namespace tutti
