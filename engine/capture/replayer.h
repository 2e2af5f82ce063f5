// Runs the program's own kernel again on a snapshot, in a worker, and tells how the outcome differs from the program's.
#pragma once

#include "capture/snapshot.h"
#include "device/device_info.h"
#include "worker/worker.h"

namespace tutti::capture {

struct Replay {
    std::string failure; ///< Why it has no outcome.
    /// Files with the buffers that do not end as they did in the program. They last until the next replay.
    std::map<std::size_t, std::string> differing;
    Nanoseconds time{};

    TUTTI_FIELDS(failure, differing, time)
};

class Replayer {
public:
    /// `folder` is where the code's relative paths start.
    Replayer(const Snapshot& snapshot, Binary code, Path folder, DeviceInfo device, const RunControl& control);

    /// Each of `contents` is a file that a buffer starts from, in place of its own.
    Replay run(const std::map<std::size_t, std::string>& contents = {});
    /// With warm caches, and with cold.
    std::pair<Nanoseconds, Nanoseconds> time();

private:
    Worker& worker();

    const Snapshot& snapshot_;
    Binary code_;
    Path folder_;
    DeviceInfo device_;
    std::stop_token stop_;
    Arbiter arbiter_;
    std::unique_ptr<Worker> worker_;
    Nanoseconds limit_ = patientLimit; ///< Of a replay. Poison can make a kernel endless.
};

void addReplayService(Services& services);

} // namespace tutti::capture
