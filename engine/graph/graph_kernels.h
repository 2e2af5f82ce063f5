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
        return plan.kernelOf(use).name == kernel && plan.uses[use].size == size;
    }
};

/// The code of a graph's kernels, as the worker that runs them gets it.
struct GraphCode {
    /// One implementation of a use, on one device.
    struct Form {
        std::size_t use = 0;
        std::size_t implementation = 0;
        std::size_t device = 0;
        KernelSpec spec;
        Nanoseconds expected{}; ///< What tuning measured, or 0.
        std::size_t binary = 0;

        TUTTI_FIELDS(use, implementation, device, spec, expected, binary)
    };

    std::vector<Form> forms;
    std::vector<Binary> binaries; ///< Sizes that do not reach the compiler share their code.

    TUTTI_FIELDS(forms, binaries)
};

struct GraphKernels {
    GraphCode code;
    SharedData data; ///< Of the buffers that kernels have of their own.
    std::vector<KernelChoice> choices;
};

/// Thrown for a kernel on trial whose configuration cannot run on the graph's buffers.
struct UnfitForGraph {
    std::string reason;
};

/// Compiles each implementation that some task may use: in its winning configuration if it has one and is to be
/// `tuned`. If `only` names variants, the others are left out. `progress` is told how many are done, and of how many.
GraphKernels compileGraphKernels(const GraphPlan& plan, const std::vector<DeviceInfo>& devices,
                                 const HostWorkspaces& hosts, bool tuned, const std::optional<KernelTrial>& trial,
                                 const std::vector<std::string>& only, const RunControl& control,
                                 const std::function<void(std::size_t, std::size_t)>& progress,
                                 const std::function<void(const Warning&)>& warn);

/// Adds to the details of each launch what its choice tells.
void describeLaunches(GraphRun& run, const GraphPlan& plan, const std::vector<KernelChoice>& choices);

} // namespace tutti
