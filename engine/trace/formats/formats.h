// Opens and saves trace files. A new format is a reader or a writer, and a line in formats.cpp.
#pragma once

#include "core/file_start.h"
#include "trace/trace.h"

#include <functional>
#include <stop_token>

namespace tutti::trace {

struct ReadOptions {
    /// Default: milliseconds in a file of StarPU's, and else seconds.
    std::optional<Unit> pajeUnit;
    /// Told the share that has been read, from 0 to 1, on any thread.
    std::function<void(double)> progress;
    std::stop_token stop;
    /// The limits on the unpacked file, and on one event or line of it.
    std::uint64_t largestFile = std::uint64_t{16} << 30;
    std::size_t largestEvent = 256 * mebibyte;
};

/// Such as "a Paje trace", if it begins as one of the formats does.
std::optional<std::string> traceFormatOf(const FileStart& start);

/// The format is recognised by content, and the file may be gzipped.
Trace readTrace(const Path& path, const ReadOptions& options = {});

/// The files, sorted into those that make one recording each, as the CSV files of one run of rocprofv3 do. Files that
/// only accompany a recording (agent_info, stats) stay with it, and so do its copies in other formats. It goes by
/// their names alone, so a group need not hold a trace. The likeliest file of each group comes first.
std::vector<std::vector<Path>> groupIntoRecordings(const std::vector<Path>& files);
/// Of a recording in several formats, only the fullest is read.
Trace readRecording(const std::vector<Path>& files, const ReadOptions& options = {});

/// Refuses a name that does not end in .json, for Chrome's format, in .pftrace or .perfetto-trace, or in .paje or
/// .trace.
void checkTraceName(const Path& path);
void saveTrace(const Trace& trace, const Path& path, const std::stop_token& stop = {});

} // namespace tutti::trace
