// Finds the plugin that a scenario names as its policy, and makes a quota rule of it.
#pragma once

#include "partition/simulation/balancer.h"
#include "plugin/library.h"
#include "worker/services.h"

#include <stop_token>

namespace tutti {

/// Null for one of Tutti's own policies. Refuses a name that is no plugin's, and parameters that it does not have.
const Plugin* pluginOf(const partition::Scenario& scenario, std::span<const Plugin> plugins);

/// Runs the plugin's code in this process.
partition::QuotaRule localRule(const Plugin& plugin, const std::string& policy);
/// Runs it in a worker, and turns a crash or an endless loop into an Error.
partition::QuotaRule remoteRule(const Plugin& plugin, const std::string& policy, const std::stop_token& stop);
/// That worker's side.
void addQuotaService(Services& services);

} // namespace tutti
