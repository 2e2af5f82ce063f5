#include "gui/trace/trace_files.h"

#include "plots/qt_text.h"
#include "project/file_kind.h"
#include "trace/formats/many_files.h"

#include <QObject>
#include <set>

namespace tutti {
namespace {

bool isFolder(const Path& path) {
    std::error_code unreadable;
    return is_directory(path, unreadable);
}

/// Of the paths themselves, and of what lies in the folders among them, as deep as traces are looked for.
std::map<Path, FileWatch::Stamp> stampsOf(const std::vector<Path>& paths) {
    constexpr int deepestFolder = 3;
    std::map<Path, FileWatch::Stamp> stamps;
    for (const Path& path : paths) {
        stamps[path] = FileWatch::stampOf(path);
        std::error_code unreadable;
        for (std::filesystem::recursive_directory_iterator entry(path, unreadable);
             !unreadable && entry != end(entry) && stamps.size() < trace::mostFiles; entry.increment(unreadable)) {
            stamps[entry->path()] = FileWatch::stampOf(entry->path());
            if (entry.depth() == deepestFolder) {
                entry.disable_recursion_pending();
            }
        }
    }
    return stamps;
}

/// A log that grows beside the traces must not have them read again and again.
void keepStampsOfTraces(TraceFiles& files) {
    // The window polls each of them. A job writes all its ranks at once, so some will do to notice that.
    constexpr std::size_t mostWatched = 256;
    const std::vector<trace::JobRank>& ranks = files.outline->trace->ranks;
    std::set<Path> read(files.paths.begin(), files.paths.end());
    std::ranges::transform(ranks, std::inserter(read, read.end()), &trace::JobRank::file);
    for (const auto& [file, stamp] : std::exchange(files.stamps, {})) {
        if (files.stamps.size() < mostWatched &&
            (read.contains(file) || (ranks.empty() && !isFolder(file) && kindOfFile(file) == FileKind::Trace))) {
            files.stamps.emplace(file, stamp);
        }
    }
}

} // namespace

TraceFiles readTraceFiles(const std::vector<Path>& paths, const trace::ReadOptions& options) {
    expectTraces(paths);
    TraceFiles files{paths, nullptr, stampsOf(paths)};
    files.outline =
        std::make_shared<const TraceOutline>(std::make_shared<const trace::Trace>(trace::readTraces(paths, options)));
    keepStampsOfTraces(files);
    return files;
}

TraceAndBaseline readDroppedPair(const Path& first, const Path& second, const trace::ReadOptions& options) {
    const bool areFiles = !isFolder(first) && !isFolder(second);
    if (areFiles && trace::groupIntoRecordings({first, second}).size() == 1) {
        return {readTraceFiles({first, second}, options), {}};
    }
    TraceAndBaseline both{readTraceFiles({first}, options), TraceFiles{{second}}};
    const std::optional<int> rank = both.first.outline->trace->origin.rank;
    if (!areFiles || !rank) {
        return both;
    }
    try {
        both.second = readTraceFiles({second}, options);
    } catch (const Error&) {
        return both; // The first is shown, and the error comes again when the baseline is read.
    }
    if (const std::optional<int> other = both.second.outline->trace->origin.rank; !other || other == rank) {
        return both;
    }
    both = {}; // So that their memory is free for the trace of both.
    return {readTraceFiles({first, second}, options), {}};
}

QString titleOf(const std::vector<Path>& paths) {
    const QString first = toQt(paths.front().filename());
    return paths.size() == 1 ? first : QObject::tr("%1 and %2 more").arg(first, QString::number(paths.size() - 1));
}

} // namespace tutti
