// Every launch has an event anyway, so a mark is made of those since the mark before.
#include "device/opencl/opencl_stream.h"

#include "core/error.h"
#include "device/opencl/opencl_queue.h"

#include <atomic>
#include <fmt/format.h>

namespace tutti::opencl {
namespace {

class ClStream : public Stream, ClQueue {
public:
    explicit ClStream(Session session) : ClQueue(std::move(session)) {}

    Queue& queue() override { return *this; }
    bool marksAreFree() const override { return true; }

    std::shared_ptr<Mark> mark(MarkUse /*use*/) override {
        auto mark = std::make_shared<ClMark>(*this);
        mark->launches = std::exchange(launches_, {});
        if (std::exchange(lent_, false) || mark->launches.empty()) { // A library has enqueued work of its own.
            cl_event marker = nullptr;
            opencl::check(api().clEnqueueMarkerWithWaitList(session().queue.get(), 0, nullptr, &marker),
                          "run the kernel");
            mark->marker.reset(marker);
        }
        api().clFlush(session().queue.get());
        return mark;
    }

    void waitFor(const Mark& mark) override {
        cl_event awaited = static_cast<const ClMark&>(mark).last();
        opencl::check(api().clEnqueueBarrierWithWaitList(session().queue.get(), 1, &awaited, nullptr),
                      "wait for another queue");
    }

    void check() override { opencl::check(failure_.exchange(CL_SUCCESS), "run the kernel"); }

    void* handleOf(const BufferRange& range) override {
        if (range.offset % alignment() != 0) {
            throw Error::failure(
                fmt::format("OpenCL can give a library only those parts of memory that start at a multiple of {} bytes",
                            alignment()));
        }
        return static_cast<ClBuffer*>(range.buffer)->part(session(), range.offset, range.size);
    }

private:
    using ClQueue::waitFor;

    struct ClMark : Mark {
        explicit ClMark(ClStream& stream) : stream(stream) {}

        cl_event last() const { return marker ? marker.get() : lastEventOf(launches.back()); }

        bool hasPassed() override {
            const auto hasEnded = [this](cl_event event) {
                cl_int status = CL_QUEUED;
                const cl_int code =
                    api().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
                if (code != CL_SUCCESS || status < 0) {
                    stream.failure_ = code != CL_SUCCESS ? code : status;
                }
                return code == CL_SUCCESS && status == CL_COMPLETE;
            };
            return std::ranges::all_of(launches, hasEnded, lastEventOf) && (!marker || hasEnded(marker.get()));
        }

        void wait() override {
            cl_event awaited = last();
            if (const cl_int code = api().clWaitForEvents(1, &awaited); code != CL_SUCCESS) {
                stream.failure_ = code;
            }
        }

        std::optional<Nanoseconds> time() override {
            const auto end = query<cl_ulong>(api().clGetEventProfilingInfo, last(), CL_PROFILING_COMMAND_END);
            return end != 0 ? std::optional(Nanoseconds(end)) : std::nullopt;
        }

        ClStream& stream;
        std::vector<QueueEvent> launches;
        Owned<cl_event> marker;
    };

    QueueEvent launch(std::span<const KernelCall> calls) override {
        launches_.push_back(ClQueue::launch(calls));
        return QueueEvent();
    }

    void* handle() override {
        lent_ = true;
        return session().queue.get();
    }

    std::vector<QueueEvent> launches_;
    bool lent_ = false;
    std::atomic<cl_int> failure_ = CL_SUCCESS;
};

} // namespace

std::unique_ptr<Stream> makeStream(Session session) {
    return std::make_unique<ClStream>(std::move(session));
}

} // namespace tutti::opencl
