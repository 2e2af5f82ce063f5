// What is said of a scenario, as text that the terminal, the window and the report all show.
#pragma once

#include "partition/on_device/device_session.h"
#include "partition/planner.h"
#include "store/analysis/tables.h"

namespace tutti {

/// "Makespan 110.0 µs, utilization 75%, ...", or the deadlock.
std::string headlineOf(const Simulation& simulation);
/// "Radeon HD 7970, 8 CUs; hybrid partitions, latency scheduling".
std::string setupOf(const Simulation& simulation);
TextTable kernelTable(const Simulation& simulation);
TextTable pipeTable(const Simulation& simulation);

TextTable comparisonTable(const partition::Scenario& scenario, const std::vector<PolicyOutcome>& outcomes);
TextTable planTable(const std::vector<partition::Plan>& plans, const partition::Goal& goal);
TextTable calibrationTable(const Calibration& calibration);

std::string headlineOf(const DeviceCheck& check);
TextTable checkTable(const DeviceCheck& check);

} // namespace tutti
