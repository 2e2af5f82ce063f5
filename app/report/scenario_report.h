// The report on a scenario: its schedule, its kernels and pipes, and how other policies would do.
#pragma once

#include "partition/model/scenario.h"
#include "report/html.h"

namespace tutti {

Html scenarioReport(const partition::Scenario& scenario);

} // namespace tutti
