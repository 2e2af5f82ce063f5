// In the worker that runs a graph: makes kernels of what compileGraphKernels() has sent.
#pragma once

#include "graph/graph_devices.h"
#include "runtime/core.h"

namespace tutti {

/// Connects to the device's host. It sends the sources that the driver there may have to read again.
std::unique_ptr<Device> openRemoteForGraph(const GraphPlan& plan, const Json& compiled, const DeviceInfo& device,
                                           Connections& connections);

/// One for each of the plan's uses.
std::vector<runtime::Kernel> loadGraphKernels(const GraphPlan& plan, const Json& compiled, tasks::Core& core);

} // namespace tutti
