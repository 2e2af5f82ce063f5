// What is refused before a scenario runs, whether in the simulator or on a device.
#pragma once

#include "partition/model/layout.h"

namespace tutti::partition {

/// Whatever the policy: its size, its fixed CUs, and that each workgroup fits a CU.
void checkScenario(const Scenario& scenario);
/// That no kernel waits for itself, and that both ends of each pipe can be resident at once.
void checkOrder(const Scenario& scenario, const Layout& layout);

} // namespace tutti::partition
