// The requests with which a GraphWorker has a graph run.
//
// Users' kernels and plugins run in the worker, and never in the program that asked.
#pragma once

#include "graph/graph_kernels.h"
#include "plugin/plugin.h"
#include "worker/services.h"

namespace tutti {

/// Plans the graph again, opens the devices and fills the buffers.
struct LoadGraph {
    Path file;
    std::string text;
    std::vector<Setting> settings;
    std::string board; ///< The path of the RunBoard.
    std::vector<DeviceInfo> devices;
    GraphCode code;
    std::optional<GraphCode> referenceCode; ///< For a serial reference, if that is not the same.
    std::optional<AppliedPlan> plan;
    std::vector<Plugin> plugins;
    std::size_t cpuWorkers = 0;
    std::uint64_t memoryLimit = 0;
    Path history;
    std::optional<std::size_t> queues;

    TUTTI_FIELDS(file, text, settings, board, devices, code, referenceCode, plan, plugins, cpuWorkers, memoryLimit,
                 history, queues)
};

struct RunGraph {
    enum class Purpose {
        Checked,   ///< Its outputs are verified, and its events kept.
        Untimed,   ///< It warms up, or teaches the policies.
        Reference, ///< A serial run, whose outputs become the right answers.
        Trial      ///< A checked serial run, in which the tasks of one kernel go to its device.
    };

    struct Reply {
        GraphRun run;      ///< Without its events, and if it succeeded, without its tasks.
        std::string whole; ///< All of a checked run that is kept, encoded.
        std::vector<std::int64_t>
            times;        ///< Of each task that completed, in nanoseconds. The others have the highest number.
        std::string flaw; ///< Of the right answers.
        std::string historyProblem;

        TUTTI_FIELDS(run, whole, times, flaw, historyProblem)
    };

    Purpose purpose = Purpose::Checked;
    std::string policy = "ftf";
    std::string variants;
    std::string triedDevice;
    std::set<std::size_t> triedUses;
    Nanoseconds keptFrom{};  ///< A shorter run that succeeds is to be done again, so nobody will look at it.
    bool compresses = false; ///< Reply::whole is to be compressed, since many such will be held.

    bool isSerial() const { return purpose == Purpose::Reference || purpose == Purpose::Trial; }
    bool isChecked() const { return purpose == Purpose::Checked || purpose == Purpose::Trial; }

    TUTTI_FIELDS(purpose, policy, variants, triedDevice, triedUses, keptFrom, compresses)
};

/// Whether every kernel that `heft` may place in such a run has been timed on each device that it could choose.
struct AreTimesLearnt {
    using Reply = bool;
    RunGraph run;

    TUTTI_FIELDS(run)
};

/// Loads a plugin, to see that it works. It needs no graph.
struct TryPlugin {
    Plugin plugin;

    TUTTI_FIELDS(plugin)
};

void addGraphService(Services& services);

} // namespace tutti
