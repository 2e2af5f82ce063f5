// Events in words.
#include "trace/time.h"

#include <tutti/profiling.hpp>

#include <algorithm>
#include <bit>
#include <fmt/format.h>

namespace tutti::profiling {
namespace {

const char* pick(std::initializer_list<const char*> names, std::size_t index) {
    return index < names.size() ? names.begin()[index] : "unknown";
}

std::string lineOf(const Profiler& profiler, const Event& event) {
    std::string line = event.time != 0 ? trace::exactTime(event.time, trace::Unit::Second) + " " : "";
    line += fmt::format("{} {} #{} \"{}\": {}", profiler.deviceName(event.device), nameOf(event.operation),
                        event.action, event.name, nameOf(event.state));
    if (event.what() == Copies) {
        line += fmt::format(", {} bytes from {} to {}, {}", event.copy.bytes, profiler.deviceName(event.copy.source),
                            profiler.deviceName(event.copy.destination), nameOf(event.copy.kind));
    } else if (event.what() == Allocations) {
        line += fmt::format(", {} bytes", event.allocation.bytes);
        for (std::uint32_t traits = event.allocation.traits; traits != 0; traits &= traits - 1) {
            line += fmt::format(", {}", pick({"device memory", "host memory", "pinned", "cleared", "read-only"},
                                             std::countr_zero(traits)));
        }
    }
    line += event.user != 0 ? fmt::format(", user field {}", event.user) : "";
    line += event.after.empty() ? "" : fmt::format(", after #{}", fmt::join(event.after, " #"));
    line += event.details.empty() ? "" : fmt::format(" {}", event.details);
    std::ranges::replace_if(
        line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
    return line + '\n';
}

} // namespace

const char* nameOf(State state) {
    return pick({"on hold", "pending inputs", "schedulable", "executing", "completed", "failed", "killed", "suspended"},
                std::countr_zero(+state));
}

const char* nameOf(Operation operation) {
    return pick({"kernel", "host work", "compile", "annotation", "copy", "allocate", "free"},
                static_cast<int>(operation));
}

const char* nameOf(CopyKind kind) {
    return pick({"host to device", "device to host", "device to device", "host to host"}, static_cast<int>(kind));
}

Subscription printEvents(Profiler& profiler, std::FILE* stream, const Interest& interest) {
    return profiler.subscribe(
        interest, [&profiler, stream](const Event& event) { std::fputs(lineOf(profiler, event).c_str(), stream); });
}

} // namespace tutti::profiling
