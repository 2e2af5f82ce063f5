// The code behind a scenario's kernels: planned from their projects and compiled, for a worker to run.
#pragma once

#include "core/run_control.h"
#include "kernel/plan/loaded_arguments.h"
#include "partition/model/scenario.h"
#include "partition/on_device/scenario_service.h"
#include "store/verification.h"
#include "tune/inspection.h"

#include <functional>

namespace tutti {

/// Kernels with the same project, size and configuration have one code, which is compiled and calibrated once. Those of
/// them that are on one queue, and so never overlap, also have one instance of its buffers.
class RealKernels {
public:
    /// `progress` is told the share that is done.
    RealKernels(const partition::Scenario& scenario, DeviceInfo device, const RunControl& control,
                const std::function<void(double)>& progress);

    /// The files that these name last as long as this does.
    std::vector<LoadScenario::Instance> instances() const;
    /// By kernel. One that names no code has partition::nobody.
    const std::vector<std::size_t>& instanceOf() const { return instanceOf_; }
    /// The kernels of each code, in file order.
    const std::vector<std::vector<std::size_t>>& kernelsByCode() const { return kernelsByCode_; }

    /// Compiles another configuration for the kernel's instance.
    Variant reconfigure(std::size_t kernel, const Configuration& configuration);
    /// Takes over what the project and the compiler say: its workgroups, and their size, registers, local memory and
    /// bytes.
    void describe(std::size_t kernel, partition::Kernel& entry) const;
    /// The weakest of the kernels' checks, if any has one.
    std::optional<Against> verifiesAgainst() const { return against_; }

private:
    struct Code {
        Location where;
        std::unique_ptr<Inspection> inspection;
        std::unique_ptr<LoadedArguments> arguments;
        LoadScenario::Instance loaded;
    };

    struct Instance {
        std::size_t code = 0;
        partition::Kernel shape;
        SharedData data; ///< Of the buffers that depend on its configuration.
    };

    void sortKernels(const partition::Scenario& scenario);

    DeviceInfo device_;
    const RunControl& control_;
    std::vector<Code> codes_;
    std::vector<Instance> instances_;
    std::vector<std::size_t> instanceOf_;
    std::vector<std::vector<std::size_t>> kernelsByCode_;
    std::vector<MemoryFile> hostAnswers_;
    std::optional<Against> against_;
};

} // namespace tutti
