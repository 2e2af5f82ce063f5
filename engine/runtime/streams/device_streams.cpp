#include "runtime/streams/device_streams.h"

#include "core/spinning.h"

namespace tutti::tasks {
namespace {

using namespace std::chrono_literals;
using MarkUse = Stream::MarkUse;

/// A kernel whose learnt time is below this, launch and wait included, gains nothing from a stream of its own.
constexpr Nanoseconds shortTime = 30us;
/// Two kernels that each fill the device for this long would only slow each other.
constexpr Nanoseconds heavyTime = 5ms;
constexpr std::size_t mostInBatch = 32;
constexpr std::size_t mostEnqueued = 1024;

bool needsSample(const Timing& timing) {
    const Nanoseconds patience = std::max<Nanoseconds>(250ms, 200 * timing.kernel.median());
    return !timing.learnt() || timing.sinceSample.load(std::memory_order_relaxed) > patience.count();
}

} // namespace

std::optional<Enqueueing> Enqueueing::of(const Job& job, std::size_t device, const StreamOrder& after) {
    if ((job.enqueuesOn & maskOf(device)) == 0 || job.isProbing()) {
        return std::nullopt;
    }
    Enqueueing made{job, after};
    const std::vector<Step>& steps = job.task->steps;
    for (std::size_t step = 0; step < steps.size(); ++step) {
        const Option& option = job.optionFor(device, step);
        if (!option.executable->enqueues || !option.executable->hasRun ||
            (needsSample(*option.timing) && !job.isReplay())) {
            return std::nullopt;
        }
        if (made.estimate >= DeviceStreams::lead) { // A pause could not come between its steps.
            return std::nullopt;
        }
        const Nanoseconds time = option.timing->kernel.median();
        made.estimate += time;
        made.heavy = time >= heavyTime && option.busyTime(steps[step]) >= heavyTime;
    }
    return made;
}

Nanoseconds DeviceStreams::leadFor(const Job& job) {
    return job.isReplay() ? 20 * lead : lead; // The learnt times of its kernels are mostly their launches'.
}

DeviceStreams::DeviceStreams(DeviceContext& context, std::size_t count)
    : context_(context), count_(count), collector_(context, *this) {}

void DeviceStreams::close() {
    if (!streams_.empty()) {
        context_.device();
        streams_.clear();
    }
}

// All are opened at once, since opening one may wait for the device.
void DeviceStreams::open() {
    if (!streams_.empty()) {
        return;
    }
    std::vector<OwnStream> opened(std::max<std::size_t>(count_, 1));
    for (std::size_t number = 0; number < opened.size(); ++number) {
        opened[number].urgent = number >= opened.size() - opened.size() / 4;
        opened[number].stream = context_.device().openStream(opened[number].urgent);
        opened[number].open.stream = number;
        const auto queue = static_cast<std::uint32_t>(firstStreamQueue + number);
        context_.machine.profiler.nameQueue(context_.profiled, queue, nameOfQueue(queue));
    }
    streams_ = std::move(opened);
}

Stream& DeviceStreams::first() {
    open();
    return *streams_.front().stream;
}

void DeviceStreams::runAlone(Executable& executable, const Invocation& invocation) {
    Queue& queue = first().queue();
    std::exception_ptr problem;
    try {
        executable.enqueue(invocation, queue);
    } catch (...) {
        problem = std::current_exception();
    }
    queue.finish(); // Also after a failure, since what it has enqueued uses the task's memory.
    if (problem) {
        std::rethrow_exception(problem);
    }
}

std::size_t DeviceStreams::chooseStream(const Enqueueing& enqueueing) const {
    const StreamOrder& after = enqueueing.after;
    const Nanoseconds ready = std::max(after.due, now());
    if (enqueueing.estimate < shortTime) { // Ordering it across streams would take longer than it runs.
        const OwnStream& latest = streams_[latestStream_];
        if (latest.lastWasShort && latest.urgent <= enqueueing.job.urgent && latest.due - ready < lead / 2) {
            return latestStream_;
        }
    }
    const auto costOf = [&](std::size_t number) {
        const OwnStream& own = streams_[number];
        const bool busy = own.last > collector_.latestEnded(number);
        const bool continues = busy && own.last == after.latest[number];
        // Among equals, a stream that it must wait for anyway needs no event.
        return std::tuple(own.urgent && !enqueueing.job.urgent, std::max(own.due, ready), busy && !continues,
                          own.urgent != enqueueing.job.urgent, !continues);
    };
    std::size_t best = 0;
    for (std::size_t number = 1; number < streams_.size(); ++number) {
        best = costOf(number) < costOf(best) ? number : best;
    }
    return best;
}

bool DeviceStreams::hasRoomFor(const Enqueueing& enqueueing) const {
    if (collector_.unfinished() >= mostEnqueued ||
        (enqueueing.heavy && collector_.holdsHeavyTask() && !enqueueing.job.isReplay())) {
        return false;
    }
    const Nanoseconds start = std::max(streams_[chooseStream(enqueueing)].due, enqueueing.after.due);
    return start - now() < leadFor(enqueueing.job);
}

std::unique_lock<std::mutex> DeviceStreams::admit(Enqueueing& enqueueing, const std::function<void()>& checkpoint) {
    while (true) {
        checkpoint();
        std::unique_lock lock(context_.computing, std::try_to_lock);
        if (!lock) {
            const Stopwatch waiting;
            lockSpinning(lock, 1us, 2ms);
            if (waiting.elapsed() > lead) {
                continue;
            }
        }
        context_.device();
        open();
        for (std::size_t step = 0; step < enqueueing.job.task->steps.size() && !exclusive_.empty(); ++step) {
            const auto found = exclusive_.find(enqueueing.job.optionFor(context_.index, step).executable);
            if (found != exclusive_.end()) {
                enqueueing.after.add(found->second);
            }
        }
        const std::uint64_t rounds = collector_.rounds();
        if (hasRoomFor(enqueueing)) {
            return lock;
        }
        lock.unlock();
        collector_.waitUntil([&] { return collector_.rounds() != rounds; });
    }
}

void DeviceStreams::follow(OwnStream& own, const StreamOrder& after) {
    for (std::size_t number = 0; number < streams_.size(); ++number) {
        OwnStream& other = streams_[number];
        const std::uint64_t task = after.latest[number];
        if (&other == &own || task <= own.awaited[number] || task <= collector_.latestEnded(number)) {
            continue;
        }
        if (other.orderMarks.empty() || other.orderMarks.back().first < task) {
            closeBatch(other, MarkUse::Order);
        }
        const auto found =
            std::ranges::lower_bound(other.orderMarks, task, {}, [](const auto& one) { return one.first; });
        if (found != other.orderMarks.end()) {
            own.stream->waitFor(*found->second);
            own.awaited[number] = found->first;
        } else if (task > collector_.latestEnded(number)) {
            throw Error::failure("cannot wait for another stream, which has failed");
        }
    }
}

StreamOrder DeviceStreams::enqueue(const Enqueueing& enqueueing, runtime::TaskId id, std::unique_ptr<Job>& job,
                                   bool moreFollows, const std::function<void(std::size_t, Queue&)>& launch) {
    const std::size_t number = chooseStream(enqueueing);
    OwnStream& own = streams_[number];
    const bool isShort = enqueueing.estimate < shortTime;
    EnqueuedTask task{.id = id, .repeats = collector_.hasCompleted(*job->task), .heavy = enqueueing.heavy};
    const bool sharesBatch = isShort && task.repeats && !job->explained && !own.stream->marksAreFree();
    if (!sharesBatch && !own.open.tasks.empty()) {
        closeBatch(own, MarkUse::Progress);
    }
    follow(own, enqueueing.after);
    const std::size_t steps = job->task->steps.size();
    const std::int64_t enqueuedAt = sharesBatch ? 0 : profiling::now();
    try {
        for (std::size_t step = 0; step < steps; ++step) {
            launch(step, own.stream->queue());
            if (step + 1 < steps && job->event.action != 0) {
                task.stepEnds.push_back(own.stream->mark(MarkUse::Time));
            }
        }
    } catch (...) {
        closeBatch(own, MarkUse::Progress);
        own.stream->queue().finish(); // What it has enqueued uses its memory, which is about to be let go.
        throw;
    }

    StreamOrder order{.due = std::max({own.due, enqueueing.after.due, now()}) + enqueueing.estimate};
    order.latest[number] = own.last = ++numbers_;
    own.due = order.due;
    own.lastWasShort = isShort;
    latestStream_ = number;
    for (std::size_t step = 0; step < steps; ++step) {
        const Option& option = job->optionFor(context_.index, step);
        option.timing->sinceSample.fetch_add(option.timing->kernel.median().count(), std::memory_order_relaxed);
        if (option.executable->exclusive) {
            exclusive_[option.executable] = order;
        }
    }
    const MarkUse use = job->explained                    ? MarkUse::Time
                        : isShort || streams_.size() == 1 ? MarkUse::Progress
                                                          : MarkUse::Order;
    task.job = std::move(job);
    collector_.expect(task);
    own.open.after.add(enqueueing.after);
    own.open.enqueuedAt = enqueuedAt;
    own.open.tasks.push_back(std::move(task));
    if (!sharesBatch || !moreFollows || own.open.tasks.size() >= mostInBatch) {
        closeBatch(own, use);
    }
    return order;
}

void DeviceStreams::closeBatch(OwnStream& own, MarkUse use) {
    Batch batch = std::exchange(own.open, {.stream = own.open.stream});
    batch.last = own.marked = own.last;
    batch.due = own.due;
    while (!own.orderMarks.empty() && own.orderMarks.front().first <= collector_.latestEnded(batch.stream)) {
        own.orderMarks.pop_front();
    }
    try {
        batch.mark = own.stream->mark(use);
        if (use != MarkUse::Progress || own.stream->marksAreFree()) {
            own.orderMarks.emplace_back(own.last, batch.mark);
        }
    } catch (const Error& error) {
        batch.refusal = error.cause();
    }
    if (!batch.tasks.empty()) {
        collector_.add(std::move(batch));
    }
}

void DeviceStreams::closeBatches(bool all) {
    for (OwnStream& own : streams_) {
        if (!own.open.tasks.empty() && (all || own.marked <= collector_.latestEnded(own.open.stream))) {
            closeBatch(own, MarkUse::Progress);
        }
    }
}

void DeviceStreams::closeIdleBatches(bool all) {
    if (const std::unique_lock lock(context_.computing, std::try_to_lock); lock) {
        closeBatches(all);
    }
}

void DeviceStreams::checkStreams() {
    for (OwnStream& own : streams_) {
        own.stream->check();
    }
}

void DeviceStreams::drain() {
    if (collector_.unfinished() == 0) {
        return;
    }
    context_.device();
    closeBatches();
    collector_.waitUntil([this] { return collector_.unfinished() == 0; });
}

void DeviceStreams::awaitFault() {
    if (collector_.unfinished() == 0) { // Otherwise the streams are open, and stay as they are.
        return;
    }
    try {
        context_.device();
        checkStreams();
    } catch (const Error&) {
        collector_.waitUntil([this] { return collector_.unfinished() == 0; });
    }
}

} // namespace tutti::tasks
