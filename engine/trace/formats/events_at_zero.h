// Chrome events whose "ts" is 0. That is where many traces begin, and also what profilers write when they have no time
// for an event. Only the other events tell which, so these wait for them.
#pragma once

#include "trace/formats/chrome_events.h"

namespace tutti::trace {

class EventsAtZero {
public:
    /// Keeps a copy and returns true, if it is a well-formed one of those.
    bool hold(const ChromeEvent& event, std::uint32_t number);
    const std::vector<std::pair<ChromeEvent, std::uint32_t>>& events() const { return events_; }

    /// `others` is the span of the events at other times.
    static bool lacksTime(const ChromeEvent& event, Range others);

private:
    std::vector<std::pair<ChromeEvent, std::uint32_t>> events_;
    std::deque<std::string> texts_;
};

} // namespace tutti::trace
