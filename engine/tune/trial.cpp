#include "tune/trial.h"

#include "tune/bench.h"
#include "tune/loaded_task.h"

namespace tutti {

std::vector<FullResult> runTrials(const TuningTask& task, const std::string& device, const Path& folder,
                                  const std::vector<Configuration>& configurations, const RunControl& control) {
    Arbiter arbiter;
    Measurer measurer(device, folder, arbiter, control.stopToken());
    CompilePool pool(usableCores(), folder, kernelCacheFolder(), arbiter, control);
    const LoadedTask loaded(task, nullptr, control.stopToken());
    Bench bench(loaded.assignment(), measurer, pool, control);
    std::vector<std::pair<LoadedTask::Candidate, std::optional<Bench::Job>>> trials;
    for (const Configuration& configuration : configurations) {
        auto& [candidate, job] = trials.emplace_back(loaded.describe(configuration), std::nullopt);
        if (candidate.spec) {
            job = bench.start(loaded.orderFor(candidate));
            job->order.count = true;
        }
    }
    std::vector<FullResult> results;
    for (auto& [candidate, job] : trials) {
        if (job) {
            loaded.add(candidate, bench.measure(*job), measurer.device());
        }
        results.push_back(std::move(candidate.result));
    }
    return results;
}

FullResult compileTrial(const TuningTask& task, const DeviceInfo& device, const Path& folder,
                        const Configuration& configuration, const RunControl& control) {
    const KernelSpec spec = task.variant(configuration);
    Arbiter arbiter;
    CompilePool pool(1, folder, kernelCacheFolder(), arbiter, control);
    const Compiled compiled =
        await(pool.submit({device, spec, task.kernel.files, task.compileLimit}), control.stopToken());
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
