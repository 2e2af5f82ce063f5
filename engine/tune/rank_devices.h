// Shares out a job's devices among its ranks.
#pragma once

#include "kernel/remote/remote_workspace.h"
#include "tune/sweep.h"

namespace tutti {

struct RankFacts {
    std::string host;
    std::vector<int> cores;          ///< Those that it may use.
    std::vector<DeviceInfo> devices; ///< Those that can run the kernel, best first.
};

struct RankAssignment {
    /// Devices that are alike, with the rank that drives each.
    struct Group {
        DeviceInfo device; ///< That their results are stored under.
        std::vector<std::pair<std::size_t, std::string>> members;
    };

    std::vector<Group> groups;
    std::vector<std::string> warnings;
};

/// Each GPU goes to one of the ranks that see it, and each rank has its node's processor. `wanted` holds ids, back ends
/// or "all". With none, it is the best kind of device that any rank has.
RankAssignment assignDevices(const std::vector<RankFacts>& ranks, const std::vector<std::string>& wanted);

/// Asks each rank what it has of those back ends, or else of all.
std::vector<RankFacts> surveyRanks(const MpiJob& job, const SurveyMachine& survey, RunControl& control);
/// Readies the ranks for a project. 0 jobs is each one's share of the cores.
std::vector<std::shared_ptr<RemoteWorkspace>> openWorkspaces(const MpiJob& job, const std::vector<RankFacts>& ranks,
                                                             const Path& folder, unsigned compileJobs);

std::vector<std::unique_ptr<MeasureQueue>> queuesOfMpiJob(const SweepOptions& options, RunControl& control,
                                                          const std::function<void(const Warning&)>& warn);

} // namespace tutti
