// Reads the files or folders that make one trace, with all that the Trace page needs to show it and to watch it.
#pragma once

#include "gui/jobs/file_watch.h"
#include "plots/timeline/trace_outline.h"
#include "trace/formats/formats.h"

namespace tutti {

struct TraceFiles {
    /// As the user named them.
    std::vector<Path> paths;
    std::shared_ptr<const TraceOutline> outline;
    /// Of those paths and of the traces in the folders, from before they were read.
    std::map<Path, FileWatch::Stamp> stamps;
};

/// A trace and its baseline. The baseline has no paths if there is none, and no outline if it has yet to be read.
using TraceAndBaseline = std::pair<TraceFiles, TraceFiles>;

TraceFiles readTraceFiles(const std::vector<Path>& paths, const trace::ReadOptions& options);
/// Two ranks of one job, or two parts of one recording, make one trace. Of any other two, the second is the baseline.
TraceAndBaseline readDroppedPair(const Path& first, const Path& second, const trace::ReadOptions& options);

/// Such as "run.json", or "rank0.json and 3 more".
QString titleOf(const std::vector<Path>& paths);

} // namespace tutti
