// What is said of a scenario, as tables and sentences that the terminal, the window and the report all show.
#pragma once

#include "core/table.h"
#include "partition/on_device/neighbour_tuning.h"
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

/// The winner, its gain and its verification, and then what the search did.
std::string headlineOf(const NeighbourTuning& tuning);
std::string searchOf(const NeighbourTuning& tuning);
Table tuningTable(const NeighbourTuning& tuning);

} // namespace tutti
