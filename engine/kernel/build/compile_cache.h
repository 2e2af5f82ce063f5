// Compiled kernels on disk, under the hash of all that went into them.
#pragma once

#include "core/files.h"
#include "device/compiler.h"
#include "device/device_info.h"

namespace tutti {

/// All of a variant that reaches the compiler. Sizes and launches do not, so other problem sizes share its code.
Json compilerInputs(const KernelSpec& spec);

/// An entry is its content's hash and then the content, since a power cut can leave one damaged. Such a one, or one
/// that cannot be read, gives nothing.
std::optional<Json> readEntry(const Path& file);
void writeEntry(const Path& file, const Json& entry);

/// In cacheFolder().
Path kernelCacheFolder();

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
