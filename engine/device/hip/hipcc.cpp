#include "device/hip/hipcc.h"

#include "core/lists.h"

namespace tutti::hip {

std::vector<std::string> hipccCommand(const DeviceInfo& device, const std::vector<std::string>& options) {
    std::vector<std::string> command{"hipcc", "--offload-arch=" + device.architecture};
    append(command, options);
    return command;
}

} // namespace tutti::hip
