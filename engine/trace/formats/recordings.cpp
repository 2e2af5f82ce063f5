// Tells from their names which files one run of a profiler wrote.
#include "core/lists.h"
#include "core/text.h"
#include "trace/formats/formats.h"

#include <map>

namespace tutti::trace {
namespace {

/// The files of one recording have the same name, but for one of these words and its ending.
struct RecordingPart {
    std::string_view profiler;
    std::string_view word;
    std::string_view ending;
};

/// The fullest come first, and those that hold no trace last. A word stands before any that it contains.
constexpr RecordingPart recordingParts[] = {
    {"nsys", "", ".sqlite"},
    {"nsys", "", ".nsys-rep"},
    {"rocprofv3", "results", ".db"},
    {"rocprofv3", "results", ".json"},
    {"rocprofv3", "kernel_trace", ".csv"},
    {"rocprofv3", "memory_copy_trace", ".csv"},
    {"rocprofv3", "hip_api_trace", ".csv"},
    {"rocprofv3", "hsa_api_trace", ".csv"},
    {"rocprofv3", "marker_api_trace", ".csv"},
    {"rocprofv3", "rccl_api_trace", ".csv"},
    {"rocprofv3", "rocdecode_api_trace", ".csv"},
    {"rocprofv3", "rocjpeg_api_trace", ".csv"},
    {"rocprofv3", "regions_trace", ".csv"},
    {"rocprofv3", "results", ".pftrace"},
    {"rocprofv3", "counter_collection_stats", ".csv"},
    {"rocprofv3", "counter_collection_trace", ".csv"},
    {"rocprofv3", "counter_collection", ".csv"},
    {"rocprofv3", "results", ".otf2"},
    {"rocprofv3", "agent_info", ".csv"},
    {"rocprofv3", "memory_allocation_trace", ".csv"},
    {"rocprofv3", "scratch_memory_trace", ".csv"},
    {"rocprofv3", "pc_sampling_host_trap", ".csv"},
    {"rocprofv3", "pc_sampling_stochastic", ".csv"},
    {"rocprofv3", "domain_stats", ".csv"},
    {"rocprofv3", "kernel_stats", ".csv"},
    {"rocprofv3", "memory_copy_stats", ".csv"},
    {"rocprofv3", "memory_allocation_stats", ".csv"},
    {"rocprofv3", "scratch_memory_stats", ".csv"},
    {"rocprofv3", "hip_api_stats", ".csv"},
    {"rocprofv3", "hsa_api_stats", ".csv"},
    {"rocprofv3", "marker_api_stats", ".csv"},
    {"rocprofv3", "rccl_api_stats", ".csv"},
    {"rocprofv3", "rocdecode_api_stats", ".csv"},
    {"rocprofv3", "rocjpeg_api_stats", ".csv"},
};

struct NamedPart {
    std::string recording;
    std::size_t part = 0;
    Path file;
};

NamedPart partByName(const Path& file) {
    const Path unpacked = lowerCase(file.extension()) == ".gz" ? file.stem() : file.filename();
    const std::string ending = lowerCase(unpacked.extension());
    const std::string stem = unpacked.stem();
    const std::string lowerStem = lowerCase(stem);
    for (const RecordingPart& part : recordingParts) {
        const std::size_t at = ending == part.ending ? lowerStem.rfind(part.word) : stem.npos;
        if (at != stem.npos) {
            return {join({std::string(part.profiler), file.parent_path().lexically_normal(), stem.substr(0, at),
                          stem.substr(at + part.word.size())},
                         "/"),
                    static_cast<std::size_t>(&part - recordingParts), file};
        }
    }
    return {"", 0, file};
}

} // namespace

std::vector<std::vector<Path>> groupIntoRecordings(const std::vector<Path>& files) {
    std::vector<std::vector<NamedPart>> groups;
    std::map<std::string, std::size_t> places;
    for (const Path& file : files) {
        NamedPart named = partByName(file);
        const std::size_t place =
            named.recording.empty() ? groups.size() : places.try_emplace(named.recording, groups.size()).first->second;
        // A second file in one role, such as a gzipped one beside a plain one, may be of another run.
        if (place == groups.size() || contains(groups[place], named.part, &NamedPart::part)) {
            groups.emplace_back().push_back(std::move(named));
        } else {
            groups[place].push_back(std::move(named));
        }
    }
    return listOf(groups, [](std::vector<NamedPart> group) {
        std::ranges::sort(group, {}, &NamedPart::part);
        return listOf(group, &NamedPart::file);
    });
}

} // namespace tutti::trace
