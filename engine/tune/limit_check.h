// A sweep's part in telling how near the limit its winner is: the ceilings before the search, and the work after it.
#pragma once

#include "store/result_writer.h"
#include "tune/candidates.h"

namespace tutti {

class LimitCheck {
public:
    struct Context {
        const TuningTask& task;
        MeasureQueue& queue;
        ResultWriter& writer;
        Experiment& experiment;
        std::function<void(const Warning&)> warn;
    };

    explicit LimitCheck(Context context) : context_(std::move(context)) {}

    /// Stores the experiment's roofline, unless the device cannot be measured or the kernel is a whole program.
    void begin(std::span<const StoredSource> sources);
    /// If the leader beats the limit, the ceilings may have been measured on a slow day.
    void remeasureIfBeaten(const Result& leader);
    /// Counts the winner's work, if the project gives none and the device has counters.
    void countWork(Candidates& candidates, const Result& winner);

private:
    std::optional<Ceilings> ceilings(Remeasure remeasure);

    Context context_;
};

} // namespace tutti
