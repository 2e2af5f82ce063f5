// In the worker that runs a graph: makes kernels of what compileGraphKernels() has sent.
#pragma once

#include "graph/graph_kernels.h"
#include "runtime/core.h"
#include "runtime/kernels/variant_executable.h"

namespace tutti {

/// Connects to the device's host. It sends the sources that the driver there may have to read again.
std::unique_ptr<Device> openRemoteForGraph(const GraphPlan& plan, const GraphCode& code, const DeviceInfo& device,
                                           HostWorkspaces& hosts);

/// One for each of the plan's uses. Each executable is added to `loaded` when a device first needs it.
std::vector<runtime::Kernel> loadGraphKernels(const GraphPlan& plan, const GraphCode& code, tasks::Core& core,
                                              std::vector<tasks::VariantExecutable*>& loaded);

} // namespace tutti
