// A worker's side of a remote device.
#pragma once

#include "device/device.h"

namespace tutti {

class DeviceService {
public:
    Json answer(const Json& request);

private:
    Json useBuffer(const std::string& call, const Json& request);
    Json run(const Json& request);

    std::unique_ptr<Device> device_;
    /// By the numbers that the other side gave them.
    std::map<std::uint64_t, std::unique_ptr<Buffer>> buffers_;
    std::map<std::uint64_t, std::unique_ptr<Kernel>> kernels_;
};

} // namespace tutti
