#include "tune/trial.h"

#include "core/lists.h"
#include "kernel/measure/local_measure_queue.h"
#include "tune/candidates.h"
#include "worker/discovery.h"

namespace tutti {

struct TrialRunner::OpenDevice {
    OpenDevice(const std::string& device, const Path& folder, const RunControl& control, CompilerIs compiler)
        : builder(usableCores(), folder, arbiter, control), queue(device, builder, compiler) {}

    Arbiter arbiter;
    Builder builder;
    LocalMeasureQueue queue;
};

TrialRunner::TrialRunner(std::string device, Path folder, const RunControl& control)
    : device_(std::move(device)), folder_(std::move(folder)), control_(control) {}

TrialRunner::~TrialRunner() = default;

TrialRunner::OpenDevice& TrialRunner::openFor(const TuningTask& task) {
    if (!open_) {
        open_ = std::make_unique<OpenDevice>(device_, folder_, control_,
                                             task.kernel.language == Language::Triton ? CompilerIs::Optional
                                                                                      : CompilerIs::Needed);
    }
    open_->queue.abandon(); // An error may have left requests behind.
    return *open_;
}

Trials TrialRunner::run(const TuningTask& task, const std::vector<Configuration>& configurations,
                        const TrialOptions& options) {
    LocalMeasureQueue& queue = openFor(task).queue;
    Candidates candidates(task, nullptr, control_.stopToken());
    candidates.begin(queue);
    std::vector<Candidates::Candidate> tried =
        listOf(configurations, [&](const Configuration& one) { return candidates.describe(one); });
    Trials done;
    for (std::size_t round = 0; round < options.rounds; ++round) {
        std::size_t submitted = 0;
        for (std::size_t place = 0; place < tried.size(); ++place) {
            if (!tried[place].result.ok()) {
                continue;
            }
            MeasureRequest request = candidates.requestFor(tried[place]);
            request.ticket = place;
            request.final = options.rounds > 1;
            request.count = round + 1 == options.rounds; // Counting slows what follows it.
            request.moreCounters = request.count ? options.counters : std::vector<std::string>();
            queue.submit(std::move(request));
            ++submitted;
        }
        for (; submitted > 0; --submitted) {
            auto [ticket, measurement] = queue.next();
            candidates.add(tried[ticket], measurement, queue.device());
            done.missingCounters.merge(measurement.missing);
        }
    }
    done.results = listOf(tried, &Candidates::Candidate::result);
    done.experiment.conditions = candidates.conditions();
    done.experiment.check = queue.report();
    return done;
}

std::map<std::size_t, std::string> TrialRunner::rightAnswers(const TuningTask& task) {
    LocalMeasureQueue& queue = openFor(task).queue;
    const Candidates candidates(task, nullptr, control_.stopToken());
    candidates.begin(queue);
    const RightAnswers right = queue.rightAnswers();
    if (const std::string& flaw = queue.report().flaw; !flaw.empty()) {
        throw Error::badInput("these outputs would verify nothing: " + flaw, {folder_ / task.kernel.file});
    }
    std::map<std::size_t, std::string> answers;
    for (std::size_t place = 0; place < right.arguments.size(); ++place) {
        if (const ArgumentSpec& output = right.arguments[place]; output.isVerified()) {
            answers[place] = readRawFile(output.expected->file, maxDataBytes);
        }
    }
    return answers;
}

bool isDeviceHere(const DeviceInfo& device, const std::stop_token& stop) {
    try {
        return !device.isRemote() && findDevice(device.id, stop).name == device.name;
    } catch (const Error&) {
        return false;
    }
}

} // namespace tutti
