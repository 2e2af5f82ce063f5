// Takes variants from source to a verified measurement, on one of this machine's devices.
#pragma once

#include "kernel/measure/measure_request.h"
#include "kernel/measure/measuring_worker.h"

namespace tutti {

class LocalMeasureQueue {
public:
    struct Job {
        MeasureRequest order;
        std::shared_future<Compiled> compiled;
    };

    /// Sets the measurer up for the assignment, and finds out which counters can be had.
    LocalMeasureQueue(MeasureSetup assignment, MeasuringWorker& measurer, Builder& pool, const RunControl& control);
    LocalMeasureQueue(const LocalMeasureQueue&) = delete;
    LocalMeasureQueue& operator=(const LocalMeasureQueue&) = delete;

    const MissingCounters& missingCounters() const { return missing_; }
    /// Starts compiling. One thread may call this while another measures.
    Job start(MeasureRequest order);
    Measurement measure(const Job& job);

    /// Writes the right answers to files, by the arguments' places.
    void saveExpected(const std::map<std::size_t, std::string>& paths);

private:
    void openCounters();
    std::shared_future<Compiled> compile(const VariantSource& piece, Builder::Job job);
    void startReference();
    Variant awaitReference();
    Path referenceFile() const { return worker_.folder() / setup_.reference->spec.file; }
    FileHashes referenceHeaders() const;
    Measurement run(const Job& job, profiling::Action& action);
    /// Runs the reference on the host, and gives its outputs to the device as the expected values.
    void consultHost(std::vector<ArgumentSpec>& arguments);

    MeasureSetup setup_;
    MeasuringWorker& worker_;
    Builder& pool_;
    const RunControl& control_;
    /// A profiler that has attached to a process can slow it for good, so counting has a worker of its own.
    std::optional<MeasuringWorker> counting_;
    MissingCounters missing_;
    std::uint64_t measurements_ = 0;
    std::atomic<std::uint64_t> lastMeasurement_ = 0; ///< Its action.
    std::shared_future<Compiled> compiledReference_;
    std::map<std::string, std::shared_future<Compiled>> finalists_; ///< By name.
    std::map<std::size_t, MemoryFile> hostAnswers_;                 ///< By the argument's place.
    std::map<std::size_t, MemoryFile> secondHostAnswers_;
    Json hostLongSums_ = Json::object();
};

} // namespace tutti
