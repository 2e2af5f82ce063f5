#include "device/cuda/toolkit.h"

#include "core/lists.h"
#include "device/cuda/nvcc_compiler.h"

#include <fmt/format.h>

namespace tutti::cuda {

std::vector<std::string> nvccCommand(const DeviceInfo& device, const std::vector<std::string>& options) {
    const std::string target = device.architecture.substr(3) + (device.architecture == "sm_90" ? "a" : "");
    std::vector<std::string> command{toolkit() / "bin/nvcc",
                                     fmt::format("-gencode=arch=compute_{0},code=sm_{0}", target)};
    append(command, options);
    return command;
}

std::vector<Path> libraryFolders() {
    return {toolkit() / "lib64", toolkit() / "lib64/stubs"};
}

SharedLibrary loadCupti() {
    return {{toolkit() / "lib64/libcupti.so", toolkit() / "extras/CUPTI/lib64/libcupti.so", "libcupti.so"},
            "Install the CUDA toolkit's CUPTI, and set CUDA_HOME if it is not in /usr/local/cuda"};
}

} // namespace tutti::cuda
