// Saves a report as HTML or PDF.
#pragma once

#include "core/files.h"
#include "report/html.h"

namespace tutti {

enum class ReportFormat { Html, Pdf };

/// By the file's ending. Refuses any other.
ReportFormat reportFormatOf(const Path& file);
void saveReport(const Html& report, ReportFormat format, const Path& file);

} // namespace tutti
