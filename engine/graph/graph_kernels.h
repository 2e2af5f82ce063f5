// The compiled code of a graph's kernels: made in compile workers, and sent to the one that runs the graph.
#pragma once

#include "core/run_control.h"
#include "graph/comparison.h"
#include "graph/graph_devices.h"

namespace tutti {

/// What policies and traces call it.
std::string variantNameOf(const ProjectKernel& kernel, const Implementation& implementation);

/// One implementation of a kernel in one configuration, at one size and on one device, where it replaces the others.
struct KernelTrial {
    std::string kernel;
    std::size_t implementation = 0;
    NamedValues size;
    std::string device;
    Configuration configuration;

    bool covers(const GraphPlan& plan, std::size_t use) const {
        return plan.project.kernels[plan.uses[use].kernel].name == kernel && plan.uses[use].size == size;
    }
};

struct GraphKernels {
    Json compiled;
    std::vector<KernelChoice> choices;
};

/// Compiles each implementation that some task may use: in its winning configuration if it has one and is to be
/// `tuned`. `progress` is told how many are done, and of how many.
GraphKernels compileGraphKernels(const GraphPlan& plan, const std::vector<DeviceInfo>& devices,
                                 const Connections& connections, bool tuned, const std::optional<KernelTrial>& trial,
                                 const RunControl& control,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const std::function<void(const Warning&)>& warn);

/// Adds to the details of each launch what its choice tells.
void describeLaunches(GraphRun& run, const GraphPlan& plan, const std::vector<KernelChoice>& choices);

} // namespace tutti
