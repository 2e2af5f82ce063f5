// Finds the strategy that a text names, and runs a plugin's in a worker.
#pragma once

#include "search/strategies.h"
#include "worker/services.h"

#include <stop_token>

namespace tutti {

/// One of Tutti's own, an installed plugin, or one of `files`. A plugin's crash or endless loop becomes an Error.
StrategyMaker resolveStrategy(const std::string& text, const std::vector<Path>& files, const std::stop_token& stop);

void addStrategyService(Services& services);

} // namespace tutti
