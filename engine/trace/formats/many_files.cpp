#include "trace/formats/many_files.h"

#include "core/lists.h"
#include "core/parallel.h"
#include "core/text.h"
#include "trace/building/merge.h"

#include <charconv>
#include <fmt/format.h>
#include <map>
#include <mutex>
#include <numeric>

namespace tutti::trace {
namespace {

namespace fs = std::filesystem;

/// The files of one run of a profiler.
using Recording = std::vector<Path>;

/// JAX and TensorBoard keep their traces this far below the folder that the user names.
constexpr int deepestFolder = 3;

bool isRecognised(const Path& file) {
    try {
        return traceFormatOf(FileStart::of(file)).has_value();
    } catch (const Error&) {
        return false;
    }
}

std::string endingOf(const Path& file) {
    const Path name = lowerCase(file.filename());
    return (name.extension() == ".gz" ? name.stem() : name).extension();
}

bool isNamedAsTrace(const Path& file) {
    return isAnyOf(endingOf(file),
                   {".json", ".pftrace", ".perfetto-trace", ".nsys-rep", ".sqlite", ".db", ".paje", ".trace"});
}

/// Such a file is named if it cannot be read. Others in a folder, such as a README, are passed over in silence.
bool isMeantAsTrace(const Path& file) {
    return isNamedAsTrace(file) || isRecognised(file);
}

/// So that "rank10" follows "rank9".
std::string withPaddedNumbers(const Path& file) {
    constexpr std::size_t width = 24;
    const std::string name = file.string();
    std::string padded;
    for (std::size_t at = 0; at < name.size();) {
        const std::size_t digits = std::min(name.find_first_not_of("0123456789", at), name.size()) - at;
        padded.append(digits > 0 && digits < width ? width - digits : 0, '0')
            .append(name, at, std::max<std::size_t>(digits, 1));
        at += std::max<std::size_t>(digits, 1);
    }
    return padded;
}

/// Those of the shallowest level below the folder that has any traces.
std::vector<Path> filesOfTracesIn(const Path& folder) {
    std::vector<Path> level{folder};
    std::vector<Path> topmost;
    std::size_t seen = 0;
    for (int depth = 0; depth <= deepestFolder; ++depth) {
        std::vector<Path> files;
        for (const Path& parent : std::exchange(level, {})) {
            std::error_code error;
            for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
                 entry.increment(error)) {
                if (++seen > mostFiles) {
                    throw Error::badInput(
                        fmt::format("it holds more than the limit of {} files", withThousands(mostFiles)), {folder});
                }
                std::error_code unknown;
                if (!entry->path().filename().string().starts_with('.') && !entry->is_fifo(unknown)) {
                    (entry->is_directory(unknown) ? level : files).push_back(entry->path());
                }
            }
            if (error && depth == 0) {
                throw Error::badInput("cannot read it: " + error.message(), {folder});
            }
        }
        std::map<std::string, Path> sorted;
        for (const Path& file : files) {
            sorted[withPaddedNumbers(file) + '\0' + file.string()] = file;
        }
        files = listOf(sorted, [](const auto& entry) { return entry.second; });
        // Further down there can be any number of other files, and looking into each would be slow.
        const auto isTrace = [depth](const Path& file) {
            return (depth == 0 || isNamedAsTrace(file) || endingOf(file) == ".csv") && isRecognised(file);
        };
        if (std::ranges::any_of(files, isTrace)) {
            return files;
        }
        topmost = depth == 0 ? files : topmost;
    }
    return topmost; // So that the error can say what is wrong with them.
}

std::vector<Recording> recordingsAt(const std::vector<Path>& paths) {
    std::vector<Path> files;
    std::set<Path> seen;
    std::set<Path> named;
    for (const Path& path : paths) {
        std::error_code absent;
        const bool isFolder = is_directory(path, absent);
        if (!isFolder) {
            named.insert(path);
        }
        for (const Path& file : isFolder ? filesOfTracesIn(path) : Recording{path}) {
            if (const Path real = canonical(file, absent); seen.insert(absent ? file : real).second) {
                files.push_back(file);
            }
        }
    }
    std::vector<Recording> recordings = groupIntoRecordings(files);
    std::erase_if(recordings, [&](const Recording& recording) {
        return std::ranges::none_of(recording,
                                    [&](const Path& file) { return named.contains(file) || isMeantAsTrace(file); });
    });
    if (recordings.empty()) {
        throw Error::badInput("it is a folder that holds no trace", {paths.front()});
    }
    if (recordings.size() > mostRanks) {
        throw Error::badInput(fmt::format("it holds {}, and the limit is {} ranks", counted(recordings.size(), "trace"),
                                          withThousands(mostRanks)),
                              {paths.front()});
    }
    return recordings;
}

struct Outcome {
    std::optional<Trace> trace;
    std::optional<Error> error;
};

std::vector<Outcome> readEach(const std::vector<Recording>& recordings, const ReadOptions& options) {
    std::vector<Outcome> outcomes(recordings.size());
    std::vector<double> shares(recordings.size());
    std::mutex mutex;
    const auto read = [&](std::size_t i) {
        ReadOptions own = options;
        own.progress = [&, i](double share) {
            const std::scoped_lock lock(mutex);
            shares[i] = share;
            if (options.progress) {
                options.progress(std::reduce(shares.begin(), shares.end()) / static_cast<double>(shares.size()));
            }
        };
        try {
            outcomes[i].trace = readRecording(recordings[i], own);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::BadInput) {
                throw;
            }
            outcomes[i].error = error;
        }
        own.progress(1);
    };
    constexpr std::size_t mostAtOnce = 16; // Each needs memory to work in.
    forEachInParallel(recordings.size(), read, std::min<std::size_t>(usableCores(), mostAtOnce));
    return outcomes;
}

