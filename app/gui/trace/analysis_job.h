// Keeps the analysis of one trace up to date with the selected range, in the background. Panes subscribe to it.
#pragma once

#include "gui/jobs/latest_job.h"
#include "plots/timeline/trace_outline.h"
#include "trace/analysis/analysis.h"

namespace tutti {

class AnalysisJob : public QObject {
    Q_OBJECT

public:
    /// The tables come first. The critical path and the findings take longer.
    enum class Stage { Measured, Explained };

    explicit AnalysisJob(Stage last) : last_(last) {}

    /// It starts with the whole trace. The outline may be null.
    void setTrace(std::shared_ptr<const TraceOutline> outline);
    /// With none, it is the whole trace.
    void setRange(std::optional<trace::Range> range);
    void setStartUp(trace::StartUp startUp);

    const std::shared_ptr<const TraceOutline>& outline() const { return outline_; }
    const std::optional<trace::Range>& range() const { return range_; }
    /// Each is null until it is ready. The analyser keeps the trace alive.
    const std::shared_ptr<const trace::Analyser>& analyser() const { return analyser_; }
    std::shared_ptr<const trace::Analysis> analysis(Stage stage) const;
    bool running() const { return job_.running(); }

signals:
    /// What was shown of the last trace must go at once, since its slices mean nothing in this one.
    void traceChanged();
    void analyserMade();
    void rangeChanged();
    void measured();
    /// Also when the explanation has been dropped, since another is on its way.
    void explanationChanged();
    void failed(const tutti::Error& error);

private:
    struct Results {
        std::shared_ptr<const trace::Analysis> measured;
        std::shared_ptr<const trace::Analysis> explained;
    };

    Results& results() { return range_ ? ofRange_ : ofWhole_; }
    /// Starts the first step whose result is missing.
    void advance();
    void makeAnalyser();
    void measure();
    void explain();

    const Stage last_;
    std::shared_ptr<const TraceOutline> outline_;
    std::shared_ptr<const trace::Analyser> analyser_;
    std::optional<trace::Range> range_;
    trace::StartUp startUp_ = trace::StartUp::LeftOut;
    Results ofRange_;
    /// It is kept, so that the way back from a range costs nothing.
    Results ofWhole_;
    LatestJob job_;
};

} // namespace tutti
