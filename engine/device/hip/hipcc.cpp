#include "device/hip/hipcc.h"

#include "core/error.h"
#include "core/lists.h"

#include <fmt/format.h>
#include <sstream>
#include <unistd.h>

namespace tutti::hip {
namespace {

constexpr const char* usualRocmFolder = "/opt/rocm";

std::optional<Path> findHipcc() {
    std::vector<Path> folders{rocmFolder() / "bin", Path(usualRocmFolder) / "bin"};
    std::istringstream path(environmentVariable("PATH").value_or(""));
    for (std::string folder; std::getline(path, folder, ':');) {
        folders.emplace_back(folder);
    }
    for (const Path& folder : folders) {
        if (std::error_code absent;
            is_regular_file(folder / "hipcc", absent) && access((folder / "hipcc").c_str(), X_OK) == 0) {
            return absolute(folder / "hipcc");
        }
    }
    return std::nullopt;
}

} // namespace

Path rocmFolder() {
    return environmentVariable("ROCM_PATH").value_or(usualRocmFolder);
}

std::vector<std::string> hipccCommand(const DeviceInfo& device, const std::vector<std::string>& options) {
    const std::optional<Path> hipcc = findHipcc();
    if (!hipcc) {
        throw Error::failure(fmt::format("there is no hipcc in {} or on the PATH. Install ROCm's (Debian: hipcc), and "
                                         "set ROCM_PATH if it is elsewhere",
                                         (rocmFolder() / "bin").string()));
    }
    // Unless it is told the platform, hipcc may hand the work to an nvcc that it finds.
    std::vector<std::string> command{"env", "HIP_PLATFORM=amd", *hipcc, "--offload-arch=" + device.architecture};
    if (std::ranges::none_of(options, [](const std::string& option) {
            return option.starts_with("-std=") || option.starts_with("--std");
        })) {
        // That is nvcc's default, and older hipccs' is C++11. With it, HIP warns of each status that is not read.
        append(command, {"-std=c++17", "-Wno-unused-result", "-Wno-unused-value"});
    }
    append(command, options);
    return command;
}

std::string describeHipcc() {
    const std::optional<Path> hipcc = findHipcc();
    return hipcc ? fmt::format("hipcc ({} bytes)", file_size(*hipcc)) : "";
}

} // namespace tutti::hip
