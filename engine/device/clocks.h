// Reads a GPU's clocks, from NVIDIA's management library or from the kernel's files for AMD.
#pragma once

#include "core/files.h"

namespace tutti {

struct Clocks {
    std::int64_t coreMegahertz = 0;
    std::int64_t memoryMegahertz = 0;
    bool throttled = false; ///< Held back for power or heat. Only NVIDIA tells.
    /// Held back by heat or a failing supply, which pass. A heavy kernel meets the power cap every time.
    bool slowedDown = false;
};

class ClockMonitor {
public:
    /// `hardware` is DeviceInfo's, which for a GPU begins with its PCI address.
    explicit ClockMonitor(const std::string& hardware, const Path& pciFolder = "/sys/bus/pci/devices");

    /// Nothing for a device that does not tell.
    std::optional<Clocks> read() const;

private:
    Path sensors_;
    void* device_ = nullptr;
    int (*clock_)(void*, int, unsigned*) = nullptr;
    int (*reasons_)(void*, unsigned long long*) = nullptr;
};

} // namespace tutti
