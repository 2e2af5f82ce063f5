// The code behind a scenario's kernels: planned from their projects and compiled, for a worker to run.
#pragma once

#include "core/run_control.h"
#include "kernel/plan/loaded_arguments.h"
#include "partition/model/scenario.h"
#include "partition/on_device/scenario_service.h"
#include "store/verification.h"

#include <functional>

namespace tutti {

class RealKernels {
public:
    /// Refuses a kernel that names no code. `progress` is told the share that is done.
    RealKernels(const partition::Scenario& scenario, const DeviceInfo& device, const RunControl& control,
                const std::function<void(double)>& progress);

    /// The files that these kernels name last as long as this does.
    const std::vector<LoadScenario::Kernel>& kernels() const { return kernels_; }
    /// Takes over what the project and the compiler say: its workgroups, and their size, registers, local memory and
    /// bytes.
    void describe(std::size_t kernel, partition::Kernel& entry) const;
    /// The weakest of the kernels' checks, if any has one.
    std::optional<Against> verifiesAgainst() const { return against_; }

private:
    std::vector<LoadScenario::Kernel> kernels_;
    SharedData data_;
    std::vector<MemoryFile> hostAnswers_;
    std::vector<partition::Kernel> shapes_;
    std::optional<Against> against_;
};

} // namespace tutti
