#include "runtime/job.h"

#include "core/lists.h"
#include "core/text.h"
#include "runtime/kernels/side_by_side.h"
#include "runtime/memory/memory_state.h"

#include <fmt/format.h>

namespace tutti::tasks {
namespace {

void checkSteps(const Machine& machine, const TaskDraft& task) {
    for (const Step& step : task.steps) {
        const auto foreign = [&](const runtime::Argument& argument) {
            const MemoryState* memory = Inside::state(argument.memory);
            return argument.isMemory() && (memory == nullptr || &memory->machine() != &machine);
        };
        if ((step.kernel && step.kernel->machine.get() != &machine) || std::ranges::any_of(step.arguments, foreign)) {
            throw Error::badInput(
                fmt::format("task '{}' uses memory or a kernel that this runtime did not make", task.title()));
        }
        if (!step.sides.empty() || std::ranges::any_of(step.arguments, &runtime::Argument::isPipe)) {
            checkSides(machine, step);
        }
    }
}

/// A device holds a whole buffer, however little of it a step uses.
std::uint64_t footprintOf(const Step& step) {
    std::vector<const MemoryState*> seen;
    std::uint64_t bytes = 0;
    for (const runtime::Argument& argument : step.arguments) {
        const MemoryState* memory = Inside::state(argument.memory);
        if (memory != nullptr && !contains(seen, memory)) {
            bytes += seen.emplace_back(memory)->size();
        }
    }
    return bytes;
}

History::Key keyOf(const Step& step, const Code& code, const Executable& executable, const DeviceContext& context) {
    const auto& global = step.range.global;
    History::Key key{step.kernel->name, code.name, executable.hash, context.identity,
                     static_cast<std::int64_t>(global[0] * global[1] * global[2])};
    for (const runtime::Argument& argument : step.arguments) {
        key.bytes += static_cast<std::int64_t>(argument.memory.size());
    }
    return key;
}

profiling::Operation operationOf(const TaskDraft& task) {
    using enum profiling::Operation;
    const Step::Kind kind = task.steps.empty() ? Step::Kind::Host : task.steps.front().kind;
    if (task.steps.size() > 1 || kind > Step::Kind::Host) {
        return Annotation; // Its steps are actions of their own.
    }
    return kind == Step::Kind::Kernel ? Kernel : HostWork;
}

} // namespace

Job::Job(Machine& machine, std::shared_ptr<const TaskDraft> draft, DeviceMask allowed)
    : machine(machine), task(std::move(draft)), allowed(allowed & machine.all()), options_(task->steps.size()) {
    checkSteps(machine, *task);
    firstKernel = task->firstKernel() != nullptr ? task->firstKernel() - task->steps.data() : task->steps.size();
    for (DeviceMask rest = this->allowed; rest != 0; rest &= rest - 1) {
        DeviceContext& context = *machine.contexts[firstOf(rest)];
        if (std::string obstacle = obstacleOn(context); obstacle.empty()) {
            candidates |= maskOf(context.index);
        } else {
            obstacles_.push_back(std::move(obstacle));
        }
        // Host functions that are placed on a device keep their order there.
        firstExecutorOnly |= !context.isHost() && !hasKernel() ? maskOf(context.index) : 0;
    }
    explained = task->record != nullptr;
    if (machine.profiler.observed()) {
        const bool named = hasKernel() && task->steps.size() == 1;
        event = {.operation = operationOf(*task),
                 .name = machine.profiler.intern(named ? task->steps.front().kernel->name : task->title()),
                 .user = task->user};
        event.action = machine.profiler.newAction();
        explained = true;
    }
}

Job::~Job() {
    for (Timing* timing : probes_) {
        --timing->probing;
        std::int64_t underWay = -1; // It may have been cancelled before it could teach anything.
        timing->passedOver.compare_exchange_strong(underWay, 0);
    }
}

std::string Job::obstacleOn(DeviceContext& context) {
    for (std::size_t place = 0; place < task->steps.size(); ++place) {
        const Step& step = task->steps[place];
        if (step.kind != Step::Kind::Kernel && step.kind != Step::Kind::Upload) {
            continue;
        }
        if (!context.isHost() && footprintOf(step) > context.memory.limit()) {
            return fmt::format("{} holds {}, and it needs {}", context.info.id, counted(context.memory.limit(), "byte"),
                               withThousands(footprintOf(step)));
        }
        if (!step.kernel) {
            continue;
        }
        const auto& executables = step.kernel->executablesFor(context, step);
        bool exists = false;
        for (std::size_t variant = 0; variant < executables.size(); ++variant) {
            Executable* executable = executables[variant].get();
            exists = exists || executable != nullptr;
            if (executable != nullptr && executable->accepts(step.range)) {
                Timing& timing = machine.history.of(keyOf(step, *step.kernel->variants[variant], *executable, context));
                if (executable->expected.count() > 0 && timing.kernel.count() == 0) {
                    machine.history.seed(timing, executable->expected);
                }
                options_[place].push_back({context.index, variant, executable, &timing});
                firstExecutorOnly |= executable->wide ? maskOf(context.index) : 0;
            }
        }
        if (optionsOn(context.index, place).empty()) {
            return exists ? context.info.id + " cannot start a launch from an offset"
                          : fmt::format("{} has no code for kernel '{}'", context.info.id, step.kernel->name);
        }
    }
    return {};
}

Error Job::refusal() const {
    return Error::badInput(fmt::format("no device can run task '{}': {}", task->title(),
                                       allowed != 0 ? join(obstacles_, "; ")
                                                    : fmt::format("it is allowed only on '{}', and the devices are {}",
                                                                  task->on, machine.idsOf(anyDevice))));
}

std::span<const Option> Job::optionsOn(std::size_t device, std::size_t step) const {
    if (step >= options_.size()) {
        return {};
    }
    const auto found = std::ranges::equal_range(options_[step], device, {}, &Option::device);
    return {found.begin(), found.end()};
}

void Job::probe(Timing& timing) {
    if (!contains(probes_, &timing)) {
        ++probes_.emplace_back(&timing)->probing;
    }
}

void Job::announce(profiling::State state, std::span<const std::uint64_t> after, const std::string& error) {
    using namespace profiling;
    const bool ends = (state & (Completed | Failed | Killed)) != 0;
    const std::string variant =
        chosen != nullptr && explained ? task->firstKernel()->kernel->variants[chosen->variant]->name : "";
    const std::int64_t time = !explained ? 0 : ends && computedAt != 0 ? computedAt : now();
    if (runtime::Record* record = task->record.get()) {
        record->state = state;
        if (state == Schedulable) {
            record->ready = time;
        } else if (state == Executing && record->started == 0) {
            record->started = time;
        } else if (ends) {
            record->ended = time;
            record->name = task->title();
            record->variant = variant;
            record->reason = reason;
            record->error = error;
        }
    }
    if (event.action == 0) {
        return;
    }
    profiling::Event told = event;
    told.state = state;
    told.after = after;
    told.time = time;
    std::string details;
    if (ends) {
        Json object{{"task", task->title()}};
        for (const auto& [key, text] : {std::pair("variant", &variant), {"placed", &reason}, {"error", &error}}) {
            if (!text->empty()) {
                object[key] = *text;
            }
        }
        told.details = details = dumpJson(object);
    }
    machine.profiler.emitEvent(told);
}

} // namespace tutti::tasks
