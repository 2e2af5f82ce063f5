#include "tune/trial.h"

#include "kernel/measure/local_measure_queue.h"
#include "tune/candidates.h"

namespace tutti {
namespace {

/// All that measuring on one of this machine's devices takes.
struct TrialSetup {
    TrialSetup(const TuningTask& task, const std::string& device, const Path& folder, const RunControl& control)
        : builder(usableCores(), folder, arbiter, control),
          queue(device, builder, task.kernel.language == Language::Triton ? CompilerIs::Optional : CompilerIs::Needed),
          candidates(task, nullptr, control.stopToken()) {
        candidates.begin(queue);
    }

    Arbiter arbiter;
    Builder builder;
    LocalMeasureQueue queue;
    Candidates candidates;
};

} // namespace

Trials runTrials(const TuningTask& task, const std::string& device, const Path& folder,
                 const std::vector<Configuration>& configurations, const RunControl& control) {
    TrialSetup setup(task, device, folder, control);
    std::vector<Candidates::Candidate> tried;
    std::size_t submitted = 0;
    for (const Configuration& configuration : configurations) {
        if (tried.emplace_back(setup.candidates.describe(configuration)).spec) {
            MeasureRequest request = setup.candidates.requestFor(tried.back());
            request.ticket = tried.size() - 1;
            request.count = true;
            setup.queue.submit(std::move(request));
            ++submitted;
        }
    }
    for (; submitted > 0; --submitted) {
        const auto [ticket, measurement] = setup.queue.next();
        setup.candidates.add(tried[ticket], measurement, setup.queue.device());
    }
    Trials done;
    std::ranges::transform(tried, std::back_inserter(done.results), &Candidates::Candidate::result);
    done.experiment.conditions = setup.candidates.conditions();
    done.experiment.check = setup.queue.report();
    return done;
}

std::map<std::size_t, std::string> rightAnswersOf(const TuningTask& task, const std::string& device, const Path& folder,
                                                  const RunControl& control) {
    TrialSetup setup(task, device, folder, control);
    const RightAnswers right = setup.queue.rightAnswers();
    if (const std::string& flaw = setup.queue.report().flaw; !flaw.empty()) {
        throw Error::badInput("these outputs would verify nothing: " + flaw, {folder / task.kernel.file});
    }
    std::map<std::size_t, std::string> answers;
    for (std::size_t place = 0; place < right.arguments.size(); ++place) {
        if (const ArgumentSpec& output = right.arguments[place]; output.isVerified()) {
            answers[place] = readRawFile(output.expected->file, maxDataBytes);
        }
    }
    return answers;
}

} // namespace tutti
