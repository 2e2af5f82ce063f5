#include "device/gpu/launch_timer.h"

namespace tutti::gpu {

LaunchTimer::LaunchTimer(const Driver& driver, int ordinal, Handle stream, unsigned waitFlags)
    : driver_(driver), stream_(stream), module_(driver.load(driver.timerCode(ordinal))), gate_(find(gateKernel)),
      empty_(find(emptyKernel)), batch_(makeBatch()), start_(driver.makeEvent(0)), end_(driver.makeEvent(waitFlags)),
      cost_([this] { return timeBehindGate([this] { start(empty_, stream_); }); },
            [this] {
                return timeBehindGate(
                    [this] { driver_.check(driver_.launchGraph(batch_.get(), stream_), "launch the timer's graph"); });
            }) {}

Handle LaunchTimer::find(const char* kernel) const {
    Handle function = nullptr;
    driver_.check(driver_.findFunction(&function, module_.get(), kernel), "find the timer's kernel");
    return function;
}

void LaunchTimer::start(Handle kernel, Handle stream) const {
    std::array<void*, 1> noArguments{};
    driver_.check(driver_.launch(kernel, 1, 1, 1, 1, 1, 1, 0, stream, noArguments.data(), nullptr), "start the timer");
}

Owned LaunchTimer::makeBatch() const {
    const std::string action = "make the timer's graph";
    Handle made = nullptr;
    driver_.check(driver_.createStream(&made, Driver::independentStream), action); // The default one cannot capture.
    const Owned stream(made, driver_.destroyStream);
    driver_.check(driver_.beginCapture(stream.get(), Driver::relaxedCapture), action);
    for (int i = 0; i < LaunchCost::batchSize; ++i) {
        start(empty_, stream.get());
    }
    driver_.check(driver_.endCapture(stream.get(), &made), action);
    const Owned graph(made, driver_.destroyGraph);
    driver_.check(driver_.instantiateGraph(&made, graph.get(), nullptr, nullptr, 0), action);
    return {made, driver_.destroyGraphInstance};
}

Nanoseconds LaunchTimer::timeBehindGate(const std::function<void()>& launch) const {
    start(gate_, stream_);
    driver_.check(driver_.recordEvent(start_.get(), stream_), "start the timer");
    launch();
    driver_.check(driver_.recordEvent(end_.get(), stream_), "run the kernel");
    driver_.check(driver_.waitForEvent(end_.get()), "run the kernel");
    float milliseconds = 0;
    driver_.check(driver_.millisecondsBetween(&milliseconds, start_.get(), end_.get()), "read the timer");
    return fromSeconds(milliseconds / 1e3);
}

} // namespace tutti::gpu
