// The code behind a scenario's kernels: planned from their projects and compiled, for a worker to run.
#pragma once

#include "core/run_control.h"
#include "kernel/plan/argument_plan.h"
#include "partition/model/scenario.h"
#include "store/verification.h"

#include <functional>

namespace tutti {

class RealKernels {
public:
    /// Refuses a kernel that names no code. `progress` is told the share that is done.
    RealKernels(const partition::Scenario& scenario, const DeviceInfo& device, const RunControl& control,
                const std::function<void(double)>& progress);

    /// For each kernel: its arguments, and its own and its reference's code and launch.
    const Json& description() const { return description_; }
    /// Takes over what the project and the compiler say: its workgroups, and their size, registers, local memory and
    /// bytes.
    void describe(std::size_t kernel, partition::Kernel& entry) const;
    /// The weakest of the kernels' checks, if any has one.
    std::optional<Against> verifiesAgainst() const { return against_; }

private:
    std::vector<LoadedArguments> arguments_;
    std::vector<partition::Kernel> shapes_;
    Json description_ = Json::array();
    std::optional<Against> against_;
};

/// The pipes that a kernel is passed after its project's arguments: those that it reads, and then those that it writes.
std::vector<std::size_t> pipesOf(const partition::Scenario& scenario, std::size_t kernel);

} // namespace tutti
