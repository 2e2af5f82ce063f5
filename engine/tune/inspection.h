// One configuration of a project, by hand: the calls behind `tutti inspect` and the window's details pane.
#pragma once

#include "project/plan/plan.h"
#include "tune/trial.h"

namespace tutti {

class Inspection {
public:
    /// With no `size`, the project's first. `values` replace those of the default configuration.
    Inspection(const Project& project, const std::string& kernel, DeviceInfo device,
               const std::optional<NamedValues>& size, const std::vector<Setting>& settings, const NamedValues& values,
               const RunControl& control);

    const TuningTask& task() const { return task_; }
    const Path& folder() const { return folder_; }
    const Configuration& configuration() const { return configuration_; }

    /// To be run in the project's folder.
    std::string compileCommand() const;
    /// The result has the compiler's log and the resources, but no samples. CUDA and HIP also compile for a preset.
    FullResult compile() const;
    /// It has one result.
    Trials run() const;
    /// PTX or assembly.
    std::string assembly() const;

private:
    DeviceInfo device_;
    Path folder_;
    const RunControl& control_;
    TuningTask task_;
    Configuration configuration_;
};

} // namespace tutti
