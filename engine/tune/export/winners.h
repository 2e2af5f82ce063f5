// The winners of a project or database, gathered for use in an application.
#pragma once

#include "core/run_control.h"
#include "project/project.h"
#include "store/records.h"

namespace tutti {

struct Winner {
    Experiment experiment;
    FullResult result;
    Verification verification; ///< It is verified only with the source as it is now.
};

/// One kernel on one device.
struct DeviceWinners {
    std::vector<Winner> sizes;
    /// With several sizes: the configuration that has run correctly on every one, and is best over them all.
    std::optional<Winner> common;
    double commonSlowdown = 1; ///< At worst, against a size's own winner, in its objective.

    bool isTriton() const { return sizes.front().experiment.conditions.value("language", "") == "triton"; }
};

struct WinnerRequest {
    std::optional<Project> project; ///< Without it nothing can be run, so only stored results count.
    Path database;
    std::string kernel; ///< These three narrow the choice unless they are empty.
    std::string device;
    NamedValues size;
    /// Either replaces the last sweep's goal. The project's limits hold in any case.
    std::vector<std::string> objectives;
    std::vector<std::string> limits;
    /// Asked, with a sentence on what is to run, before any of the project's code does. Without it, none runs.
    std::function<bool(const std::string&)> mayRun;
};

/// Runs each size's winner on the other sizes, where that is not stored, the device is here and the request allows
/// it. Refuses if there is no winner at all.
std::vector<DeviceWinners> collectWinners(const WinnerRequest& request, const RunControl& control,
                                          const std::function<void(const Warning&)>& warn);

} // namespace tutti
