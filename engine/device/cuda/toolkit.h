// Chooses, among the installed parts of NVIDIA's toolkit, those that suit a GPU and its driver.
#pragma once

#include "core/files.h"
#include "core/shared_library.h"
#include "device/device_info.h"

namespace tutti::cuda {

/// Major and minor.
using Version = std::pair<int, int>;

struct Nvrtc {
    SharedLibrary library;
    Version version;
    std::vector<Path> headers; ///< The folders of the toolkit's headers, and of CCCL's.
    std::string remark;        ///< Why it is not the one that CUDA_HOME names, or nothing.
};

/// Throws if none suits, and says what is wrong with each and how to get one. It does not start the driver.
Nvrtc findNvrtc(const DeviceInfo& device);

struct Nvcc {
    Path program;
    Version version;
    std::string release;         ///< Such as "13.0.88".
    std::vector<Path> libraries; ///< Its own folders, and then others of its major version.
    std::vector<Path> headers;   ///< Those that it does not know of itself.
    Path root;

    /// The program, with the option that names its target, the user's options in its own spelling, and the headers.
    std::vector<std::string> command(const std::string& target, const std::vector<std::string>& options) const;
};

/// Likewise.
Nvcc findNvcc(const DeviceInfo& device);

/// nvcc, with what it needs to compile for the device, and then the user's options. Throws if there is no nvcc, and
/// says how to get it.
std::vector<std::string> nvccCommand(const DeviceInfo& device, const std::vector<std::string>& options);

/// The folders that hold libraries such as cuBLAS, best first, for the device's nvcc. A folder called "stubs" serves
/// only for linking.
std::vector<Path> libraryFolders(const DeviceInfo& device = {});

/// The file of the CUPTI that suits the device, with a fall-back on the system's loader. Throws as findNvrtc() does.
Path findCupti(const DeviceInfo& device);

/// The CUPTI that suits the driver, and the GPU that this thread has open. Throws if there is none, and says how to get
/// it.
SharedLibrary loadCupti();

} // namespace tutti::cuda
