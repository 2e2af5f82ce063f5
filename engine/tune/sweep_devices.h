// Where a sweep's configurations are compiled and measured: on a device here, or on several alike elsewhere.
#pragma once

#include "kernel/measure/local_measure_queue.h"
#include "tune/sweep.h"

namespace tutti {

class MeasureQueue {
public:
    struct Done {
        std::size_t ticket = 0;
        Measurement measurement;
    };

    virtual ~MeasureQueue() = default;

    virtual const DeviceInfo& device() const = 0;
    virtual const JournalRelay& events() const = 0;
    /// How many it measures at once.
    virtual std::size_t seats() const { return 1; }
    /// How many orders it should have in hand, to stay busy.
    virtual std::size_t lookahead() const = 0;

    /// Comes before the orders of each task.
    virtual MissingCounters begin(const MeasureSetup& assignment) = 0;
    virtual void order(MeasureRequest order) = 0;
    /// Waits for any one of them.
    virtual Done next() = 0;
    /// Drops the orders, and returns those that were done already.
    virtual std::vector<Done> abandon() = 0;
};

inline CompilerIs compilerFor(const SweepOptions& options) {
    return options.stage != nullptr ? CompilerIs::Optional : CompilerIs::Needed;
}

/// Those of a sweep, with what they share.
class SweepDevices {
public:
    SweepDevices(const SweepOptions& options, RunControl& control, const std::function<void(const Warning&)>& warn);

    std::size_t size() const { return all_.size(); }
    MeasureQueue& operator[](std::size_t index) const { return *all_[index]; }

private:
    Arbiter arbiter_;
    std::vector<std::unique_ptr<MeasureQueue>> all_;
    std::optional<Builder> pool_;
};

} // namespace tutti
