#include "runtime/job.h"

#include "core/lists.h"
#include "core/text.h"
#include "runtime/kernels/side_by_side.h"
#include "runtime/memory/memory_state.h"
#include "runtime/streams/device_streams.h"
#include "trace/details.h"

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
std::uint64_t footprintOf(const std::vector<MemoryState*>& memories) {
    std::uint64_t bytes = 0;
    for (const MemoryState* memory : memories) {
        bytes += memory->size();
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

std::vector<MemoryState*> memoriesOf(std::span<const Step> steps) {
    std::vector<MemoryState*> memories;
    for (const Step& step : steps) {
        for (const runtime::Argument& argument : step.arguments) {
            if (MemoryState* memory = Inside::state(argument.memory)) {
                memories.push_back(memory);
            }
        }
    }
    std::ranges::sort(memories, {}, &MemoryState::serial);
    memories.erase(std::unique(memories.begin(), memories.end()), memories.end());
    return memories;
}

std::vector<BufferRange> buffersOf(const Step& step, const DeviceContext& context) {
    return listOf(step.arguments, [&](const runtime::Argument& argument) {
        return argument.isMemory() ? Inside::state(argument.memory)->rangeOn(context, Inside::touch(argument))
                                   : BufferRange();
    });
}

std::string detailsOfEnd(std::string_view task, const std::string& variant, const std::string& reason,
                         const std::string& error) {
    std::string details = R"({"task":)" + trace::jsonString(task);
    for (const auto& [key, text] : {std::pair("variant", &variant), {"placed", &reason}, {"error", &error}}) {
        if (!text->empty()) {
            details.append(",\"").append(key).append("\":").append(trace::jsonString(*text));
        }
    }
    return details + '}';
}

Job::Job(Machine& machine, std::shared_ptr<const TaskDraft> draft, DeviceMask allowed)
    : machine(machine), task(std::move(draft)), allowed(allowed & machine.all()), options_(task->steps.size()) {
    checkSteps(machine, *task);
    firstKernel = task->firstKernel() != nullptr ? task->firstKernel() - task->steps.data() : task->steps.size();
    for (DeviceMask rest = this->allowed; rest != 0; rest &= rest - 1) {
        DeviceContext& context = *machine.contexts[firstOf(rest)];
        candidates |= suits(context, nullptr) ? maskOf(context.index) : 0;
        // Host functions that are placed on a device keep their order there.
        firstExecutorOnly |= !context.isHost() && !hasKernel() && !isPrefetch() ? maskOf(context.index) : 0;
    }
    findWhereItEnqueues();
    urgent = task->priority > 0;
    explained = task->record != nullptr;
    if (machine.profiler.observed() && !isPrefetch()) { // Tools hear only of its copies.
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

bool Job::suits(DeviceContext& context, std::string* why) {
    const auto refuse = [why](const auto& cause) {
        if (why != nullptr) {
            *why = cause();
        }
        return false;
    };
    for (std::size_t place = 0; place < task->steps.size(); ++place) {
        const Step& step = task->steps[place];
        if (step.kind != Step::Kind::Kernel && step.kind != Step::Kind::Upload) {
            continue;
        }
        if (const std::uint64_t needed = context.isHost() ? 0 : footprintOf(memoriesOf({&step, 1}));
            needed > context.memory.limit()) {
            return refuse([&] {
                return fmt::format("{} holds {}, and it needs {}", context.info.id,
                                   counted(context.memory.limit(), "byte"), withThousands(needed));
            });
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
                Timing& timing =
                    executable->ownTiming
                        ? *executable->ownTiming
                        : machine.history.of(keyOf(step, *step.kernel->variants[variant], *executable, context));
                if (executable->expected.count() > 0 && timing.kernel.count() == 0) {
                    machine.history.seed(timing, executable->expected);
                }
                options_[place].push_back({context.index, variant, executable, &timing});
                firstExecutorOnly |= executable->wide ? maskOf(context.index) : 0;
            }
        }
        if (optionsOn(context.index, place).empty()) {
            return refuse([&] {
                return exists ? context.info.id + " cannot start a launch from an offset"
                              : fmt::format("{} has no code for kernel '{}'", context.info.id, step.kernel->name);
            });
        }
    }
    return true;
}

// A library's launches cannot be seen. A call that ends within a millisecond seldom fills a GPU.
Nanoseconds Option::busyTime(const Step& step) const {
    constexpr double filling = 1e-3;
    const double time = toSeconds(timing->kernel.median());
    return fromSeconds(time * executable->shareOfDevice(step).value_or(std::min(time / filling, 1.0)));
}

void Job::findWhereItEnqueues() {
    for (DeviceMask rest = task->hasOnlyKernels() ? candidates : 0; rest != 0; rest &= rest - 1) {
        const DeviceContext& context = *machine.contexts[firstOf(rest)];
        bool enqueues = context.streams && context.streams->takesTasks();
        for (std::size_t step = 0; enqueues && step < task->steps.size(); ++step) {
            enqueues = std::ranges::any_of(optionsOn(context.index, step),
                                           [](const Option& option) { return option.executable->enqueues; });
        }
        if (enqueues && memories.empty()) {
            memories = memoriesOf(task->steps);
        }
        if (enqueues && footprintOf(memories) <= context.memory.limit()) {
            enqueuesOn |= maskOf(context.index);
        }
    }
    if (enqueuesOn != 0) {
        task->signature(); // This thread has more time for it than the device's.
    }
}

const Option& Job::optionFor(std::size_t device, std::size_t step) const {
    const std::span<const Option> options = optionsOn(device, step);
    const auto same = std::ranges::find(options, chosen->variant, &Option::variant);
    const bool follows = same != options.end() &&
                         (step == firstKernel || task->steps[step].kernel->name == task->firstKernel()->kernel->name);
    return follows ? *same : options.front();
}

bool Job::isBrief() const {
    for (std::size_t step = 0; step < task->steps.size() && !isReplay(); ++step) {
        const auto isShort = [](const Option& option) {
            return option.timing->kernel.count() > 0 && option.timing->kernel.median() < DeviceStreams::lead;
        };
        const Step& own = task->steps[step];
        if (own.function ||
            (own.kernel && (enqueuesOn == 0 || !std::ranges::any_of(optionsOn(firstOf(enqueuesOn), step), isShort)))) {
            return false;
        }
    }
    return true;
}

Error Job::refusal() {
    std::vector<std::string> obstacles;
    for (const std::size_t device : devicesIn(allowed)) {
        suits(*machine.contexts[device], &obstacles.emplace_back());
    }
    return Error::badInput(fmt::format("no device can run task '{}': {}", task->title(),
                                       allowed != 0 ? join(obstacles, "; ")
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
    if (!explained) {
        return;
    }
    const bool ends = (state & (Completed | Failed | Killed)) != 0;
    const std::string variant =
        chosen != nullptr && ends ? task->firstKernel()->kernel->variants[chosen->variant]->name : "";
    const std::int64_t time = changedAt != 0 ? std::exchange(changedAt, 0) : now();
    if (state == PendingInputs) {
        submittedAt = time;
    }
    if (runtime::Record* record = task->record.get()) {
        record->state = state;
        if (state == Schedulable) {
            record->ready = time;
            record->taken = record->taken != 0 ? std::max(record->taken, time) : 0;
        } else if (state == Executing && record->started == 0) {
            record->started = time;
        } else if (ends) {
            record->ended = time;
            record->name = task->title();
            record->variant = variant;
            record->reason = std::move(reason);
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
    if (state == Executing) {
        told.details = startDetails;
    }
    std::string details;
    if (ends && !(machine.settings.recordsTellDetails && task->record)) {
        told.details = details =
            detailsOfEnd(task->title(), variant, task->record ? task->record->reason : reason, error);
    }
    machine.profiler.emitEvent(told);
}

} // namespace tutti::tasks
