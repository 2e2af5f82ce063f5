// What each of the Trace page's tables holds. These run in the background, as a TablePane's makers.
#pragma once

#include "gui/trace/evidence_pane.h"

namespace tutti {

/// The choices are kernels, and all slices.
TableContent kernelContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice);
/// The choices are operators, ranges, Python frames and steps.
TableContent gpuTimeContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice);
/// The first of those choices that has any rows.
int firstGpuTimeChoice(const trace::Analysis& analysis);
TableContent deviceContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice);
TableContent copyContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice);
/// The choices are ranks, and collectives.
TableContent rankContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice);
TableContent pathContent(const trace::Trace& trace, const trace::Analysis& analysis, int choice);
TableContent comparisonContent(const trace::Trace& trace, const trace::Analysis& before, const trace::Analysis& after);

/// Each row is about the family of the slice that is its evidence.
TableContent contentOfSlices(const trace::Trace& trace, const QString& sentence, trace::EvidenceTable table);

} // namespace tutti
