// Runs a project's graph, or compares policies on it, in a worker process.
#pragma once

#include "core/run_control.h"
#include "graph/comparison.h"
#include "graph/graph_kernels.h"
#include "graph/run_board.h"
#include "plugin/library.h"

namespace tutti {

struct RunRequest {
    std::vector<Setting> settings;
    std::string devices; ///< As Options::devices.
    /// Each replaces the graph's, for the tasks that have none of their own. Default: the graph's.
    std::vector<std::string> policies;
    std::string variants;
    std::size_t repeats = 1;
    /// Beside those that are installed.
    std::vector<Path> plugins;
    std::size_t cpuWorkers = 0;
    std::uint64_t memoryLimit = 0;
    std::optional<Path> history; ///< Default: the cache's.
    std::optional<Nanoseconds> timeout;
    bool untuned = false; ///< Kernels run in their default configurations, even where they have winners.
    /// It divides one of the devices, and places the tasks that it names.
    std::optional<partition::Scenario> plan;
    std::vector<std::string> onlyVariants; ///< For a baseline, the names of its implementations.
};

struct RunProgress {
    std::string phase; ///< "Compiling", or "heft, run 2 of 5".
    std::size_t done = 0;
    std::size_t total = 0;
    std::vector<std::string> devices;
    std::vector<TaskStatus> tasks; ///< Empty unless they are running.
};

struct RunListener {
    std::function<void(const RunProgress&)> progress = [](const RunProgress&) {};
    std::function<void(const Warning&)> warning = [](const Warning&) {};
    std::function<void(const std::string&)> printed = [](const std::string&) {};
};

/// A failure, a crash, an endless loop or a wrong result is part of the answer, and ends only that policy's runs. With
/// several policies or repeats, an untimed run comes first, and then the policies take turns.
GraphComparison runGraph(const GraphPlan& plan, const RunRequest& request, const RunControl& control,
                         const RunListener& listener = {});

/// Runs the graph task by task, with every other kernel in its default configuration unless its winner has passed this
/// test. Gives what went wrong, if anything did. Refuses a graph whose right answers prove nothing.
std::optional<std::string> faultInGraph(const GraphPlan& plan, const std::string& devices, const KernelTrial& trial,
                                        const RunControl& control);

/// What a request comes to, once plugins have been found and every policy's text has been checked.
struct RunPolicies {
    std::vector<std::string> policies;
    std::string variants;
    std::vector<Plugin> plugins;
};
RunPolicies resolvePolicies(const GraphPlan& plan, const RunRequest& request, const RunListener& listener);

/// The policies that a comparison takes when none is named: the built-in ones.
std::vector<std::string> usualPolicies();
/// The plugins that come with Tutti or lie in the project's folder, and that hold a policy which the graph names and
/// which is not among `installed`. None of their code runs.
std::vector<Plugin> pluginsWantedBy(const GraphPlan& plan, std::span<const Plugin> installed);

/// Builds a source or reads a library, and then loads it in a worker, to see that it works.
Plugin checkPlugin(const Path& file, const std::stop_token& stop = {});

} // namespace tutti
