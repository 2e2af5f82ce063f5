// Saves a report as HTML or PDF.
#pragma once

#include "loop/reports.h"
#include "report/html.h"

namespace tutti {

void saveReport(const Html& report, ReportFormat format, const Path& file);

} // namespace tutti
