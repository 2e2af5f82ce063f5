// An experiment's device and method, described for people.
#pragma once

#include "core/table.h"
#include "store/records.h"

namespace tutti {

std::vector<Fact> deviceFacts(const DeviceInfo& device);
std::vector<Fact> methodFacts(const Experiment& experiment);

} // namespace tutti
