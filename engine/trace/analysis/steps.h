// The step that a program repeats, and where its start-up ends.
#pragma once

#include "trace/analysis/gpu_time.h"

namespace tutti::trace {

struct Step {
    std::string name;
    /// That of its marks on the host or, with none, of its round of kernels.
    Range range;
    /// The part of the work that it launched which lies in the range that was analysed.
    WorkTime work;
    bool isStartUp = false;
    /// Otherwise it is a round of kernels, which may be a step or only a layer.
    bool isMarked = true;
};

class Steps {
public:
    /// By the program's own marks, such as ProfilerStep#3, and else by a sequence of kernels that repeats.
    Steps(const Trace& trace, const Topology& topology, const std::stop_token& stop);

    /// The part of a range after start-up, and before whatever follows the last step's work. It is the whole range if
    /// no step repeats, or if less than a step would remain.
    Range steadyPartOf(Range range) const;
    /// Those that overlap the range, or whose work does.
    std::vector<Step> within(Range range) const;

private:
    /// Where one process was in one of the steps.
    struct Mark {
        Range range;
        std::uint32_t step = 0;
    };

    void adoptMarks(const std::vector<SliceRef>& marks);
    void adoptRounds(const std::vector<Time>& bounds);
    void assignWork(LaneId lane);
    bool followsStartUp(Range rounds) const;
    void findSteadyState(bool areMarked);

    const Trace& trace_;
    const Topology& topology_;
    std::vector<Step> steps_;
    /// By process, in order of time. Rounds of kernels belong to the root.
    std::map<TrackId, std::vector<Mark>> marks_;
    /// By lane of a device: from which slice on the work belongs to which step, or to `none`.
    std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> runs_;
    Range steadyState_;
    Time usualLength_ = 0;
};

} // namespace tutti::trace
