// Compiles a space for a device that need not be here, into a folder that can be moved: `tutti stage`.
#pragma once

#include "core/run_control.h"
#include "project/project.h"

namespace tutti {

class MpiJob;

struct StageRequest {
    DeviceInfo target;
    Path folder;
    std::string kernel; ///< Empty for the project's first.
    std::vector<Setting> settings;
    std::optional<std::size_t> sample; ///< So many configurations at each size, drawn at random. Else all.
    std::uint64_t seed = 0;
    std::optional<Nanoseconds> compileLimit;
    unsigned compileJobs = 0; ///< For each rank. 0 is one for each core.
    MpiJob* mpiJob = nullptr;
    std::function<void(std::size_t done, std::size_t total)> progress;
    std::function<void(const Warning&)> warning;
};

struct StageOutcome {
    std::size_t configurations = 0;
    /// These count variants. Configurations that differ only in their launch or size share one.
    std::size_t compiled = 0;
    std::size_t reused = 0; ///< The folder had them already.
    std::size_t failed = 0; ///< Of both.
    std::string firstFailure;

    bool useless() const { return failed == compiled + reused; }
    std::string whyUseless() const;
    /// The counts, and what to do next.
    std::string describe(const StageRequest& request) const;
};

/// A preset such as "h100", an architecture such as "sm_86" or "gfx942", or a processor as -march names it.
DeviceInfo stagingTarget(const std::string& name);

/// Into a folder that is new, empty or staged. After a stop, the same request goes on.
StageOutcome stageProject(const Project& project, const StageRequest& request, RunControl& control);

} // namespace tutti
