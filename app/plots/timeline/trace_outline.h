// What a timeline must know of a whole trace before it can draw any of it.
#pragma once

#include "plots/colours.h"
#include "plots/timeline/rank_summary.h"

#include <memory>

namespace tutti {

/// Making it reads every slice and arrow, so that of a large trace belongs in the background.
struct TraceOutline {
    explicit TraceOutline(std::shared_ptr<const trace::Trace> outlined);
    TraceOutline(const TraceOutline&) = delete;
    TraceOutline& operator=(const TraceOutline&) = delete;

    const std::shared_ptr<const trace::Trace> trace;
    bool hasKernels = false;
    /// By track. Both count what its descendants hold too.
    std::vector<bool> hasContent;
    std::vector<bool> hasDeviceWork;
    /// By family.
    std::vector<Tint> tints;
    /// By label.
    std::vector<Band> bands;
    /// In the order of Trace::ranks.
    std::vector<RankSummary> ranks;
    /// How many kernels run, or else how many slices are open, from 0 to 1 in equal parts of the trace's span.
    std::vector<float> load;

private:
    void findContent();
    void measureLoad();
};

} // namespace tutti
