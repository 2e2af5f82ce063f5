// A project's stored experiments, and the tasks that would measure them again.
#pragma once

#include "kernel/plan/task.h"
#include "project/project.h"
#include "store/result_reader.h"

namespace tutti {

/// Each part narrows the choice, unless it is empty.
struct ExperimentChoice {
    std::string kernel;
    std::string device;
    NamedValues size; ///< It need not have all of a size's names.

    bool isEmpty() const { return kernel.empty() && device.empty() && size.empty(); }
    bool allows(const std::string& kernelName, const std::string& deviceId, const NamedValues& wholeSize) const;
    bool allows(const Experiment& one) const { return allows(one.kernel, one.device.id, one.size); }
};

/// With the size, the settings, the cache state and the samples of its last sweep.
TuningTask taskOfExperiment(const Project& project, const Experiment& experiment);

/// Whether the task has the source and the parameters with which the experiment was tuned.
bool isUpToDate(const Experiment& experiment, const TuningTask& task);

/// In the order of the task's parameters. Nothing unless the space has it.
std::optional<Configuration> validIn(const Space& space, const NamedValues& values);

} // namespace tutti
