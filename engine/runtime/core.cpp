#include "runtime/core.h"

#include "core/lists.h"
#include "runtime/graph_links.h"
#include "runtime/memory/memory_state.h"
#include "runtime/policies/learning.h"
#include "runtime/prefetches.h"
#include "trace/formats/formats.h"

namespace tutti::tasks {
namespace {

GraphLinks linksOf(const runtime::Graph& graph) {
    const std::vector<runtime::Task>& tasks = Inside::tasks(graph);
    std::vector<GraphNode> nodes(tasks.size());
    for (std::size_t task = 0; task < tasks.size(); ++task) {
        nodes[task].after = Inside::after(graph)[task];
        forEachTouch(*Inside::draft(tasks[task]), [&](const MemoryState& memory, const Touch& touch) {
            nodes[task].touches.emplace_back(reinterpret_cast<std::uintptr_t>(&memory), touch);
        });
    }
    try {
        return linkGraph(nodes);
    } catch (const Cycle& cycle) {
        throw Error::badInput(cycle.describe(
            [&](std::size_t task) { return fmt::format("'{}' ({})", Inside::draft(tasks[task])->title(), task); }));
    }
}

void plan(Machine& machine, const GraphLinks& links, std::vector<Submission>& submissions) {
    std::vector<std::size_t> places(links.nodeOrder.size());
    std::vector<PlannedJob> jobs;
    for (const std::size_t node : links.nodeOrder) {
        places[node] = jobs.size();
        PlannedJob& job = jobs.emplace_back();
        if (!links.isJoin(node)) {
            job = {submissions[node].job.get(), {}, submissions[node].placer->plans()};
        }
        for (const std::size_t before : links.predecessors[node]) {
            job.predecessors.push_back(places[before]);
        }
    }
    planGraph(machine, jobs);
    const bool ranked = std::ranges::any_of(submissions, [](const Submission& one) { return one.priority != 0; });
    for (std::size_t task = 0; task < submissions.size() && !ranked; ++task) {
        submissions[task].priority = jobs[places[task]].priority;
        submissions[task].job->urgent = jobs[places[task]].critical;
    }
}

} // namespace

Core::Core(const std::vector<DeviceInfo>& devices, const runtime::Options& options,
           std::function<void(const std::string&)> failed, const RuntimeSettings& settings)
    : machine(std::make_shared<Machine>(devices, options, settings)), policies(*machine), policy(options.policy),
      variantPolicy(options.variantPolicy), firstPlacer_(makeFirstPlacer()), anySelector_(makeFastestSelector()) {
    if (const auto file = environmentVariable(traceVariable)) {
        trace::checkTraceName(*file);
        recorder_.emplace(machine->profiler);
    }
    scheduler_.emplace(*machine, std::move(failed));
    replays_.emplace(machine, *scheduler_, *firstPlacer_, *anySelector_);
}

Core::~Core() {
    scheduler_.reset();
    replays_.reset();
    const auto warn = [](const std::exception& problem) {
        std::fprintf(stderr, "tutti: warning: %s\n", problem.what());
    };
    try {
        machine->close();
        if (const auto problem = machine->history.save()) {
            warn(*problem);
        }
        if (const auto file = environmentVariable(traceVariable); file && recorder_) {
            recorder_->save(*file);
        }
    } catch (const std::exception& problem) {
        warn(problem);
    }
}

void Core::refuseIfInherited() const {
    if (machine->isInherited()) {
        throw Error::badInput(
            "a forked child cannot use its parent's runtime, whose threads it does not have; make one "
            "of its own, or fork before the parent does");
    }
}

runtime::Memory Core::memory(std::size_t bytes, void* home) const {
    refuseIfInherited();
    return Inside::memory(std::make_shared<MemoryState>(machine, bytes, home), bytes);
}

runtime::Kernel Core::kernel(const std::string& name, std::vector<std::unique_ptr<Code>> variants) const {
    refuseIfInherited();
    return Inside::kernel(std::make_shared<KernelState>(machine, name, std::move(variants)));
}

void* Core::fetch(const runtime::Memory& memory) {
    void* address = nullptr;
    runtime::Task task("fetch");
    task.host([&](const runtime::Call& call) { address = call.address(0); }, {runtime::in(memory)});
    Submission submission = prepare(task.policy("heft"));
    submission.job->waitsForReaders = true;
    const Ending ending = scheduler().wait(scheduler().submit(submission));
    if (ending.state != profiling::Completed) {
        throw Error::failure("cannot fetch the memory: " +
                             (ending.error.empty() ? "its writer was cancelled" : ending.error));
    }
    return address;
}

void Core::bring(const runtime::Memory& memory, DeviceContext& context) const {
    refuseIfInherited();
    Mover mover;
    const Pins pins(context.keeper.memory, {Inside::state(memory)}, mover);
    Inside::state(memory)->acquire(context, Inside::touch(runtime::in(memory)), mover);
}

void Core::changed(const runtime::Memory& memory) {
    MemoryState* const state = Inside::state(memory);
    if (state == nullptr || &state->machine() != machine.get()) {
        throw Error::badInput("this runtime did not make the memory");
    }
    scheduler().forgetWriters(*state, Inside::offset(memory), memory.size());
    state->changedOnHost(Inside::offset(memory), memory.size());
}

Submission Core::prepare(const runtime::Task& task) {
    refuseIfInherited();
    std::shared_ptr<const TaskDraft> draft = Inside::draft(task);
    const DevicePlacement placement = policies.placement(draft->policy.empty() ? policy : draft->policy);
    const DeviceMask own = machine->select(draft->on);
    // The devices that a task names count for more than those of the runtime's policy.
    const bool overrules = draft->policy.empty() && (own & placement.devices) == 0;
    auto job = std::make_unique<Job>(*machine, draft, overrules ? own : own & placement.devices);
    if (job->candidates == 0) {
        throw job->refusal();
    }
    job->selector = &policies.selector(draft->variantPolicy.empty() ? variantPolicy : draft->variantPolicy);
    const DeviceMask devices = job->candidates;
    return {.after = draft->after,
            .job = std::move(job),
            .devices = devices,
            .placer = placement.placer,
            .priority = draft->priority,
            .hold = draft->held ? Hold::UntilReleased : Hold::No};
}

TaskId Core::submit(const runtime::Task& task) {
    Submission submission = prepare(task);
    return scheduler().submit(submission);
}

std::vector<TaskId> Core::submit(const runtime::Graph& graph) {
    refuseIfInherited();
    if (std::optional<std::vector<TaskId>> ids = replays_->submitKnown(graph)) {
        return std::move(*ids);
    }
    std::vector<Submission> submissions =
        listOf(Inside::tasks(graph), [&](const runtime::Task& task) { return prepare(task); });
    const GraphLinks links = linksOf(graph);
    if (std::ranges::any_of(submissions, [](const Submission& one) { return one.placer->plans(); })) {
        plan(*machine, links, submissions);
    }
    if (std::optional<std::vector<TaskId>> ids = replays_->submitPlanned(graph, links, submissions)) {
        return std::move(*ids);
    }
    std::vector<std::unique_ptr<Job>> prefetches = planPrefetches(*machine, links, submissions);
    std::vector<TaskId> ids(graph.size());
    std::vector<TaskId> after;
    for (const std::size_t task : links.order) {
        Submission& submission = submissions[task];
        submission.job->chosen = nullptr;
        if (!prefetches.empty() && prefetches[task]) {
            Submission prefetch{.devices = prefetches[task]->candidates,
                                .placer = firstPlacer_.get(),
                                .priority = submission.priority,
                                .paced = false};
            prefetch.job = std::move(prefetches[task]);
            prefetch.job->prefetchedBytes = submission.job->prefetchedBytes =
                std::make_shared<std::atomic<std::uint64_t>>();
            submission.job->prefetch = scheduler().submit(prefetch);
        }
        after.assign(submission.after.begin(), submission.after.end());
        for (const std::size_t before : Inside::after(graph)[task]) {
            after.push_back(ids[before]);
        }
        submission.after = after;
        submission.paced = task == links.order.front();
        ids[task] = scheduler().submit(submission);
    }
    return ids;
}

} // namespace tutti::tasks
