#include "device/nvml.h"

#include "core/error.h"
#include "core/files.h"
#include "device/hardware_names.h"

namespace tutti {

NvmlDevice::NvmlDevice(const std::string& hardware)
    : library({environmentVariable("TUTTI_NVML").value_or("libnvidia-ml.so.1")}, "NVML comes with NVIDIA's driver") {
    int (*initialize)() = nullptr;
    int (*find)(const char*, void**) = nullptr;
    library.bind(initialize, "nvmlInit_v2");
    library.bind(find, "nvmlDeviceGetHandleByPciBusId_v2");
    check(initialize());
    check(find(pciAddressIn(hardware).c_str(), &handle));
}

void NvmlDevice::check(int code) const {
    if (code != 0) {
        const char* (*describe)(int) = nullptr;
        library.bindOptional(describe, "nvmlErrorString");
        throw Error::failure("NVML says: " + (describe != nullptr ? describe(code) : std::to_string(code)));
    }
}

} // namespace tutti
