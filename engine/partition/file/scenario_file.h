// Reads scenario files, and writes changes back into their text.
#pragma once

#include "partition/model/scenario.h"

#include <functional>

namespace tutti {

/// Describes the device that a scenario names as its GPU. The default asks its driver.
using DeviceLookup = std::function<DeviceInfo(const std::string& id)>;

std::string readScenarioText(const Path& path);
/// As if `file` held the text. What depends on the policy, or on calibration, is left to partition::Layout.
partition::Scenario parseScenario(const std::string& text, const Path& file, const DeviceLookup& lookup = {});
std::vector<partition::Scenario> exampleScenarios();

/// Whole, with its GPU spelt out.
Json toJson(const partition::Scenario& scenario);
std::string formatScenario(const partition::Scenario& scenario);
/// `text`, from which `before` was read, changed only where `after` differs. Layout and comments stay. The paths of
/// projects are made relative to the file of `after`.
std::string rewriteScenario(std::string text, const partition::Scenario& before, const partition::Scenario& after);

/// The keys of "gpu" that hold whole numbers.
std::vector<std::pair<const char*, std::int64_t*>> wholeNumbersOf(partition::Gpu& gpu);

} // namespace tutti
