// Chrome events whose "ts" is 0. That is where many traces begin, and also what profilers write when they have no time
// for an event. Only the other events tell which, so these wait for them.
#pragma once

#include "trace/formats/chrome_events.h"

namespace tutti::trace {

class EventsAtZero {
public:
    struct Held {
        ChromeEvent event;
        std::uint32_t number;
        bool lacksTime = false;
    };

    /// Keeps a copy and returns true, if it is a well-formed one of those and they have not been released.
    bool hold(const ChromeEvent& event, std::uint32_t number);
    /// Whether it comes so soon after 0 that the trace must begin there. Then they need wait no longer.
    bool isSettledBy(const ChromeEvent& event) const;
    /// Gives them up, and holds no more. `others` is the span of the events at other times, and `count` is of all.
    std::vector<Held> release(Range others, std::size_t count);

private:
    std::vector<Held> held_;
    std::deque<std::string> texts_;
    bool released_ = false;
};

} // namespace tutti::trace
