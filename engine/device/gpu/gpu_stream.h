// What a CUDA or HIP device runs ahead with: its streams and its graphs.
#pragma once

#include "device/gpu/launch_thread.h"
#include "device/stream.h"

namespace tutti::gpu {

/// Gives the events of one device times on one scale. The driver tells only how far two are apart.
class EventClock {
public:
    explicit EventClock(const Driver& driver) : driver_(driver) {}

    /// The event has passed.
    std::optional<Nanoseconds> timeOf(const std::shared_ptr<void>& event);

private:
    const Driver& driver_;
    std::shared_ptr<void> base_;
    Nanoseconds baseTime_{};
};

/// What the streams of one device share.
struct StreamHelpers {
    StreamHelpers(const Driver& driver, int ordinal) : clock(driver), thread(driver, ordinal) {}

    EventClock clock;
    LaunchThread thread;
};

/// `ordinary` is the queue that owns the stream.
std::unique_ptr<Stream> makeStream(const Driver& driver, std::shared_ptr<Queue> ordinary, Handle stream,
                                   StreamHelpers& helpers);

std::unique_ptr<LaunchGraph> makeLaunchGraph(const Driver& driver);

} // namespace tutti::gpu
