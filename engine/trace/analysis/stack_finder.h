// Finds the slices round a moment on a host's thread: the stack of operators, ranges and frames that it was in.
#pragma once

#include "trace/trace.h"

#include <unordered_map>

namespace tutti::trace {

/// What a slice round a launch stands for in the user's program.
enum class Role : std::uint8_t {
    Other,
    Operator, ///< One of a framework's, such as aten::mm.
    Range,    ///< NVTX, ROCTx or record_function().
    Frame,    ///< A Python function or module.
};

Role roleOf(const Label& label);

/// By thread: the one that waits while this one runs a backward pass, or `none`.
std::vector<TrackId> mainThreadsOf(const Trace& trace);

/// It is quickest when the moments come in order of time.
class StackFinder {
public:
    StackFinder(const Trace& trace, const std::vector<TrackId>& mainThreads)
        : trace_(trace), mainThreads_(mainThreads), hints_(trace.lanes.size()) {}

    /// Outermost first, and without the driver's calls.
    void find(TrackId thread, Time time, std::vector<SliceRef>& stack);

private:
    /// The slice of the lane that holds the time, if any does.
    SliceRef sliceOf(LaneId id, Time time);
    void appendStacks(TrackId thread, Time time, std::vector<SliceRef>& stack);
    LaneId endOfStack(LaneId top);

    const Trace& trace_;
    const std::vector<TrackId>& mainThreads_;
    std::vector<std::uint32_t> hints_; ///< By lane: the first slice that starts after the last moment.
    std::unordered_map<LaneId, LaneId> endsOfStacks_;
};

} // namespace tutti::trace
