#include "device/gpu/activity_log.h"

#include <algorithm>
#include <cxxabi.h>
#include <fmt/format.h>

namespace tutti::gpu {
namespace {

std::string demangled(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> plain(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
    return plain ? plain.get() : name;
}

} // namespace

LauncherCall callOf(std::vector<Activity> work) {
    std::ranges::sort(work, {}, &Activity::start);
    LauncherCall call;
    Nanoseconds end = work.front().start;
    Nanoseconds idle{};
    for (const Activity& activity : work) {
        idle += std::max(activity.start - end, Nanoseconds());
        end = std::max(end, activity.end);
        if (activity.kernel) {
            call.kernels.emplace_back(*activity.kernel).name = demangled(activity.kernel->name);
        }
    }
    call.time = std::max(end - work.front().start, Nanoseconds(1));
    constexpr Nanoseconds usualGap = std::chrono::microseconds(4);
    if (4 * idle > call.time && idle > std::ssize(work) * usualGap) {
        call.note = fmt::format("The GPU waited for the host during {} of the launcher's {}. Keep handles and memory "
                                "from one call to the next, if that is the cause.",
                                formatDuration(idle), formatDuration(call.time));
    }
    return call;
}

} // namespace tutti::gpu
