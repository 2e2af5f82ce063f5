// Finds the plugin that a scenario names as its policy, and makes a quota rule of it.
#pragma once

#include "partition/balancer.h"
#include "plugin/plugin.h"

#include <stop_token>

namespace tutti {

/// The installed partition policies, and then those in `files`, which may be sources.
std::vector<Plugin> partitionPlugins(const std::vector<Path>& files, std::vector<Warning>& warnings);

/// Null for one of Tutti's own policies. Refuses a name that is no plugin's, and parameters that it does not have.
const Plugin* pluginOf(const partition::Scenario& scenario, std::span<const Plugin> plugins);
/// The shipped plugin that the scenario needs, if it is not among `plugins`.
std::optional<Plugin> pluginToOffer(const partition::Scenario& scenario, std::span<const Plugin> plugins);

/// Runs the plugin's code in this process.
partition::QuotaRule localRule(const Plugin& plugin, const std::string& policy);
/// Runs it in a worker, and turns a crash or an endless loop into an Error.
partition::QuotaRule remoteRule(const Plugin& plugin, const std::string& policy, const std::stop_token& stop);
/// That worker's side.
Json answerRuleRequest(const Json& request);

} // namespace tutti
