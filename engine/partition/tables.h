// What is said of a scenario, as tables and sentences that the terminal, the window and the report all show.
#pragma once

#include "core/table.h"
#include "partition/on_device/device_session.h"
#include "partition/planner.h"

namespace tutti {

/// "Makespan 110.0 µs, utilization 75%, ...", or the deadlock.
std::string headlineOf(const Simulation& simulation);
/// "Radeon HD 7970, 8 CUs; hybrid partitions, latency scheduling".
std::string setupOf(const Simulation& simulation);
Table kernelTable(const Simulation& simulation);
Table pipeTable(const Simulation& simulation);

Table comparisonTable(const partition::Scenario& scenario, const std::vector<PolicyOutcome>& outcomes);
Table planTable(const std::vector<partition::Plan>& plans, const partition::Goal& goal);
Table calibrationTable(const Calibration& calibration);

std::string headlineOf(const DeviceCheck& check);
Table checkTable(const DeviceCheck& check);

} // namespace tutti
