#include "runtime/replay/replays.h"

#include "runtime/streams/device_streams.h"

namespace tutti::tasks {
namespace {

constexpr std::size_t mostGraphsKept = 16;
constexpr std::size_t leastReplayedTasks = 4;
/// A graph whose tasks could go elsewhere is planned again after so many replays.
constexpr std::size_t replaysPerPlan = 64;

bool mayBeReplayed(const TaskDraft& task) {
    return task.hasOnlyKernels() && !task.held && !task.record && task.after.empty();
}

/// The device that the job is sure to go to, if the job's code there can be replayed. It also chooses the variant.
std::optional<std::size_t> replayingDevice(const Submission& submission) {
    Job& job = *submission.job;
    const DeviceMask devices = job.plannedDevice ? maskOf(*job.plannedDevice) : submission.devices;
    if (!std::has_single_bit(devices) || (job.enqueuesOn & devices) == 0 || submission.placer->isOutside() ||
        job.isProbing()) {
        return std::nullopt;
    }
    const std::size_t device = firstOf(devices);
    const std::span<const Option> options = job.optionsOn(device);
    const auto isLearnt = [](const Option& option) { return option.timing->learnt(); };
    if (options.size() > 1 &&
        (job.selector->isOutside() || (job.selector->learns() && !std::ranges::all_of(options, isLearnt)))) {
        return std::nullopt;
    }
    job.chosen = &job.selector->likely(options);
    for (std::size_t step = 0; step < job.task->steps.size(); ++step) {
        const Option& option = job.optionFor(device, step);
        if (!option.executable->replayable || !option.executable->hasRun || !option.timing->learnt() ||
            option.timing->kernel.median() >= DeviceStreams::lead) {
            return std::nullopt;
        }
    }
    return device;
}

} // namespace

Replays::Replays(std::shared_ptr<Machine> machine, Scheduler& scheduler, Placer& placer, Selector& selector)
    : machine_(std::move(machine)), scheduler_(scheduler), placer_(placer), selector_(selector),
      enabled_(machine_->settings.replays && std::ranges::any_of(machine_->contexts, [](const auto& context) {
                   return context->streams && context->streams->takesTasks() &&
                          capabilitiesOf(context->info).hasLaunchGraphs;
               })) {}

Replays::Entry* Replays::find(const runtime::Graph& graph, std::optional<std::size_t>& hash) {
    // A tool is told each task's own times, which a replay does not have.
    if (!enabled_ || machine_->profiler.observed() || graph.size() < leastReplayedTasks) {
        return nullptr;
    }
    std::size_t combined = 0;
    for (const runtime::Task& task : Inside::tasks(graph)) {
        const TaskDraft& draft = Inside::peek(task);
        if (!mayBeReplayed(draft)) {
            return nullptr;
        }
        combined = combined * 31 + draft.signature().hash;
    }
    hash = combined;
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        std::string_view rest = entry.signatures;
        const auto comesNext = [&](const runtime::Task& task) {
            const std::string& own = Inside::peek(task).signature().bytes;
            return std::exchange(rest, rest.substr(std::min(own.size(), rest.size()))).starts_with(own);
        };
        return entry.hash == combined && entry.after == Inside::after(graph) &&
               std::ranges::all_of(Inside::tasks(graph), comesNext);
    });
    if (found == entries_.end()) {
        return nullptr;
    }
    entries_.splice(entries_.begin(), entries_, found);
    if (madeInHope_ == combined) {
        madeInHope_.reset();
    }
    return &entries_.front();
}

// A group waits, and is killed, as a whole. So nothing may be pending that could keep some of its tasks waiting for
// long, and none of them may be about to inherit a failure.
bool Replays::isUndisturbed(Entry& entry) {
    const Scheduler::Outlook outlook = scheduler_.outlook();
    return std::exchange(entry.faults, outlook.faults) == outlook.faults && outlook.allEndSoon;
}

