// An experiment's device and method, described for people.
#pragma once

#include "store/records.h"

namespace tutti {

struct Fact {
    std::string name;
    std::string value;
};

std::vector<Fact> deviceFacts(const DeviceInfo& device);
std::vector<Fact> methodFacts(const Experiment& experiment);

} // namespace tutti
