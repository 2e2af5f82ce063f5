#include "trace/formats/formats.h"
#include "trace/profiling/recording.h"

#include <deque>
#include <mutex>
#include <sys/mman.h>

namespace tutti::profiling {

namespace {

/// The first is small, for the many threads that emit little. The others are huge pages, since faulting small pages in
/// would cost more than all the rest of recording.
ThreadLog::Block makeBlock(bool first) {
    const std::size_t bytes = first ? mebibyte / 16 : 2 * mebibyte;
    void* memory = std::aligned_alloc(bytes, bytes);
    if (memory == nullptr) {
        throw std::bad_alloc();
    }
    if (!first) {
        madvise(memory, bytes, MADV_HUGEPAGE);
    }
    return {{static_cast<Record*>(memory), std::free}, bytes / sizeof(Record)};
}

} // namespace

void ThreadLog::add(const Event& event) {
    const bool hasExtra = event.what() != Actions || !event.after.empty() || !event.details.empty();
    if (hasExtra) {
        extras.push_back(
            {event.copy, event.allocation, {event.after.begin(), event.after.end()}, std::string(event.details)});
    }
    if (blocks.empty() || blocks.back().size == blocks.back().capacity) {
        blocks.push_back(makeBlock(blocks.empty()));
    }
    Block& block = blocks.back();
    block.records.get()[block.size++] = {event.time,
                                         event.action,
                                         event.name,
                                         event.user,
                                         event.device,
                                         event.queue,
                                         static_cast<std::uint32_t>(hasExtra ? extras.size() : 0),
                                         static_cast<std::uint8_t>(event.state),
                                         event.operation};
}

struct Recorder::Log {
    const Profiler& profiler;
    std::mutex mutex;
    std::deque<ThreadLog> threads;
    Subscription subscription; ///< Last, so that it leaves before the rest ends.
};

Recorder::Recorder(Profiler& profiler, std::vector<DeviceId> devices) : log_(new Log{profiler}) {
    log_->subscription = profiler.subscribePerThread({.devices = std::move(devices)}, [log = log_.get()] {
        const std::scoped_lock lock(log->mutex);
        return Callback([own = &log->threads.emplace_back()](const Event& event) { own->add(event); });
    });
}

Recorder::~Recorder() = default;

void Recorder::save(const std::string& file) {
    trace::checkTraceName(file);
    trace::saveTrace(finishRecording(*this), file);
}

trace::Trace finishRecording(Recorder& recorder) {
    recorder.log_->subscription.leave();
    return traceOf(recorder.log_->profiler, recorder.log_->threads);
}

} // namespace tutti::profiling
