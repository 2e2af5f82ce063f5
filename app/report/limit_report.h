// The parts of a report on a stored winner's limit, its next steps and its earlier runs.
#pragma once

#include "report/html.h"
#include "store/analysis/view.h"
#include "store/result_reader.h"

namespace tutti {

/// The roofline and the ceilings, if the experiment has them.
void addLimit(Html& html, const SharedView& view, const Summary& summary);
/// What `tutti explain` has stored of this winner, if anything.
void addStoredExplanation(Html& html, const ResultReader& reader, const Summary& summary);
/// Only if there are several runs. The sources stay out, since a report is made to be passed on.
void addHistory(Html& html, const ResultReader& reader, const Summary& summary);

} // namespace tutti
