// The devices of a sweep, each as a measure queue: on this machine, on a host, or on the ranks of an MPI job.
#pragma once

#include "device/backends.h"
#include "kernel/build/builder.h"
#include "kernel/measure/measure_queue.h"
#include "tune/sweep.h"

namespace tutti {

inline CompilerIs compilerFor(const SweepOptions& options) {
    return options.stage != nullptr ? CompilerIs::Optional : CompilerIs::Needed;
}

class SweepDevices {
public:
    SweepDevices(const SweepOptions& options, RunControl& control, const std::function<void(const Warning&)>& warn);

    std::size_t size() const { return all_.size(); }
    MeasureQueue& operator[](std::size_t index) const { return *all_[index]; }

private:
    Arbiter arbiter_;
    std::optional<Builder> builder_;
    std::vector<std::unique_ptr<MeasureQueue>> all_;
};

} // namespace tutti
