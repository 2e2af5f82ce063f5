// Measures variants on one device, in a worker that keeps its context and buffers and is replaced when it fails.
#pragma once

#include "device/backends.h"
#include "kernel/measure/measuring_service.h"
#include "worker/worker.h"

#include <functional>
#include <future>
#include <memory>

namespace tutti {

/// Arguments whose verified outputs have their right answers as data, in files that last as long as this does.
struct RightAnswers {
    std::vector<ArgumentSpec> arguments;
    std::vector<MemoryFile> files;
};

class MeasuringWorker {
public:
    /// How long a new or idle worker runs a kernel before it takes samples, for clocks to rise.
    static constexpr Nanoseconds warmUp = std::chrono::milliseconds(100);

    struct Setup {
        /// Both are called only when they are needed, so that the reference can compile meanwhile, or never run.
        std::function<std::vector<ArgumentSpec>()> arguments;
        std::function<Variant()> reference; ///< Empty unless one runs on this device.
        bool optionalReference = false;     ///< Every answer is given, so it serves only for the second inputs.
        bool secondInputs = true;           ///< Whether to find the answers for those too, where that can be done.
        MeasureOptions options;
    };

    /// The worker that describes the device stays to measure on it, since starting a GPU's driver is slow.
    MeasuringWorker(const std::string& id, Path folder, Arbiter& arbiter, std::stop_token stop,
                    CompilerIs compiler = CompilerIs::Needed, profiling::Profiler* profiler = nullptr);

    const DeviceInfo& device() const { return device_; }
    const JournalRelay& events() const { return events_; }
    void configure(Setup setup);

    /// Gets a worker ready, unless one is. Throws if the buffers cannot be made or the reference fails.
    void prepare();
    /// The report is known once a worker has been prepared.
    const CheckReport& report() const { return report_; }

    /// Verifies the variant, and then samples it. The warm-up is decided here, whatever `sampling` says.
    Measurement measure(const Variant& variant, const SampleVariant& sampling);
    /// See CountEvents.
    Measurement count(const std::vector<std::string>& counters, const std::optional<Variant>& variant);
    /// The answers that variants are checked against, for use in another process.
    RightAnswers rightAnswers();

private:
    /// Takes the spare worker, if there is one, and starts the next.
    void replaceWorker();
    void fillBuffers();
    /// Fills the buffers and runs the reference, unless an earlier worker has saved all that.
    void findInputsAndAnswers();
    void saveForNextWorkers();
    /// False if the worker must start again without one of the steps.
    bool findAnswers();
    bool runReference(bool secondInputs);
    /// Suspends the compilers for as long as the result lasts, if they would share the device.
    std::optional<Arbiter::Quiet> keepQuiet();
    /// Drops the worker if the variant left it unfit for another.
    Measurement attempt(const Variant& variant, SampleVariant sampling);

    Path folder_;
    Arbiter& arbiter_;
    std::stop_token stop_;
    std::unique_ptr<Worker> worker_;
    DeviceInfo device_;
    JournalRelay events_;
    Setup setup_;
    std::vector<ArgumentSpec> arguments_;
    bool prepared_ = false;
    CheckReport report_;
    std::optional<Stopwatch> sinceSamples_;
    std::size_t variantsRun_ = 0; ///< In the present worker.

    /// Once a variant has cost a worker, others of its space are likely to. These two make the next loss cheap.
    std::future<std::unique_ptr<Worker>> spare_;
    std::optional<std::pair<MemoryFile, SavedVerifier>> saved_;
};

/// Runs a reference that is a function for the host, in a worker of its own.
RightAnswers answersOnHost(const std::vector<ArgumentSpec>& arguments, const Variant& reference, const Path& folder,
                           Nanoseconds limit, bool secondInputs, Arbiter& arbiter, const std::stop_token& stop);

} // namespace tutti
