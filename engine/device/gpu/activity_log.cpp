#include "device/gpu/activity_log.h"
#include "device/symbol_names.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::gpu {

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
