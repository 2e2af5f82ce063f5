// Finds IRIS kernels in the files that IRIS gives fixed names: kernel.cl, kernel.cu and the others.
#pragma once

#include "runtime/core.h"

namespace tutti::iris {

/// The value of one of IRIS's settings, such as "KERNEL_DIR", if it has one.
using Settings = std::function<std::optional<std::string>(const std::string& key)>;

class KernelFiles {
public:
    KernelFiles(tasks::Core& core, Settings settings) : core_(core), settings_(std::move(settings)) {}

    /// With a variant for each file that is there. One that lacks the kernel suits no device.
    runtime::Kernel kernel(const std::string& name);
    /// For a message on a kernel that was not found.
    std::string whereLooked() const;

    class OpenMpLibrary;

private:
    std::optional<Path> find(const std::string& key, const std::string& usual) const;

    tasks::Core& core_;
    Settings settings_;
    std::mutex mutex_;
    std::shared_ptr<OpenMpLibrary> library_;
    std::map<std::string, runtime::Kernel> kernels_;
};

} // namespace tutti::iris
