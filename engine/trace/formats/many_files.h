// Opens the files of a job's ranks as one trace.
#pragma once

#include "trace/formats/formats.h"

namespace tutti::trace {

constexpr std::size_t mostRanks = 4096;
/// In the folders that are named, traces or not.
constexpr std::size_t mostFiles = 65'536;

/// Each path is a file or a folder. Several recordings become the ranks of one trace, with their clocks lined up. A
/// file that cannot be read, or a rank that is missing, gets a warning, unless no other can be read either.
Trace readTraces(const std::vector<Path>& paths, const ReadOptions& options = {});

/// The files that readTraces() would read there, or try to.
std::vector<Path> tracesIn(const Path& folder);
/// Whether readTraces() would find one there, or in the folders below.
bool holdsTraces(const Path& folder);

} // namespace tutti::trace
