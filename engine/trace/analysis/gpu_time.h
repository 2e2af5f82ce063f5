// The time of kernels and copies, by what launched them.
#pragma once

#include "trace/analysis/launches.h"

namespace tutti::trace {

/// Some kernels and copies together.
struct WorkTime {
    void add(const WorkTime& more);
    void add(SliceRef slice, Time inRange, Time length) {
        if (count++ == 0 || inRange > longest) {
            longest = inRange;
            longestSlice = slice;
        }
        addTo(total, inRange);
        addTo(uncut, length);
    }

    std::size_t count = 0;
    Time total = 0;
    /// The total with the parts that lie outside the range.
    Time uncut = 0;
    Time longest = 0;
    SliceRef longestSlice;
};

/// The work that was launched inside the slices of one name.
struct LauncherTime {
    FamilyId family = 0;
    /// Of an operator. See Shapes::text().
    std::string shapes;
    std::string type;
    WorkTime work;
    /// How many of its slices launched that work. One whose work lies partly outside the range counts in part.
    double calls = 0;
    /// The part with no other slice of its role between it and the launch, and the contexts of that part.
    Time self = 0;
    std::vector<ContextId> leaves;
    /// Of an operator that multiplies matrices.
    std::optional<MatrixProduct> product;

    /// The rate that the product achieved.
    std::optional<double> teraflops() const;
};

struct GpuTime {
    /// By context. Only leaves have any.
    std::vector<WorkTime> byContext;
    Time total = 0;
    /// Each has the largest first. An operator has a row for each of its shapes.
    std::vector<LauncherTime> operators;
    std::vector<LauncherTime> ranges;
    std::vector<LauncherTime> frames;

    const std::vector<LauncherTime>& of(Role role) const;
};

/// Work counts with the part of it that lies in the range, wherever its launch lies.
GpuTime gpuTimeOf(const Trace& trace, const Launches& launches, Range range, const std::stop_token& stop);

} // namespace tutti::trace
