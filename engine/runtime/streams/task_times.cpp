// When the tasks on a device's streams began and ended, for tools and for the history.
#include "runtime/streams/collector.h"

namespace tutti::tasks {

// A mark is seen after it has passed, so the least lag so far is the best guess of how the two clocks differ. The guess
// is loosened as fast as they could drift apart.
void Collector::adjustClock(const Watched& watched) {
    constexpr std::int64_t drift = 10'000; // One part in so many.
    if (watched.deviceTime) {
        const std::int64_t lag = watched.seenAt - watched.deviceTime->count();
        const std::int64_t slack = (watched.seenAt - std::exchange(clockAdjustedAt_, watched.seenAt)) / drift;
        clockOffset_ = clockOffset_ ? std::min(*clockOffset_ + slack, lag) : lag;
    }
}

std::int64_t Collector::endOf(std::uint64_t task) const {
    const auto& [number, time] = recentEnds_[task % recentEnds_.size()];
    return number == task ? time : 0;
}

// Beside others a kernel lasts longer, so whoever reads a trace is also told its learnt time.
std::string Collector::detailsOfLaunch(const Job& job, std::size_t step) const {
    if (job.event.action == 0 || context_.info.type == DeviceType::Cpu) {
        return {};
    }
    return R"({"alone_ns":)" + std::to_string(job.optionFor(context_.index, step).timing->kernel.median().count()) +
           '}';
}

void Collector::begin(Watched& watched) {
    watched.begun = true;
    for (std::deque<Watched>& other : watched_) {
        if (!other.empty() && &other.front() != &watched && other.front().begun) {
            watched.alone = other.front().alone = false;
        }
    }
    const Batch& batch = watched.batch;
    if (batch.enqueuedAt == 0) {
        watched.startedAt = watched.passed ? watched.seenAt : profiling::now();
        return;
    }
    std::int64_t readyAt = 0;
    for (const std::uint64_t task : batch.after.latest) {
        readyAt = std::max(readyAt, endOf(task));
    }
    watched.startedAt = std::max({batch.enqueuedAt, readyAt, streamFreeAt_[batch.stream]});
    for (std::size_t stream = 0; stream < mostStreams; ++stream) { // Another's end may have been seen first.
        watched.alone = watched.alone && streamFreeAt_[stream] <= watched.startedAt;
    }
    Job& job = *batch.tasks.front().job;
    job.event.queue = static_cast<std::uint32_t>(firstStreamQueue + batch.stream);
    if (std::exchange(job.placedAhead, false)) {
        job.changedAt = std::clamp(readyAt, std::min(job.submittedAt, watched.startedAt), watched.startedAt);
        job.announce(profiling::Schedulable);
    }
    job.changedAt = watched.startedAt;
    if (job.task->steps.size() == 1) {
        job.startDetails = detailsOfLaunch(job, 0);
    }
    job.announce(profiling::Executing);
}

void Collector::end(Watched& watched) {
    const Batch& batch = watched.batch;
    const std::int64_t measured =
        watched.deviceTime ? watched.deviceTime->count() + clockOffset_.value_or(0) : watched.seenAt;
    const std::int64_t endedAt = std::max(std::min(measured, watched.seenAt), watched.startedAt + 1);
    streamFreeAt_[batch.stream] = endedAt;
    recentEnds_[batch.last % recentEnds_.size()] = {batch.last, endedAt};
    learnFrom(watched, Nanoseconds(endedAt - watched.startedAt));
    if (batch.enqueuedAt != 0) {
        batch.tasks.front().job->changedAt = endedAt;
        announceSteps(watched, endedAt);
    }
}

// A long kernel that had the device to itself gives a sample. A short one's time here is mostly the driver's and this
// thread's. But if it seems to have become long, that brings on the launch in which it is timed alone.
void Collector::learnFrom(const Watched& watched, Nanoseconds time) const {
    using namespace std::chrono_literals;
    const Batch& batch = watched.batch;
    const Job& job = *batch.tasks.front().job;
    Timing& timing = *job.optionFor(context_.index, 0).timing;
    if (timing.kernel.median() < 100us) {
        timing.sinceSample += time > 1ms ? time.count() : 0;
    } else if (watched.alone && batch.enqueuedAt != 0 && job.task->steps.size() == 1) {
        context_.machine.history.add(timing, &Timing::kernel, time);
    }
}

void Collector::announceSteps(const Watched& watched, std::int64_t endedAt) {
    const EnqueuedTask& task = watched.batch.tasks.front();
    profiling::Profiler& profiler = context_.machine.profiler;
    const std::vector<Step>& steps = task.job->task->steps;
    profiling::Event event = task.job->event;
    event.operation = profiling::Operation::Kernel;
    event.time = watched.startedAt;
    for (std::size_t step = 0; step < steps.size() && steps.size() > 1 && task.job->event.action != 0; ++step) {
        event.action = profiler.newAction();
        event.name = profiler.intern(steps[step].kernel->name);
        event.state = profiling::Executing;
        const std::string details = detailsOfLaunch(*task.job, step);
        event.details = details;
        profiler.emitEvent(event);
        event.details = {};
        const std::optional<Nanoseconds> time = step + 1 < steps.size() ? task.stepEnds[step]->time() : std::nullopt;
        event.time = time ? std::clamp(time->count() + clockOffset_.value_or(0), event.time, endedAt) : endedAt;
        event.state = profiling::Completed;
        profiler.emitEvent(event);
    }
}

} // namespace tutti::tasks
