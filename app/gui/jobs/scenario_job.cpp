#include "gui/jobs/scenario_job.h"

#include "core/lists.h"
#include "plots/qt_text.h"

namespace tutti {
namespace {

/// A calibration is worth keeping even if the check after it fails.
struct ScenarioResults {
    std::optional<Calibration> calibration;
    std::optional<DeviceCheck> check;
    std::optional<NeighbourTuning> tuning;
    std::optional<Error> error;
};

} // namespace

void ScenarioJob::start(const partition::Scenario& scenario, const std::string& device,
                        const std::vector<Plugin>& plugins, Purpose purpose, const NeighbourRequest& request) {
    const auto work = [=, this](Channel& channel) {
        const auto progress = [&](const std::string& phase, double share) {
            channel.progress([=, this] { emit progressed(toQt(phase) + "…", std::llround(100 * share), 100); });
        };
        ScenarioResults results;
        try {
            const DeviceInfo info = DeviceSession::deviceFor(scenario, device, channel.control.stopToken());
            if (purpose == Purpose::Tune) {
                results.tuning = tuneForNeighbours(scenario, info, request, channel.control, {.progress = progress});
                return results;
            }
            DeviceSession session(scenario, info, channel.control, {.progress = progress});
            const partition::Gpu& gpu = scenario.gpu;
            if (purpose == Purpose::Calibrate || gpu.calibratedOn != info.id || gpu.name != info.name ||
                contains(scenario.kernels, 0, &partition::Kernel::work)) {
                results.calibration = session.calibrate();
            }
            if (purpose == Purpose::Check) {
                results.check =
                    session.check(results.calibration ? results.calibration->scenario : scenario, plugins, 5);
            }
        } catch (const Error& error) {
            results.error = error;
        } catch (const Stopped&) {
            return results;
        }
        return results;
    };
    launch(work, [this, purpose](const ScenarioResults& results) {
        if (results.calibration) {
            emit calibrated(*results.calibration);
        }
        if (results.check) {
            emit checked(*results.check);
        }
        if (results.error || (results.check && !results.check->complaint.empty())) {
            emit ended(tr("The run went wrong. See Problems."));
            emit failed(results.error ? *results.error : Error::failure(results.check->complaint));
        } else if (results.tuning) {
            emit tuned(*results.tuning);
            emit ended(tr("Tuned."));
        } else if (results.check) {
            emit ended(tr("Finished in %1.").arg(toQt(formatDuration(results.check->measured.makespan))));
        } else {
            emit ended(results.calibration && purpose == Purpose::Calibrate ? tr("Calibrated.") : tr("Stopped."));
        }
    });
}

} // namespace tutti
