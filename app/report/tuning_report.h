// The report on tuning results, from databases and other files.
#pragma once

#include "report/html.h"
#include "workflow/reports.h"

namespace tutti {

Html tuningReport(const ReportedResults& results);

} // namespace tutti
