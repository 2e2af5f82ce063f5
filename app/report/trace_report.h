// The report on a trace, and perhaps on how it differs from a baseline.
#pragma once

#include "report/html.h"
#include "trace/formats/formats.h"

namespace tutti {

/// `baseline` may be empty.
Html traceReport(const Path& file, const Path& baseline, std::optional<trace::Unit> pajeUnit);

} // namespace tutti
