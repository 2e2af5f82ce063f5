#include "device/gpu/launch_timer.h"

namespace tutti::gpu {

LaunchTimer::LaunchTimer(const Driver& driver, int ordinal, Handle stream, unsigned waitFlags)
    : driver_(driver), stream_(stream), module_(driver.load(driver.timerCode(ordinal))), gate_(builtIn(gateKernel)),
      empty_(builtIn(emptyKernel)), emptyBatch_(batchOf(empty_)), start_(driver.makeEvent(0)),
      end_(driver.makeEvent(waitFlags)),
      cost_([this] { return timeBehindGate(empty_); }, [this] { return timeBehindGate(emptyBatch_); }) {}

Nanoseconds LaunchTimer::timeInBatch(const Start& kernel) {
    const Start batch = batchOf(kernel);
    batch(stream_); // A graph's first launch also uploads it.
    return std::max(time(batch) / LaunchCost::batchSize, Nanoseconds(1));
}

LaunchTimer::Start LaunchTimer::builtIn(const char* name) const {
    Handle function = nullptr;
    driver_.check(driver_.findFunction(&function, module_.get(), name), "find the timer's kernel");
    return [this, function](Handle stream) {
        std::array<void*, 1> noArguments{};
        driver_.check(driver_.launch(function, 1, 1, 1, 1, 1, 1, 0, stream, noArguments.data(), nullptr),
                      "start the timer");
    };
}

LaunchTimer::Start LaunchTimer::batchOf(const Start& kernel) const {
    const std::string action = "make the timer's graph";
    Handle made = nullptr;
    driver_.check(driver_.createStream(&made, Driver::independentStream), action); // The default one cannot capture.
    const Owned capturing(made, driver_.destroyStream);
    driver_.check(driver_.beginCapture(capturing.get(), Driver::relaxedCapture), action);
    for (int i = 0; i < LaunchCost::batchSize; ++i) {
        kernel(capturing.get());
    }
    driver_.check(driver_.endCapture(capturing.get(), &made), action);
    const Owned graph(made, driver_.destroyGraph);
    driver_.check(driver_.instantiateGraph(&made, graph.get(), nullptr, nullptr, 0), action);
    return [this, instance = std::shared_ptr<void>(made, driver_.destroyGraphInstance)](Handle stream) {
        driver_.check(driver_.launchGraph(instance.get(), stream), "launch the timer's graph");
    };
}

Nanoseconds LaunchTimer::timeBehindGate(const Start& work, std::size_t launches) const {
    constexpr std::size_t launchesPerGate = 4; // The host submits these well within one gate's time.
    for (std::size_t covered = 0; covered < launches; covered += launchesPerGate) {
        gate_(stream_);
    }
    driver_.check(driver_.recordEvent(start_.get(), stream_), "start the timer");
    work(stream_);
    driver_.check(driver_.recordEvent(end_.get(), stream_), "run the kernel");
    driver_.check(driver_.waitForEvent(end_.get()), "run the kernel");
    return driver_.timeBetween(start_.get(), end_.get());
}

} // namespace tutti::gpu
