// Compiled kernels on disk, under the hash of all that went into them.
#pragma once

#include "device/device_info.h"
#include "kernel/build/stored_code.h"

namespace tutti {

/// In cacheFolder().
Path kernelCacheFolder();

/// Several programs can share one. It only saves time, so one that cannot be read or written is no error.
class CompileCache {
public:
    explicit CompileCache(Path folder) : folder_(std::move(folder)) {}

    std::optional<Compiled> find(const DeviceInfo& device, const KernelSpec& spec) const;
    void store(const DeviceInfo& device, const KernelSpec& spec, const Compiled& result) const;
    /// Removes the entries used longest ago, down to `mostBytes`.
    void prune(std::uintmax_t mostBytes) const;
    /// The same for two variants that compile alike.
    Path pathOf(const DeviceInfo& device, const KernelSpec& spec) const;

private:
    Path folder_;
};

} // namespace tutti
