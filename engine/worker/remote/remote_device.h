// A device on another host, used as if it were here. Each call is one round trip.
#pragma once

#include "device/device.h"
#include "worker/remote/agent_connection.h"

namespace tutti {

/// The agent has been told its folder. What its kernels print goes to standard output.
std::unique_ptr<Device> openRemoteDevice(const std::shared_ptr<AgentConnection>& connection, const DeviceInfo& device);

} // namespace tutti