std::optional<std::vector<TaskId>> Replays::submitKnown(const runtime::Graph& graph) {
    std::unique_lock lock(mutex_);
    std::optional<std::size_t> hash;
    Entry* const entry = find(graph, hash);
    if (entry == nullptr || entry->groups.empty() || entry->replaysLeft == 0 ||
        !std::ranges::all_of(entry->groups, &ReplayGroup::isUsable)) {
        return std::nullopt;
    }
    if (const Scheduler::Outlook outlook = scheduler_.outlook();
        outlook.faults != entry->faults || !outlook.allEndSoon) {
        return std::nullopt;
    }
    --entry->replaysLeft;
    return submit(*entry, graph, lock);
}

std::optional<std::vector<TaskId>> Replays::submitPlanned(const runtime::Graph& graph, const GraphLinks& links,
                                                          std::span<const Submission> submissions) {
    std::unique_lock lock(mutex_);
    std::optional<std::size_t> hash;
    Entry* entry = find(graph, hash);
    if (!hash) {
        return std::nullopt;
    }
    const bool isNew = entry == nullptr;
    if (isNew) {
        entries_.resize(std::min(entries_.size(), mostGraphsKept - 1));
        entry = &entries_.emplace_front(Entry{.hash = *hash});
        entry->after = Inside::after(graph);
        for (const runtime::Task& task : Inside::tasks(graph)) {
            entry->signatures += Inside::peek(task).signature().bytes;
        }
    }
    std::optional<std::size_t> device = replayingDevice(submissions.front());
    std::vector<Executable*> code;
    bool allRepeat = true;
    bool hasChoices = false;
    for (const Submission& submission : submissions) {
        if (!device || replayingDevice(submission) != device) {
            device.reset();
            break;
        }
        const Job& job = *submission.job;
        for (std::size_t step = 0; step < job.task->steps.size(); ++step) {
            code.push_back(job.optionFor(*device, step).executable);
        }
        allRepeat = allRepeat && machine_->contexts[*device]->streams->collector().hasCompleted(*job.task);
        hasChoices = hasChoices || !std::has_single_bit(submission.devices) || job.optionsOn(*device).size() > 1;
    }
    const bool undisturbed = isUndisturbed(*entry);
    const bool stays = !hasChoices || entry->device == device;
    if (entry->device != device || entry->code != code) {
        entry->groups.clear();
    }
    entry->device = device;
    entry->code = std::move(code);
    // A new graph whose tasks have all run before belongs to a program that repeats itself, and is likely to come
    // again.
    const bool inHope = isNew && allRepeat && !madeInHope_;
    if (!device || !capabilitiesOf(machine_->contexts[*device]->info).hasLaunchGraphs || !undisturbed || !stays ||
        (isNew && !inHope)) {
        return std::nullopt;
    }
    if (entry->groups.empty()) {
        entry->groups = ReplayGroup::divide(machine_, *device, links, submissions);
    }
    if (entry->groups.empty() || !std::ranges::all_of(entry->groups, &ReplayGroup::isUsable)) {
        return std::nullopt;
    }
    if (inHope) {
        madeInHope_ = hash;
    }
    entry->replaysLeft = hasChoices ? replaysPerPlan : SIZE_MAX;
    return submit(*entry, graph, lock);
}

std::vector<TaskId> Replays::submit(Entry& entry, const runtime::Graph& graph, std::unique_lock<std::mutex>& lock) {
    const std::vector<ReplayGroup> groups = entry.groups; // Submitting may wait, and a task may submit meanwhile.
    const DeviceMask device = maskOf(entry.device.value_or(0));
    lock.unlock();
    std::vector<TaskId> ids(graph.size());
    std::vector<TaskId> after;
    for (const ReplayGroup& group : groups) {
        const std::span<const std::size_t> tasks = group.tasks();
        Submission submission{.after = after, .devices = device, .placer = &placer_, .paced = after.empty()};
        submission.job = std::make_unique<Job>(*machine_, group.draftFor(graph), device);
        submission.job->selector = &selector_;
        submission.earlierIds = static_cast<std::uint16_t>(tasks.size() - 1);
        const TaskId last = scheduler_.submit(submission);
        for (std::size_t place = 0; place < tasks.size(); ++place) {
            ids[tasks[place]] = NodeTable::idBefore(last, tasks.size() - 1 - place);
        }
        after = {last};
    }
    return ids;
}

} // namespace tutti::tasks
