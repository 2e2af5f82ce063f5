// Takes variants from source to a verified measurement, on one of this machine's devices.
#pragma once

#include "kernel/build/builder.h"
#include "kernel/measure/measure_queue.h"
#include "kernel/measure/measuring_worker.h"

namespace tutti {

/// It measures on the thread that calls next(): a CPU in the order asked, and a GPU as the variants are compiled.
class LocalMeasureQueue : public MeasureQueue {
public:
    /// A request whose variant is being built.
    struct Started {
        MeasureRequest request;
        std::shared_future<Compiled> compiled;
    };

    LocalMeasureQueue(const std::string& device, Builder& builder, CompilerIs compiler = CompilerIs::Needed);

    const DeviceInfo& device() const override { return worker_.device(); }
    const JournalRelay& events() const override { return worker_.events(); }
    std::size_t lookahead() const override { return builder_.lookahead(); }
    std::optional<std::size_t> roomToBuildAhead() const override;
    void buildAhead(const std::string& name, const KernelSpec& spec) override;
    Ceilings ceilings(Remeasure remeasure) override {
        return measuredCeilings(device(), remeasure, builder_.arbiter(), stop_);
    }
    TaskFacts begin(const MeasureSetup& setup, const MeasureFiles& files) override;
    void submit(MeasureRequest request) override;
    Done next() override;
    std::vector<Done> abandon() override;

    /// For a caller that keeps the requests in order itself. One thread may start and abandon them while another
    /// measures.
    Started start(MeasureRequest request);
    Measurement measure(const Started& started);

    /// The report is known once something has been measured, or the right answers were asked for.
    const CheckReport& report() const { return worker_.report(); }
    RightAnswers rightAnswers();

private:
    /// It is started when it is first needed.
    MeasuringWorker& countingWorker();
    MissingCounters openCounters();
    std::shared_future<Compiled> build(const VariantSource& source, BuildJob job, const Builder::Placing& placing);
    void startReference();
    Variant awaitReference();
    std::vector<ArgumentSpec> argumentsWithAnswers();
    Measurement run(const Started& started, profiling::Action& action);

    Builder& builder_;
    std::stop_token stop_;
    std::shared_ptr<void> sparedCores_;
    MeasuringWorker worker_;
    std::deque<Started> waiting_;
    std::atomic<std::uint64_t> lastMeasurement_ = 0; ///< The id of the last measurement's profiling action.

    /// These belong to the task in hand.
    MeasureSetup setup_;
    MeasureFiles files_;
    /// A profiler that has attached to a process can slow it for good, so counting has a worker of its own.
    std::optional<MeasuringWorker> counting_;
    std::uint64_t measurements_ = 0;
    std::shared_future<Compiled> compiledReference_;
    std::map<std::string, std::shared_future<Compiled>> finalists_; ///< By name.
    /// By name, the oldest first. Those that are dropped to make room stay in the cache of compiled code.
    std::deque<std::pair<std::string, std::shared_future<Compiled>>> builtAhead_;
    std::optional<RightAnswers> hostAnswers_;
};

} // namespace tutti
