// Turns the conditions on a table of slices into the parts of lanes that can meet them.
#pragma once

#include "trace/query/slice_columns.h"
#include "trace/query/tables.h"

namespace tutti::trace::querying {

/// Which slices a table holds.
enum class SliceSet { Slices, Instants, Ancestors, Descendants };

inline bool isOfRelatives(SliceSet set) {
    return set == SliceSet::Ancestors || set == SliceSet::Descendants;
}

/// Neighbours in a lane, from `first` to before `last`.
struct SliceRun {
    LaneId lane;
    std::uint32_t first;
    std::uint32_t last;
};

class SliceFilter {
public:
    struct Text {
        SliceColumn column;
        std::string value;
    };

    SliceFilter(const QuerySource& source, SliceSet set) : source_(source), set_(set) {}

    void reset(const std::vector<Condition>& conditions);

    /// Replaces `runs` with those that hold all slices that meet the conditions, in order of their ids. None is empty.
    void findRuns(std::vector<SliceRun>& runs) const;

    /// Tests the conditions that no search of a lane can use.
    bool passes(const Slice& slice) const {
        return bounds_.dur.holds(slice.length()) && std::ranges::all_of(texts_, [&](const Text& text) {
                   return labelText(source_.trace, slice.label, text.column) == text.value;
               });
    }

    const std::vector<Text>& texts() const { return texts_; }
    /// The id whose ancestors or descendants are wanted.
    std::int64_t relative() const { return bounds_.relative.least; }

private:
    struct AllBounds {
        Bounds id, ts, end, dur, track, depth, parent, rank, process, relative;
    };

    Bounds* boundsOf(SliceColumn column);
    void addRelatives(std::vector<SliceRun>& runs) const;
    void addLane(std::vector<SliceRun>& runs, LaneId lane) const;
    void addPart(std::vector<SliceRun>& runs, LaneId lane, std::span<const Slice> part) const;

    const QuerySource& source_;
    SliceSet set_;
    AllBounds bounds_;
    std::vector<Text> texts_;
};

} // namespace tutti::trace::querying
