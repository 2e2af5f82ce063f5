#include "tune/sweep.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/text.h"
#include "kernel/measure/local_measure_queue.h"
#include "kernel/remote/remote_measure_queue.h"
#include "tune/rank_devices.h"
#include "tune/task_sweep.h"
#include "worker/remote/ssh_connection.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

std::vector<DeviceId> distinctIds(const std::vector<std::string>& devices) {
    std::vector<DeviceId> ids;
    for (const std::string& device : devices) {
        const DeviceId id = DeviceId::parse(device);
        if (!contains(ids, id.text(), &DeviceId::text)) {
            ids.push_back(id);
        }
    }
    return ids;
}

/// A measure queue for each device: on this machine, on a host, or on the ranks of an MPI job.
struct SweepDevices {
    SweepDevices(const SweepOptions& options, RunControl& control, const std::function<void(const Warning&)>& warn) {
        if (options.mpiJob != nullptr) {
            queues = queuesOfMpiJob(options, control, warn);
            return;
        }
        const std::vector<DeviceId> ids = distinctIds(options.devices);
        std::map<std::string, std::shared_ptr<RemoteWorkspace>> hosts;
        for (const DeviceId& id : ids) {
            if (!id.host.empty() && !hosts.contains(id.host)) {
                hosts[id.host] = std::make_shared<RemoteWorkspace>(connectTo(findHost(id.host), warn), options.folder,
                                                                   RemoteWorkspace::Files::Sent, options.compileJobs);
            }
        }
        builder.emplace(options.compileJobs > 0 ? options.compileJobs : usableCores(), options.folder, arbiter, control,
                        options.profiler);
        queues.resize(ids.size());
        forEachInParallel(ids.size(), ids.size(), control, [&](std::size_t i) {
            if (ids[i].host.empty()) {
                queues[i] = std::make_unique<LocalMeasureQueue>(ids[i].text(), *builder, options.compiler);
                return;
            }
            const AgentDevice opened =
                openAgentDevice(hosts.at(ids[i].host), DeviceId{ids[i].backend, ids[i].index}.text(), options.compiler,
                                control.stopToken());
            queues[i] = std::make_unique<RemoteMeasureQueue>(seenFromAfar(opened.device, ids[i].host),
                                                             std::vector{opened}, options.profiler, control, warn);
        });
    }

    Arbiter arbiter;
    std::optional<Builder> builder;
    std::vector<std::unique_ptr<MeasureQueue>> queues;
};

/// Adds up the devices' progress, and serialises the calls to the observer.
class Reporter {
public:
    explicit Reporter(const SweepObserver& observer) : observer_(observer) {}

    /// For the task at `place` among a device's `tasks`, which run one after another.
    SweepObserver forTask(std::size_t device, std::size_t place = 0, std::size_t tasks = 1) {
        return {[=, this](const SweepProgress& progress) { update(device, place, tasks - place - 1, progress); },
                [this](const Warning& warning) { warn(warning); }};
    }

private:
    void update(std::size_t index, std::size_t place, std::size_t toCome, const SweepProgress& progress) {
        const std::scoped_lock lock(mutex_);
        SweepProgress& own = tasks_[{index, place}] = progress;
        if (toCome > 0 && progress.phase != SweepPhase::Finished && progress.done > 0) { // They will be much like it.
            own.total *= toCome + 1;
            own.timeLeft.reset();
        }
        SweepProgress all{.phase = SweepPhase::Finished};
        std::map<std::size_t, std::optional<Nanoseconds>> bests; // Of each device's latest size.
        for (const auto& [key, task] : tasks_) {
            all.phase = std::min(all.phase, task.phase);
            all.done += task.done;
            all.total += task.total;
            all.failed += task.failed;
            all.timeLeft = std::max(all.timeLeft, task.timeLeft);
            bests[key.first] = task.best;
        }
        for (const auto& [device, best] : bests) {
            all.best = all.best && best ? std::min(all.best, best) : std::max(all.best, best);
        }
        if (toCome > 0 && all.phase == SweepPhase::Finished) {
            all.phase = SweepPhase::Searching;
        }
        if (observer_.progress) {
            observer_.progress(all);
        }
    }

    void warn(const Warning& warning) {
        const std::scoped_lock lock(mutex_);
        if (warned_.insert(located(warning.where, warning.text)).second && observer_.warning) {
            observer_.warning(warning);
        }
    }

    const SweepObserver& observer_;
    std::mutex mutex_;
    std::map<std::pair<std::size_t, std::size_t>, SweepProgress> tasks_;
    std::set<std::string> warned_;
};

} // namespace

std::string SweepProgress::describe() const {
    if (phase == SweepPhase::Preparing) {
        return "preparing";
    }
    std::string text = fmt::format("{} of {}", withThousands(done), withThousands(total));
    if (failed > 0) {
        text += fmt::format(", {} failed", withThousands(failed));
    }
    if (phase == SweepPhase::Confirming) {
        text += ", measuring the finalists again";
    } else if (phase == SweepPhase::Searching && timeLeft) {
        text += fmt::format(", about {} left", formatWait(*timeLeft));
    }
    return text;
}

std::size_t SweepOutcome::measured() const {
    return std::transform_reduce(devices.begin(), devices.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&DeviceOutcome::measured));
}

std::size_t SweepOutcome::reused() const {
    return std::transform_reduce(devices.begin(), devices.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&DeviceOutcome::reused));
}

SweepOutcome sweep(const SweepOptions& options, const SweepPlanner& plan, RunControl& control,
                   const SweepObserver& observer) {
    const Stopwatch running;
    Reporter reporter(observer);
    const auto warn = reporter.forTask(0).warning;
    const Guidance guidance(options, control.stopToken(), warn);
    reporter.forTask(0).progress({});
    const SweepDevices opened(options, control, warn);
    std::vector<DeviceInfo> devices;
    for (std::size_t i = 0; i < opened.queues.size(); ++i) {
        devices.push_back(opened.queues[i]->device());
        reporter.forTask(i).progress({});
    }
    const std::vector<std::vector<TuningTask>> tasks = plan(devices);
    ResultWriter writer(options.database, control.stopToken());
    std::vector<std::deque<TaskSweep>> sweeps(devices.size());
    SweepOutcome outcome;
    try {
        forEachInParallel(devices.size(), devices.size(), control, [&](std::size_t i) {
            for (const TuningTask& task : tasks.at(i)) {
                const std::size_t place = sweeps[i].size();
                const auto left = static_cast<std::int64_t>(tasks[i].size() - place);
                sweeps[i]
                    .emplace_back(task, options, TaskSweep::Context{*opened.queues[i], writer, control, guidance},
                                  reporter.forTask(i, place, tasks[i].size()))
                    .run(options.timeLimit ? std::optional((*options.timeLimit - running.elapsed()) / left)
                                           : std::nullopt);
            }
        });
    } catch (const Stopped&) {
        outcome.stopped = true;
    }
    writer.checkInPlace();
    for (const std::deque<TaskSweep>& sizes : sweeps) {
        std::ranges::transform(sizes, std::back_inserter(outcome.devices), &TaskSweep::outcome);
    }
    return outcome;
}

} // namespace tutti
