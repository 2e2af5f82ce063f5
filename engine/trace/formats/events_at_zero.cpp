#include "trace/formats/events_at_zero.h"

namespace tutti::trace {

bool EventsAtZero::hold(const ChromeEvent& event, std::uint32_t number) {
    if (event.time != 0 || event.length.value_or(0) < 0 || event.phase == 0 ||
        std::string_view("XBEbeSFnsftiIRC").find(event.phase) == std::string_view::npos) {
        return false;
    }
    ChromeEvent& copy = events_.emplace_back(event, number).first;
    for (std::string_view* text :
         {&copy.name, &copy.category, &copy.process, &copy.thread, &copy.id, &copy.scope, &copy.arguments}) {
        *text = text->empty() ? std::string_view() : texts_.emplace_back(*text);
    }
    return true;
}

bool EventsAtZero::lacksTime(const ChromeEvent& event, Range others) {
    constexpr Time second = 1'000'000'000;
    // No trace is empty for its first hour, and for ten times as long as the rest: its clock counts from 1970 or from
    // boot.
    if (others.start > 3600 * second && others.start / 10 > others.length()) {
        return true;
    }
    // A slice with neither a start nor a length needs less proof, as does an arrow's end.
    const bool isEmpty = event.phase == 'X' ? event.length.value_or(0) == 0 : event.phase == 'f';
    return isEmpty && others.start > second && others.start > others.length();
}

} // namespace tutti::trace
