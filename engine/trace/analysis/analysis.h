// Where a trace's time went. The window, `tutti trace` and reports all show this one value.
#pragma once

#include "trace/analysis/critical_path.h"
#include "trace/analysis/statistics.h"
#include "trace/analysis/utilisation.h"

namespace tutti::trace {

/// The place on the timeline that shows something.
struct Evidence {
    Range range;
    TrackId track = none;
    SliceRef slice;

    static Evidence of(const Trace& trace, SliceRef slice) {
        return {trace[slice].range(), trace.trackOf(slice), slice};
    }
};

struct Finding {
    std::string sentence;
    /// The time at stake, by which findings are ordered.
    Time time = 0;
    Evidence evidence;
};

struct Analysis {
    Range span;
    /// What counts as a kernel here: see Topology::computeKind().
    Kind computeKind = Kind::Kernel;
    std::vector<NameStatistics> names;
    Utilisation use;
    CriticalPath path;
    std::vector<Finding> findings;

    /// Those of `names` that are kernels.
    std::vector<NameStatistics> kernels() const;
};

Analysis analyse(const Trace& trace, const std::stop_token& stop = {});

/// The few largest losses. It needs all else of the analysis.
std::vector<Finding> findLosses(const Trace& trace, const Analysis& analysis);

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

Comparison compare(const Analysis& before, const Analysis& after);

/// "12.5%".
std::string showShare(Time part, Time whole);
constexpr std::size_t usualNameLength = 70;
/// At most about `limit` bytes of a name, which in C++ can run to thousands. Every kernel's "void" is left out.
std::string shortName(std::string_view name, std::size_t limit = usualNameLength);

} // namespace tutti::trace
