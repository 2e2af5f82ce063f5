// Which devices a graph runs on, and which of its kernels each may get.
#pragma once

#include "graph/graph_plan.h"
#include "kernel/remote/remote_workspace.h"
#include "runtime/machine.h"

namespace tutti {

/// Whether it is one of its kernel's variants on the device.
bool suits(const Implementation& implementation, const DeviceInfo& device);

/// Two contexts on one GPU slow each other down. So this removes a device that is a second way to an earlier one,
/// unless a kernel has code only for it, or a task or a policy asks for it by its id or back end.
void dropSecondWays(const GraphPlan& plan, const std::vector<std::string>& policies, std::vector<DeviceInfo>& devices);

/// By host.
using HostWorkspaces = std::map<std::string, std::shared_ptr<RemoteWorkspace>>;

/// Those that `names` gives, as Options::devices does, after connecting to their hosts. With no names, second ways
/// are dropped.
std::vector<DeviceInfo> devicesForGraph(const GraphPlan& plan, const std::string& names,
                                        const std::vector<std::string>& policies, HostWorkspaces& hosts,
                                        const std::function<void(const Warning&)>& warn, const std::stop_token& stop);

/// By use, the devices on which some task may launch it. Refuses a task that none of them can run.
std::vector<tasks::DeviceMask> wantedDevices(const GraphPlan& plan, const std::vector<DeviceInfo>& devices);

} // namespace tutti
