// One row of a timeline: slices in order of time that never overlap, with summaries for drawing them from afar.
#pragma once

#include "trace/details.h"
#include "trace/time.h"

namespace tutti::trace {

using LabelId = std::uint32_t;
using FamilyId = std::uint32_t;
using TrackId = std::uint32_t;
using LaneId = std::uint32_t;
constexpr std::uint32_t none = UINT32_MAX;

/// The group of slices that are shown with a thread, but do not run on it.
constexpr const char* asyncGroup = "async";

struct Slice {
    Time start;
    Time end;
    LabelId label;
    DetailsId details;

    Time length() const { return end - start; }
    Range range() const { return {start, end}; }
};

/// Neighbouring slices as one.
struct Fold {
    Time start;
    Time end;
    LabelId label; ///< Of the largest part.
    float covered; ///< The nanoseconds in slices.
};

class Lane {
public:
    TrackId track = 0;
    /// A slice at a depth above 0 lies inside one of the lane before this.
    std::uint32_t depth = 0;
    /// What tells the track's stacks of lanes apart, such as a Paje type.
    std::string group;
    /// It holds events with no length, which do not count as slices.
    bool instants = false;
    Column<Slice> slices;

    /// The index of the first slice that starts at or after `time`, or the size.
    std::size_t firstFrom(Time time) const {
        return std::ranges::lower_bound(slices, time, {}, &Slice::start) - slices.begin();
    }
    /// The slices that overlap or touch the range.
    std::span<const Slice> touching(Range range) const;

    /// Call it once the slices are final.
    void summarise();

    /// Calls `single` for each slice that touches the range, in order, except that `folded` stands for neighbours that
    /// together span less than `grain`. So the cost follows the range's length in grains, and not the slices in it.
    template <typename Single, typename Folded>
    void visit(Range range, Time grain, Single single, Folded folded) const {
        visitLevel(levels_.size(), 0, range, grain, single, folded);
    }

private:
    static constexpr std::size_t fanOut = 8;

    template <typename Single, typename Folded>
    void visitLevel(std::size_t level, std::size_t first, Range range, Time grain, Single& single,
                    Folded& folded) const {
        if (level == 0) {
            for (std::size_t i = first; i < std::min(first + fanOut, slices.size()); ++i) {
                if (slices[i].end >= range.start && slices[i].start <= range.end) {
                    single(slices[i]);
                }
            }
            return;
        }
        const std::vector<Fold>& folds = levels_[level - 1];
        for (std::size_t i = first; i < std::min(first + fanOut, folds.size()) && folds[i].start <= range.end; ++i) {
            if (folds[i].end < range.start) {
                continue;
            }
            if (folds[i].end - folds[i].start < grain) {
                folded(folds[i]);
            } else {
                visitLevel(level - 1, i * fanOut, range, grain, single, folded);
            }
        }
    }

    /// Each fold stands for `fanOut` of the level before, or of the slices. The last level has at most that many.
    std::vector<std::vector<Fold>> levels_;
};

} // namespace tutti::trace
