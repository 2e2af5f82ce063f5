// Finds the parts of NVIDIA's toolkit.
#pragma once

#include "core/files.h"
#include "core/shared_library.h"
#include "device/device_info.h"

namespace tutti::cuda {

/// nvcc, with what it needs to compile for the device, and then the user's options. Throws if there is no nvcc, and
/// says how to get it.
std::vector<std::string> nvccCommand(const DeviceInfo& device, const std::vector<std::string>& options);

/// The folders that hold libraries such as cuBLAS, best first. A folder called "stubs" serves only for linking.
std::vector<Path> libraryFolders();

/// The CUPTI that suits the driver. Throws if there is none, and says how to get it.
SharedLibrary loadCupti();

} // namespace tutti::cuda
