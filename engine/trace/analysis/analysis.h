// Where a trace's time went. The window, `tutti trace` and reports all show this one value.
#pragma once

#include "trace/analysis/communication.h"
#include "trace/analysis/critical_path.h"
#include "trace/analysis/statistics.h"
#include "trace/analysis/steps.h"
#include "trace/analysis/utilisation.h"

namespace tutti::trace {

struct Finding {
    std::string sentence;
    /// The time at stake, by which findings are ordered.
    Time time = 0;
    Evidence evidence;
};

struct Analysis {
    /// The range that was analysed.
    Range span;
    /// What counts as a kernel here: see Topology::computeKind().
    Kind computeKind = Kind::Kernel;
    std::vector<NameStatistics> names;
    Utilisation use;
    Communication communication;
    GpuTime gpuTime;
    std::vector<Step> steps;

    /// The rest is set by Analyser::explain().
    CriticalPath path;
    /// What the findings are about: the span, less any start-up that was left out.
    Range findingsSpan;
    std::vector<Finding> findings;

    /// Those of `names` that are kernels.
    std::vector<NameStatistics> kernels() const;
};

enum class StartUp { LeftOut, Included };

/// Does once what all ranges of a trace share. Any number of threads may use it at once. The trace must outlive it.
class Analyser {
public:
    explicit Analyser(const Trace& trace, const std::stop_token& stop = {});
    Analyser(const Analyser&) = delete;
    Analyser& operator=(const Analyser&) = delete;

    const Trace& trace() const { return trace_; }
    const Topology& topology() const { return topology_; }
    const Launches& launches() const { return launches_; }
    const Collectives& collectives() const { return collectives_; }
    const Steps& steps() const { return steps_; }

    /// The tables of a range, which is cut to the trace's span. It is quick enough to follow a selection.
    Analysis measure(Range range, const std::stop_token& stop = {}) const;
    /// Adds the critical path and the findings, which take longer.
    void explain(Analysis& analysis, StartUp startUp, const std::stop_token& stop = {}) const;

private:
    const Trace& trace_;
    Topology topology_;
    UtilisationIndex utilisation_;
    Launches launches_;
    Collectives collectives_;
    Steps steps_;
};

/// All of that at once.
Analysis analyse(const Trace& trace, Range range = allTime, StartUp startUp = StartUp::LeftOut,
                 const std::stop_token& stop = {});

/// One kernel in two traces. Where it is absent, its count is 0.
struct KernelChange {
    std::string name;
    NameStatistics before;
    NameStatistics after;

    Time difference() const { return after.total - before.total; }
};

struct Comparison {
    Time lengthBefore = 0;
    Time lengthAfter = 0;
    /// Largest change first.
    std::vector<KernelChange> kernels;

    std::string sentence() const;
};

/// It needs only what Analyser::measure() gives.
Comparison compare(const Analysis& before, const Analysis& after);

/// "12.5%".
std::string showShare(Time part, Time whole);
constexpr std::size_t usualNameLength = 70;
/// At most about `limit` bytes of a name, which in C++ can run to thousands. It loses its middle, since kernels often
/// differ only at the end. Every kernel's "void" is left out.
std::string shortName(std::string_view name, std::size_t limit = usualNameLength);

} // namespace tutti::trace
