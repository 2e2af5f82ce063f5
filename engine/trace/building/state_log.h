// The beginnings and ends of one stack of states, in any order, paired into slices.
#pragma once

#include "trace/lane.h"

namespace tutti::trace {

class StateLog {
public:
    void push(Time time, LabelId label, DetailsId details) { note({time, pushed, label, details}); }
    /// Ends all open states, and begins one.
    void set(Time time, LabelId label, DetailsId details) { note({time, replaced, label, details}); }
    /// Ends all open states.
    void reset(Time time) { note({time, cleared, 0, 0}); }
    /// `place` is where the event lies in its file.
    void pop(Time time, std::uint32_t place, DetailsId details = 0) {
        if (details == 0 && !records_.empty() && records_.back().end == pushed && time >= records_.back().start) {
            records_.back().end = latest_ = time;
        } else {
            note({time, popped, place, details});
        }
    }

    struct Paired {
        Column<Slice> slices;
        std::size_t unended = 0;              ///< Pushed states that were closed at the end of the trace.
        std::vector<std::uint32_t> strayEnds; ///< The places of pops with no state to end.
    };
    Paired pair(Time endOfTrace, DetailsStore& details) &&;

private:
    /// A record is a whole slice, or else an event whose kind stands in place of the end.
    static constexpr Time pushed = INT64_MIN;
    static constexpr Time replaced = pushed + 1;
    static constexpr Time cleared = pushed + 2;
    static constexpr Time popped = pushed + 3;

    void note(const Slice& record) {
        inOrder_ = inOrder_ && record.start >= latest_;
        latest_ = record.start;
        records_.add(record);
    }
    static Paired pairInTurn(Column<Slice> records, Time endOfTrace, DetailsStore& details);
    Column<Slice> eventsByTime() const;

    Column<Slice> records_;
    Time latest_ = INT64_MIN;
    bool inOrder_ = true;
};

} // namespace tutti::trace
