// The compiled code of a graph's kernels: made in compile workers, and sent to the one that runs the graph.
#pragma once

#include "core/run_control.h"
#include "project/graph/graph_plan.h"
#include "runtime/core.h"
#include "tune/remote/site.h"
#include "workflow/comparison.h"

namespace tutti {

/// Whether it is one of its kernel's variants on the device.
bool suits(const Implementation& implementation, const DeviceInfo& device);

/// Two contexts on one GPU slow each other down. So this removes a device that is a second way to an earlier one,
/// unless a kernel has code only for it, or a task or a policy asks for it by its id or back end.
void dropSecondWays(const GraphPlan& plan, const std::vector<std::string>& policies, std::vector<DeviceInfo>& devices);

/// By host.
using Sites = std::map<std::string, std::shared_ptr<Site>>;

/// Those that `names` gives, as Options::devices does, after connecting to their hosts. With no names, second ways
/// are dropped.
std::vector<DeviceInfo> devicesForGraph(const GraphPlan& plan, const std::string& names,
                                        const std::vector<std::string>& policies, Sites& sites,
                                        const std::stop_token& stop);

/// By use, the devices on which some task may launch it. Refuses a task that none of them can run.
std::vector<tasks::DeviceMask> wantedDevices(const GraphPlan& plan, const std::vector<DeviceInfo>& devices);

struct GraphKernels {
    Json compiled;
    std::vector<KernelChoice> choices;
};

/// Compiles each implementation that some task may use: in its winning configuration if it has one and is to be
/// `tuned`. `progress` is told how many are done, and of how many.
GraphKernels compileGraphKernels(const GraphPlan& plan, const std::vector<DeviceInfo>& devices, const Sites& sites,
                                 bool tuned, const RunControl& control,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const std::function<void(const Warning&)>& warn);

/// Adds to the details of each launch what its choice tells.
void describeLaunches(GraphRun& run, const GraphPlan& plan, const std::vector<KernelChoice>& choices);

/// Connects to the device's host. It sends the sources that the driver there may have to read again.
std::unique_ptr<Device> openRemoteForGraph(const GraphPlan& plan, const Json& compiled, const DeviceInfo& device,
                                           Sites& sites);

/// One for each of the plan's uses.
std::vector<runtime::Kernel> loadGraphKernels(const GraphPlan& plan, const Json& compiled, tasks::Core& core);

} // namespace tutti
