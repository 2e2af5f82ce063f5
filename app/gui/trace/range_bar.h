// Says which part of the trace the tables show, and leads back to the whole.
#pragma once

#include "gui/timeline/timeline.h"
#include "gui/trace/analysis_job.h"

namespace tutti {

QWidget* makeRangeBar(Timeline& timeline, const AnalysisJob& analysis);

} // namespace tutti
