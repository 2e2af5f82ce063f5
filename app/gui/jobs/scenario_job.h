// Calibrates, checks or tunes a scenario on a device. Kernels and plugins run in a worker process.
#pragma once

#include "gui/jobs/controlled_job.h"
#include "partition/on_device/neighbour_tuning.h"

namespace tutti {

class ScenarioJob : public ControlledJob {
    Q_OBJECT

public:
    enum class Purpose { Calibrate, Check, Tune };

    ScenarioJob() : ControlledJob(tr("The run failed. See Problems.")) {}

    /// A check calibrates first, unless the scenario was calibrated on that device. An empty id is the best device.
    void start(const partition::Scenario& scenario, const std::string& device, const std::vector<Plugin>& plugins,
               Purpose purpose, const NeighbourRequest& request = {});

signals:
    void calibrated(const tutti::Calibration& calibration);
    void checked(const tutti::DeviceCheck& check);
    void tuned(const tutti::NeighbourTuning& tuning);
};

} // namespace tutti