/// As in "rank3.json" or "trace_rank-3.json", or in the name of its folder.
std::optional<int> rankInName(const Path& file) {
    for (const std::string& name : {lowerCase(file.filename()), lowerCase(file.parent_path().filename())}) {
        for (std::size_t at = 0; (at = name.find("rank", at)) != name.npos;) {
            at = std::min(name.find_first_not_of("-_ =.", at + 4), name.size());
            if (int rank = 0; std::from_chars(name.data() + at, name.data() + name.size(), rank).ec == std::errc()) {
                return rank;
            }
        }
    }
    return std::nullopt;
}

/// Gives each trace a rank's number. Of several that claim one number, as the cycles of a profiler do, the first
/// counts.
std::map<int, std::size_t> numberTraces(const std::vector<Recording>& recordings, const std::vector<Outcome>& outcomes,
                                        std::vector<Warning>& warnings) {
    std::map<int, std::size_t> numbered;
    std::vector<std::size_t> unnumbered;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        const std::optional<Trace>& trace = outcomes[i].trace;
        const std::optional<int> stated = trace ? trace->origin.rank : std::nullopt;
        if (!stated) {
            unnumbered.push_back(i);
        } else if (const auto [first, isNew] = numbered.try_emplace(*stated, i); !isNew) {
            warnings.push_back({{recordings[i].front()},
                                fmt::format("it is left out, since {} holds rank {} too",
                                            recordings[first->second].front().filename().string(), *stated)});
        }
    }
    // A file that cannot be read keeps its place, so that the ranks after it keep their numbers.
    const bool anyStated = !numbered.empty();
    std::erase_if(unnumbered, [&](std::size_t i) {
        const std::optional<int> named = rankInName(recordings[i].front());
        return named && numbered.try_emplace(*named, i).second;
    });
    int next = 0;
    for (const std::size_t i : unnumbered) {
        const bool takesPlace =
            outcomes[i].trace ||
            (!anyStated && recordings[i].front().stem().string().find_first_of("0123456789") != std::string::npos);
        while (takesPlace && !numbered.try_emplace(next++, i).second) {
        }
    }
    std::erase_if(numbered, [&](const auto& entry) { return !outcomes[entry.second].trace; });
    return numbered;
}

/// Such as "ranks 2, 5 to 7 of 8 are missing". Empty if none is missing.
std::string describeMissing(const std::vector<JobRank>& ranks, std::optional<int> worldSize) {
    std::vector<std::string> gaps;
    std::int64_t missing = 0;
    std::int64_t next = worldSize ? 0 : ranks.front().number;
    const auto reach = [&](std::int64_t number) {
        if (number > next) {
            gaps.push_back(number == next + 1 ? std::to_string(next) : fmt::format("{} to {}", next, number - 1));
            missing += number - next;
        }
        next = number + 1;
    };
    std::ranges::for_each(ranks, reach, &JobRank::number);
    reach(worldSize.value_or(0));
    if (gaps.empty()) {
        return {};
    }
    return fmt::format("{} {}{} {} missing", missing == 1 ? "rank" : "ranks", join(gaps, ", "),
                       worldSize ? fmt::format(" of {}", *worldSize) : "", missing == 1 ? "is" : "are");
}

} // namespace

Trace readTraces(const std::vector<Path>& paths, const ReadOptions& options) {
    std::error_code absent;
    if (paths.size() == 1 && !is_directory(paths.front(), absent)) {
        return readTrace(paths.front(), options);
    }
    const std::vector<Recording> recordings = recordingsAt(paths);
    if (recordings.size() == 1) {
        return readRecording(recordings.front(), options);
    }
    std::vector<Outcome> outcomes = readEach(recordings, options);
    std::vector<Warning> warnings;
    const std::map<int, std::size_t> numbered = numberTraces(recordings, outcomes, warnings);
    for (const Outcome& outcome : outcomes) {
        if (outcome.error && numbered.empty()) {
            throw Error(*outcome.error);
        }
        if (outcome.error) {
            warnings.push_back({outcome.error->where(), "it is left out: " + outcome.error->cause()});
        }
    }
    std::vector<Trace> parts;
    std::vector<JobRank> ranks;
    std::optional<int> worldSize;
    for (const auto& [number, index] : numbered) {
        if (std::optional<Trace>& trace = outcomes[index].trace) {
            worldSize = std::max(worldSize, trace->origin.worldSize);
            parts.push_back(std::move(*trace));
            ranks.push_back({number, recordings[index].front()});
        }
    }
    outcomes.clear();
    if (const std::string missing = describeMissing(ranks, worldSize); !missing.empty()) {
        warnings.push_back(
            {{is_directory(paths.front(), absent) ? paths.front() : paths.front().parent_path()}, missing});
    }
    // One trace among other files, such as a job's settings, is just that trace.
    Trace whole = parts.size() == 1 && !worldSize ? std::move(parts.front())
                                                  : mergeRanks(std::move(parts), std::move(ranks), options.stop);
    whole.warnings.insert(whole.warnings.begin(), warnings.begin(), warnings.end());
    return whole;
}

std::vector<Path> tracesIn(const Path& folder) {
    return thoseWhere(filesOfTracesIn(folder), isMeantAsTrace);
}

bool holdsTraces(const Path& folder) {
    try {
        return std::ranges::any_of(filesOfTracesIn(folder), isRecognised);
    } catch (const Error&) {
        return false;
    }
}

} // namespace tutti::trace
