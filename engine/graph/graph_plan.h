// A project's task graph with its loops unrolled and its dependencies found. Planning runs none of the project's code.
#pragma once

#include "kernel/plan/argument_plan.h"
#include "project/project.h"
#include "runtime/graph_links.h"
#include "store/verification.h"

#include <set>

namespace tutti {

struct PlannedBuffer {
    /// Its name, type, length, tolerance, and contents unless they have a source.
    ArgumentSpec spec;
    std::optional<DataSource> contents;
    std::optional<DataSource> expected;
    std::vector<Value> indices;
    bool written = false;
    std::string startsOn; ///< Devices, of which the first holds it when a run begins. Empty for the host alone.
};

/// One of the project's kernels at one size.
struct KernelUse {
    std::size_t kernel = 0;
    NamedValues size;
    /// Buffers that depend on parameters are as the default configuration has them.
    std::vector<ArgumentSpec> arguments;
    std::array<std::size_t, 3> global{1, 1, 1}; ///< What policies see.
    Location where;                             ///< Of the first task that has it.
    /// The names of the arguments for which some task gives one of the graph's buffers.
    std::set<std::string> bound;
};

struct PlannedArgument {
    Access access = Access::Scalar;
    std::size_t buffer = 0;
    std::size_t offset = 0; ///< In bytes, as is the size.
    std::size_t size = 0;
    Bytes value; ///< With neither this nor a size, the kernel has a value or a buffer of its own.
};

struct PlannedStep {
    bool isFetch() const { return !use && arguments.size() == 1; }

    std::optional<std::size_t> use; ///< None for a copy or a fetch.
    /// As the kernel declares them, or a copy's source and target, or what is fetched.
    std::vector<PlannedArgument> arguments;
};

struct PlannedTask {
    /// The use of the first kernel that it launches, if it launches any.
    std::optional<std::size_t> firstUse() const;

    std::string name;
    Location where;
    std::string pointer; ///< To its entry in the project file.
    NamedValues variables;
    std::vector<PlannedStep> steps;
    /// Empty for the graph's.
    std::string policy;
    std::string variants;
    std::string devices;
    std::optional<Location> overriddenAt;
    std::vector<std::size_t> after; ///< Those that it names.
};

struct GraphPlan {
    static constexpr std::size_t maxTasks = 200'000;
    static constexpr std::size_t maxBuffers = 200'000;
    static constexpr std::size_t maxKernelUses = 1000;
    static constexpr std::size_t maxDependencies = 20'000'000;

    /// Refuses a project that has no graph. Settings replace the graph's sizes.
    static GraphPlan of(const Project& project, const std::vector<Setting>& settings = {},
                        const std::stop_token& stop = {});

    const ProjectKernel& kernelOf(std::size_t use) const { return project.kernels[uses[use].kernel]; }
    /// Its kernel's name, or "copy" or "fetch".
    std::string kindOf(const PlannedStep& step) const;
    /// That of its first kernel, or else of its first step.
    std::string kindOf(std::size_t task) const;
    /// "gemm(a = A[1, 0], alpha = -1)".
    std::string describe(const PlannedStep& step) const;
    /// The tasks that it waits for: all of them, or about `most`.
    std::vector<std::size_t> predecessorsOf(std::size_t task, std::size_t most = SIZE_MAX) const {
        return links.tasksFrom(task, links.predecessors, most);
    }
    /// The settings at which the graph's baseline runs. It must have one.
    std::vector<Setting> baselineSettings() const;
    bool verifies() const;
    Against verifiesAgainst() const;

    Project project;
    Space space; ///< Of the buffers' formulas.
    std::vector<Setting> settings;
    NamedValues size;
    std::vector<PlannedBuffer> buffers;
    std::vector<KernelUse> uses;
    std::vector<PlannedTask> tasks;
    /// The graph's own, with their expressions worked out.
    std::optional<ProjectExpression> policy;
    std::optional<ProjectExpression> variants;
    tasks::GraphLinks links; ///< What each task names, and what its buffers make it follow.
};

/// For a process that does little else than plan and run graphs. It makes many short-lived lists as long as the graph,
/// and having the system map each one's pages anew would cost more than filling them.
void keepFreedMemory();

} // namespace tutti
