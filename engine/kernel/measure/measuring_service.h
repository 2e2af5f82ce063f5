// A worker's side of measuring: it holds the buffers, and verifies and times one variant after another.
#pragma once

#include "device/clocks.h"
#include "device/counters/meter.h"
#include "kernel/measure/measurement.h"
#include "kernel/measure/sampler.h"
#include "kernel/verify/verifier.h"

namespace tutti {

class MeasuringService {
public:
    /// `tell` sends a message ahead of an answer: {"launching": true} when the time limit for a launch begins, and
    /// {"launching": false} when it ends.
    MeasuringService(Journal& journal, std::function<void(const Json&)> tell)
        : journal_(journal), tell_(std::move(tell)) {}

    /// Nothing if the request is for another service.
    std::optional<Json> answer(const Json& request);

private:
    struct TooSlow {};

    Json prepare(const Json& request);
    Json reference(const Json& request);
    Json secondInputs(const Json& request);
    Json report(const Json& request);
    Json saveExpected(const Json& request);
    /// Loads a variant, runs it once untimed, and checks it.
    Json verify(const Json& request);
    /// Takes the timed samples, checks the last one's work, and then checks a launch on the second inputs.
    Json sample(const Json& request);
    Json count(const Json& request);

    void load(const Json& request);
    void setLaunching(bool launching);
    Sample launch(Caches caches);
    void warmUp(Nanoseconds time);
    /// `beforeLaunch` is told whether that is the last.
    Samples collect(std::size_t count, Caches caches, const std::function<void(bool)>& beforeLaunch);
    void readClocks();
    void check();
    void timeFreshCalls(std::size_t count, Nanoseconds freshCall);
    Json judged(const std::function<void()>& steps);

    Journal& journal_;
    std::function<void(const Json&)> tell_;
    Stopwatch sinceTold_;
    bool launching_ = false;
    DeviceInfo device_;
    Caches caches_ = Caches::Warm;
    std::optional<Verifier> verifier_;
    std::map<std::string, std::unique_ptr<Meter>> meters_;
    std::optional<ClockMonitor> clocks_;
    CpuWatch cpu_;

    /// These belong to the variant in hand.
    bool isProgram_ = false;
    Nanoseconds limit_{};
    Nanoseconds firstLaunch_{};
    Nanoseconds shortest_{};
    Measurement measurement_;
    std::size_t timedLaunches_ = 0;
    std::size_t launchesWithClocks_ = 0;
};

} // namespace tutti
