#include "tune/trial.h"

#include "kernel/discovery.h"
#include "kernel/measure/local_measure_queue.h"
#include "tune/candidates.h"

namespace tutti {

namespace {

/// All that measuring on one of this machine's devices takes.
struct TrialSetup {
    TrialSetup(const TuningTask& task, const std::string& device, const Path& folder, const RunControl& control)
        : measurer(device, folder, arbiter, control.stopToken()),
          pool(usableCores(), folder, kernelCacheFolder(), arbiter, control),
          loaded(task, nullptr, control.stopToken()), bench(loaded.assignment(), measurer, pool, control) {}

    Arbiter arbiter;
    MeasuringWorker measurer;
    Builder pool;
    const Candidates loaded;
    LocalMeasureQueue bench;
};

} // namespace

Trials runTrials(const TuningTask& task, const std::string& device, const Path& folder,
                 const std::vector<Configuration>& configurations, const RunControl& control) {
    TrialSetup setup(task, device, folder, control);
    const Candidates& loaded = setup.loaded;
    std::vector<std::pair<Candidates::Candidate, std::optional<LocalMeasureQueue::Job>>> trials;
    for (const Configuration& configuration : configurations) {
        auto& [candidate, job] = trials.emplace_back(loaded.describe(configuration), std::nullopt);
        if (candidate.spec) {
            job = setup.bench.start(loaded.requestFor(candidate));
            job->order.count = true;
        }
    }
    std::vector<FullResult> results;
    for (auto& [candidate, job] : trials) {
        if (job) {
            loaded.add(candidate, setup.bench.measure(*job), setup.measurer.device());
        }
        results.push_back(std::move(candidate.result));
    }
    Trials done{.results = std::move(results)};
    done.experiment.conditions = loaded.conditions();
    done.experiment.check = setup.measurer.report();
    return done;
}

std::map<std::size_t, std::string> rightAnswersOf(const TuningTask& task, const std::string& device, const Path& folder,
                                                  const RunControl& control) {
    TrialSetup setup(task, device, folder, control);
    std::map<std::size_t, MemoryFile> files;
    std::map<std::size_t, std::string> paths;
    for (std::size_t place = 0; place < task.arguments.size(); ++place) {
        if (task.arguments[place].spec.isVerified()) {
            paths[place] = files[place].path();
        }
    }
    setup.bench.saveExpected(paths);
    if (const std::string& flaw = setup.measurer.report().flaw; !flaw.empty()) {
        throw Error::badInput("these outputs would verify nothing: " + flaw, {folder / task.kernel.file});
    }
    std::map<std::size_t, std::string> answers;
    for (const auto& [place, path] : paths) {
        answers[place] = readRawFile(path, maxDataBytes);
    }
    return answers;
}

FullResult compileTrial(const TuningTask& task, const DeviceInfo& device, const Path& folder,
                        const Configuration& configuration, const RunControl& control) {
    const KernelSpec spec = task.variant(configuration);
    Arbiter arbiter;
    Builder pool(1, folder, kernelCacheFolder(), arbiter, control);
    const Compiled compiled = await(pool.submit({device.compiler.empty() ? withCompiler(device) : device, spec,
                                                 task.kernel.files, task.compileLimit}),
                                    control.stopToken());
    FullResult result{.log = compiled.log, .variant = recordOf(spec)};
    result.configuration = configuration;
    result.status = compiled.binary ? Status::Ok : compiled.timedOut ? Status::Timeout : Status::CompileError;
    if (compiled.binary) {
        noteResources(result, compiled.resources, spec, device);
    }
    return result;
}

std::string assemblyOf(const TuningTask& task, const DeviceInfo& device, const Path& folder,
                       const Configuration& configuration, const std::stop_token& stop) {
    try {
        return Worker(folder, stop, Worker::Purpose::Compiling)
            .ask({{"do", "assembly"}, {"device", toJson(device)}, {"kernel", toJson(task.variant(configuration))}},
                 task.compileLimit)
            .at("text");
    } catch (const WorkerLost& lost) {
        throw Error::failure("the compiler " + lost.cause + "\n" + lost.output);
    }
}

} // namespace tutti
