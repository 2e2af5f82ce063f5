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
    std::vector<bool> waitsElsewhere(submissions.size());
    std::set<const MemoryState*> written;
    std::set<std::tuple<DeviceMask, const MemoryState*, std::size_t, std::size_t>> asked;
    for (const std::size_t task : links.order) {
        constexpr std::size_t mostLookedAt = 16;
        const Job& job = *submissions[task].job;
        const DeviceMask device = deviceOf(task);
        waitsElsewhere[task] =
            std::ranges::any_of(links.tasksFrom(task, links.predecessors, mostLookedAt), [&](std::size_t before) {
                return deviceOf(before) != device || waitsElsewhere[before];
            });
        Step prefetch{.kind = Step::Kind::Prefetch};
        for (const Step& step : job.task->steps) {
            for (const runtime::Argument& argument : step.arguments) {
                const MemoryState* memory = Inside::state(argument.memory);
                const Touch touch = Inside::touch(argument);
                if (memory != nullptr && touch.reads && (device & roomy) != 0 && touch.size >= leastPrefetchBytes &&
                    !written.contains(memory) && asked.emplace(device, memory, touch.offset, touch.size).second &&
                    waitsElsewhere[task] &&
                    memory->lackOn(*machine.contexts[firstOf(device)], touch.offset, touch.size).bytes > 0) {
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
