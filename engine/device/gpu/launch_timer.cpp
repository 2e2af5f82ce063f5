#include "device/gpu/launch_timer.h"

#include <algorithm>

namespace tutti::gpu {

LaunchTimer::LaunchTimer(const Driver& driver, int ordinal, Handle stream, unsigned waitFlags)
    : driver_(driver), stream_(stream), module_(driver.load(driver.gateCode(ordinal))), before_(driver.makeEvent(0)),
      start_(driver.makeEvent(0)), end_(driver.makeEvent(waitFlags)) {
    driver_.check(driver_.findFunction(&gate_, module_.get(), gateKernel), "find the timer's kernel");
}

Nanoseconds LaunchTimer::time(const std::function<void()>& launch) {
    constexpr std::size_t gapsKept = 31;
    std::array<void*, 1> noArguments{};
    driver_.check(driver_.launch(gate_, 1, 1, 1, 1, 1, 1, 0, stream_, noArguments.data(), nullptr), "start the timer");
    driver_.check(driver_.recordEvent(before_.get(), stream_), "start the timer");
    driver_.check(driver_.recordEvent(start_.get(), stream_), "start the timer");
    launch();
    driver_.check(driver_.recordEvent(end_.get(), stream_), "run the kernel");
    driver_.check(driver_.waitForEvent(end_.get()), "run the kernel");

    emptyGaps_.push_back(between(before_, start_));
    if (emptyGaps_.size() > gapsKept) {
        emptyGaps_.pop_front();
    }
    std::vector<Nanoseconds> gaps(emptyGaps_.begin(), emptyGaps_.end());
    std::ranges::sort(gaps);
    const Nanoseconds whole = between(start_, end_);
    return std::max(whole - gaps[(gaps.size() - 1) / 2], whole / 10 + Nanoseconds(1));
}

Nanoseconds LaunchTimer::between(const Owned& first, const Owned& second) const {
    float milliseconds = 0;
    driver_.check(driver_.millisecondsBetween(&milliseconds, first.get(), second.get()), "read the timer");
    return fromSeconds(milliseconds / 1e3);
}

} // namespace tutti::gpu
