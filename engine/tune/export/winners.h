// The winners of a project or database, gathered for use in an application.
#pragma once

#include "core/run_control.h"
#include "project/project.h"
#include "store/records.h"
#include "tune/quick_time.h"
#include "tune/stored_task.h"

namespace tutti {

struct Winner {
    Experiment experiment;
    FullResult result;
    Verification verification; ///< It is verified only with the source as it is now.
    QuickTime quickTime;
};

/// A configuration's launches and the lengths of its buffers, as C expressions of `tutti_sizes[]`.
struct LaunchInC {
    struct Step {
        std::array<std::string, 3> grid;
        std::array<std::string, 3> block;
        std::string sharedBytes;
    };

    std::vector<std::string> exclusions; ///< Where any is true, the configuration must not be used.
    std::vector<Step> steps;             ///< Empty on the host.
    std::map<std::string, std::string> lengths;
};

/// A few configurations that together are near the best on every tuned size, and what picks one for any other size.
struct SizeRule {
    static constexpr std::size_t mostChoices = 6;
    /// A value for each axis.
    using Size = std::vector<std::int64_t>;

    struct Choice {
        Winner winner; ///< Without what depends on the size.
        LaunchInC launch;
        /// At each tuned size: its slowdown against the winner, or 0 where the space does not have it.
        std::vector<double> slowdowns;
        std::vector<double> blocks; ///< Likewise, in its grid. Empty unless it is one launch on a GPU.
        /// These two narrow it beyond the space's conditions, where a check has failed or could not be run.
        Size multiples;
        bool onlyTunedSizes = false;
        std::vector<Size> checkedAt; ///< Sizes that were not tuned, and at which it has run correctly.
    };

    std::vector<std::string> axes; ///< The names of the sizes that vary. They are whole numbers above 0.
    NamedValues fixed;             ///< The other sizes, which had one value throughout.
    std::vector<Size> tunedSizes;
    std::vector<Choice> choices;

    /// Geometric, of the best choice at each tuned size.
    double meanSlowdown() const;
    NamedValues named(const Size& size) const;
    /// The greatest, of each axis over the tuned sizes.
    Size commonDivisors() const;
};

/// One kernel on one device.
struct DeviceWinners {
    std::vector<Winner> sizes;
    /// With several sizes: the configuration that has run correctly on every one, and is best over them all.
    std::optional<Winner> common;
    double commonSlowdown = 1; ///< At worst, against a size's own winner, in its objective.
    std::optional<SizeRule> rule;

    bool isTriton() const { return sizes.front().experiment.conditions.value("language", "") == "triton"; }
};

struct WinnerRequest {
    std::optional<Project> project; ///< Without it nothing can be run, so only stored results count.
    Path database;
    ExperimentChoice choice;
    /// Either replaces the last sweep's goal. The project's limits hold in any case.
    std::vector<std::string> objectives;
    std::vector<std::string> limits;
    bool withRule = true;    ///< Whether to look for a rule for other sizes.
    bool forRegress = false; ///< Whether to time a CPU's winners again, for a steadier QuickTime.
    /// Asked, with a sentence on what is to run, before any of the project's code does. Without it, none runs.
    std::function<bool(const std::string&)> mayRun;
};

/// Runs each size's winner on the other sizes, and a rule's choices between them, if the device is here and the request
/// allows it. Refuses if there is no winner at all.
std::vector<DeviceWinners> collectWinners(const WinnerRequest& request, const RunControl& control,
                                          const std::function<void(const Warning&)>& warn);

} // namespace tutti
