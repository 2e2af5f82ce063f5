// Measures variants on one device, in a worker that keeps its context and buffers and is replaced when it fails.
#pragma once

#include "device/backends.h"
#include "tune/journal.h"
#include "tune/measurement.h"
#include "tune/worker.h"

#include <functional>
#include <memory>

namespace tutti {

struct Variant {
    Binary binary;
    Launch launch;
    std::string name; ///< In profiling events.
};

class Measurer {
public:
    /// How long a new or idle worker runs a kernel before it takes samples, for clocks to rise.
    static constexpr Nanoseconds warmUp = std::chrono::milliseconds(100);

    struct Setup {
        /// Both are called only when they are needed, so that the reference can compile meanwhile, or never run.
        std::function<std::vector<ArgumentSpec>()> arguments;
        std::function<Variant()> reference; ///< Empty unless one runs on this device.
        std::string referenceFile;
        std::size_t samples = 0;
        Nanoseconds limit{};
        bool flushCache = false;
        bool recordError = false;
    };

    /// The worker that describes the device stays to measure on it, since starting a GPU's driver is slow.
    Measurer(const std::string& id, Path folder, Arbiter& arbiter, std::stop_token stop,
             CompilerIs compiler = CompilerIs::Needed, profiling::Profiler* profiler = nullptr);

    const DeviceInfo& device() const { return device_; }
    const Path& folder() const { return folder_; }
    Arbiter& arbiter() const { return arbiter_; }
    const JournalRelay& events() const { return *events_; }
    void configure(Setup setup);

    /// Gets a worker ready, unless one is. Throws if the buffers cannot be made or the reference fails.
    void prepare();
    Measurement measure(const Variant& variant);
    /// Gives only metrics, and the counters that are missing. With no variant, it just tries to open the counters.
    Measurement count(const std::vector<std::string>& counters, const Variant* variant);
    /// Writes the reference's outputs to files, by the arguments' places.
    void saveExpected(const std::map<std::size_t, std::string>& paths);

private:
    void runReference();
    /// Drops the worker if the variant left it unfit for another.
    Measurement attempt(const Variant& variant);
    Json exchange(Json request, const Variant& variant);

    Path folder_;
    Arbiter& arbiter_;
    std::stop_token stop_;
    std::unique_ptr<Worker> worker_;
    DeviceInfo device_;
    std::optional<JournalRelay> events_;
    Setup setup_;
    bool prepared_ = false;
    std::optional<Stopwatch> sinceSamples_;
};

} // namespace tutti
