// Makes one trace of the recordings of a job's ranks.
#pragma once

#include "trace/trace.h"

#include <stop_token>

namespace tutti::trace {

/// `ranks` gives the number and the file of each part. Each part gets a track above its own, and its clock is lined up
/// with the first one's. The parts give up their memory one by one.
Trace mergeRanks(std::vector<Trace> parts, std::vector<JobRank> ranks, const std::stop_token& stop = {});

} // namespace tutti::trace
