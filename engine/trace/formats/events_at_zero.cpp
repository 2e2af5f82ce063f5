#include "trace/formats/events_at_zero.h"

#include <algorithm>
#include <utility>

namespace tutti::trace {
namespace {

constexpr Time oneSecond = 1'000'000'000;

bool isTimedEvent(const ChromeEvent& event) {
    return event.fault == nullptr && event.time && event.length.value_or(0) >= 0 &&
           std::string_view("XBEbeSFnsftiIRC").find(event.phase) != std::string_view::npos;
}

/// A slice with neither a start nor a length, or the end of an arrow to one.
bool isBlankEvent(const EventsAtZero::Held& held) {
    return held.event.phase == 'X' ? held.event.length.value_or(0) == 0 : held.event.phase == 'f';
}

} // namespace

bool EventsAtZero::hold(const ChromeEvent& event, std::uint32_t number) {
    if (released_ || event.time != 0 || !isTimedEvent(event)) {
        return false;
    }
    ChromeEvent& copy = held_.emplace_back(Held{event, number}).event;
    for (std::string_view* text :
         {&copy.name, &copy.category, &copy.process, &copy.thread, &copy.id, &copy.scope, &copy.arguments}) {
        *text = text->empty() ? std::string_view() : texts_.emplace_back(*text);
    }
    return true;
}

bool EventsAtZero::isSettledBy(const ChromeEvent& event) const {
    return !released_ && event.time != 0 && event.time <= oneSecond && isTimedEvent(event);
}

std::vector<EventsAtZero::Held> EventsAtZero::release(Range others, std::size_t count) {
    constexpr Time hour = 3600 * oneSecond;
    constexpr Time decade = 87'600 * hour;
    // A trace is hardly empty for its first hour, and for ten times as long as the rest, unless its clock counts from
    // 1970 or from boot. Blank events need less proof.
    const bool clockStartedEarlier =
        others.start / 10 > others.length() && others.start > (2 * held_.size() < count ? hour : decade);
    const bool onlyBlanks =
        others.start > std::max(oneSecond, others.length()) && std::ranges::all_of(held_, isBlankEvent);
    for (Held& held : held_) {
        held.lacksTime = clockStartedEarlier || onlyBlanks;
    }
    released_ = true;
    return std::exchange(held_, {});
}

} // namespace tutti::trace
