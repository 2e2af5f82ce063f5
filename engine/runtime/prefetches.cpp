#include "runtime/prefetches.h"

#include "runtime/memory/memory_state.h"

#include <set>

namespace tutti::tasks {
namespace {

/// A smaller copy takes less time than the task that would make it.
constexpr std::size_t leastPrefetchBytes = 256 << 10;

/// The devices that would be at most half full with all the memory of the tasks that are planned for them. On the
/// others, an early upload could evict what is needed sooner.
DeviceMask roomyDevices(const Machine& machine, std::span<const Submission> submissions) {
    std::vector<std::set<const MemoryState*>> memories(machine.contexts.size());
    std::vector<std::uint64_t> bytes(machine.contexts.size());
    for (const Submission& submission : submissions) {
        if (const std::optional<std::size_t> device = submission.job->plannedDevice) {
            const std::size_t keeper = machine.contexts[*device]->keeper.index;
            forEachTouch(*submission.job->task, [&](const MemoryState& memory, const Touch&) {
                bytes[keeper] += memories[keeper].insert(&memory).second ? memory.size() : 0;
            });
        }
    }
    DeviceMask roomy = 0;
    for (const auto& context : machine.contexts) {
        if (!context->isHost() && bytes[context->keeper.index] <= context->keeper.memory.limit() / 2) {
            roomy |= maskOf(context->index);
        }
    }
    return roomy;
}

/// What a task waits for, directly or not.
struct Waiting {
    DeviceMask devices = 0;       ///< All, for a task that has no planned device.
    bool forHostFunction = false; ///< Or a download. Either may fill the program's bytes without naming them.
};

std::vector<Waiting> waitsOf(const GraphLinks& links, std::span<const Submission> submissions) {
    std::vector<Waiting> waits(links.nodeOrder.size());
    for (const std::size_t node : links.nodeOrder) {
        Waiting& own = waits[node];
        for (const std::size_t before : links.predecessors[node]) {
            own.devices |= waits[before].devices;
            own.forHostFunction = own.forHostFunction || waits[before].forHostFunction;
            if (!links.isJoin(before)) {
                const Job& job = *submissions[before].job;
                const auto touchesProgram = [](const Step& step) {
                    return step.function || step.kind == Step::Kind::Download;
                };
                own.devices |= job.plannedDevice ? maskOf(*job.plannedDevice) : anyDevice;
                own.forHostFunction = own.forHostFunction || std::ranges::any_of(job.task->steps, touchesProgram);
            }
        }
    }
    return waits;
}

} // namespace

std::vector<std::unique_ptr<Job>> planPrefetches(Machine& machine, const GraphLinks& links,
                                                 std::span<const Submission> submissions) {
    const auto deviceOf = [&](std::size_t task) {
        const Submission& submission = submissions[task];
        return submission.job->plannedDevice ? maskOf(*submission.job->plannedDevice) : DeviceMask{0};
    };
    // Until it releases a task, the program may still be filling that task's inputs.
    const auto isHeld = [](const Submission& one) { return one.hold != Hold::No || !one.after.empty(); };
    if (std::ranges::all_of(links.order, [&](std::size_t task) { return deviceOf(task) == deviceOf(0); }) ||
        std::ranges::any_of(submissions, isHeld)) {
        return {};
    }
    const DeviceMask roomy = roomyDevices(machine, submissions);
    std::vector<std::unique_ptr<Job>> prefetches(submissions.size());
    const std::vector<Waiting> waits = waitsOf(links, submissions);
    std::set<const MemoryState*> written;
    std::set<std::tuple<DeviceMask, const MemoryState*, std::size_t, std::size_t>> asked;
    for (const std::size_t task : links.order) {
        const Job& job = *submissions[task].job;
        const DeviceMask device = deviceOf(task);
        const bool gains = (waits[task].devices & ~device) != 0 && !waits[task].forHostFunction;
        Step prefetch{.kind = Step::Kind::Prefetch};
        for (const Step& step : job.task->steps) {
            for (const runtime::Argument& argument : step.arguments) {
                const MemoryState* memory = Inside::state(argument.memory);
                const Touch touch = Inside::touch(argument);
                if (memory != nullptr && touch.reads && (device & roomy) != 0 && touch.size >= leastPrefetchBytes &&
                    !written.contains(memory) && asked.emplace(device, memory, touch.offset, touch.size).second &&
                    gains && memory->lackOn(*machine.contexts[firstOf(device)], touch.offset, touch.size).bytes > 0) {
                    prefetch.arguments.push_back(runtime::in(argument.memory));
                }
            }
        }
        forEachTouch(*job.task, [&](const MemoryState& memory, const Touch& touch) {
            if (touch.writes) {
                written.insert(&memory);
            }
        });
        if (!prefetch.arguments.empty()) {
            auto draft = std::make_shared<TaskDraft>();
            draft->steps.push_back(std::move(prefetch));
            prefetches[task] = std::make_unique<Job>(machine, std::move(draft), device);
        }
    }
    return prefetches;
}

} // namespace tutti::tasks
