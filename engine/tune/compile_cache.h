// Compiled kernels on disk, under the hash of all that went into them.
#pragma once

#include "core/files.h"
#include "device/compiler.h"
#include "device/device_info.h"

namespace tutti {

/// Several programs can share one. It only saves time, so one that cannot be read or written is no error.
class CompileCache {
public:
    explicit CompileCache(Path folder) : folder_(std::move(folder)) {}

    std::optional<CompileResult> find(const DeviceInfo& device, const KernelSpec& spec) const;
    void store(const DeviceInfo& device, const KernelSpec& spec, const CompileResult& result) const;
    /// Removes the entries used longest ago, down to `mostBytes`.
    void prune(std::uintmax_t mostBytes) const;
    /// The same for two variants that compile alike.
    Path pathOf(const DeviceInfo& device, const KernelSpec& spec) const;

private:
    Path folder_;
};

} // namespace tutti
