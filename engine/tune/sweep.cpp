#include "tune/sweep.h"

#include "core/text.h"
#include "device/backends.h"
#include "tune/device_sweep.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

/// Runs `step` for 0 to count - 1, each on a thread. Returns false if any was stopped, and throws the first error.
template <typename Step>
bool inParallel(std::size_t count, RunControl& control, Step step) {
    std::vector<std::future<bool>> threads;
    for (std::size_t i = 0; i < count; ++i) {
        threads.push_back(std::async(std::launch::async, [&, i] {
            try {
                step(i);
                return true;
            } catch (const Stopped&) {
                return false;
            } catch (...) {
                control.stop();
                throw;
            }
        }));
    }
    bool finished = true;
    for (std::future<bool>& thread : threads) {
        finished = thread.get() && finished;
    }
    return finished;
}

/// Adds up the devices' progress, and serialises the calls to the observer.
class Reporter {
public:
    Reporter(const SweepObserver& observer, std::size_t devices) : observer_(observer), devices_(devices) {}

    SweepObserver forDevice(std::size_t index) {
        return {[this, index](const SweepProgress& progress) { update(index, progress); },
                [this](const Warning& warning) { warn(warning); }};
    }

private:
    void update(std::size_t index, const SweepProgress& progress) {
        const std::scoped_lock lock(mutex_);
        devices_[index] = progress;
        SweepProgress all{.phase = SweepPhase::Finished};
        for (const SweepProgress& device : devices_) {
            all.phase = std::min(all.phase, device.phase);
            all.done += device.done;
            all.total += device.total;
            all.failed += device.failed;
            all.best = all.best && device.best ? std::min(all.best, device.best) : std::max(all.best, device.best);
            all.timeLeft = std::max(all.timeLeft, device.timeLeft);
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
    std::vector<SweepProgress> devices_;
    std::set<std::string> warned_;
};

std::vector<std::string> distinctIds(const std::vector<std::string>& devices) {
    std::vector<std::string> ids;
    for (const std::string& device : devices) {
        const std::string id = DeviceId::parse(device).text();
        if (std::ranges::find(ids, id) == ids.end()) {
            ids.push_back(id);
        }
    }
    return ids;
}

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
    findStrategy(options.strategy);
    const std::vector<std::string> ids = distinctIds(options.devices);
    Reporter reporter(observer, ids.size());
    Arbiter arbiter;

    std::vector<std::optional<Measurer>> measurers(ids.size());
    if (!inParallel(ids.size(), control, [&](std::size_t i) {
            reporter.forDevice(i).progress({});
            measurers[i].emplace(ids[i], options.folder, arbiter, control.stopToken());
        })) {
        return {.stopped = true};
    }
    std::vector<DeviceInfo> devices;
    std::ranges::transform(measurers, std::back_inserter(devices), [](auto& measurer) { return measurer->device(); });
    const std::vector<TuningTask> tasks = plan(devices);

    std::optional<ResultWriter> writer;
    if (!inParallel(1, control, [&](std::size_t) { writer.emplace(options.database, control.stopToken()); })) {
        return {.stopped = true};
    }
    CompilePool pool(options.compileJobs > 0 ? options.compileJobs : usableCores(), options.folder,
                     cacheFolder() / "kernels", arbiter, control);
    std::deque<DeviceSweep> sweeps;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        sweeps.emplace_back(tasks.at(i), options, DeviceSweep::Services{*measurers[i], pool, *writer, control},
                            reporter.forDevice(i));
    }
    SweepOutcome outcome{.stopped = !inParallel(ids.size(), control, [&](std::size_t i) { sweeps[i].run(); })};
    std::ranges::transform(sweeps, std::back_inserter(outcome.devices), &DeviceSweep::outcome);
    return outcome;
}

} // namespace tutti
