// The report on tuning results, from databases and other files.
#pragma once

#include "loop/reports.h"
#include "report/html.h"

namespace tutti {

Html tuningReport(const ReportedResults& results);

} // namespace tutti
