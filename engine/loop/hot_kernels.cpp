#include "loop/hot_kernels.h"

#include "core/lists.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/symbol_names.h"
#include "trace/analysis/analysis.h"

#include <fmt/format.h>

namespace tutti {
namespace {

void findInProject(HotKernel& hot, const Project& project) {
    const std::string backend = hot.device.empty() ? "" : DeviceId::parse(hot.device).backend;
    for (const ProjectKernel& kernel : project.kernels) {
        const auto runsIt = [&](const Implementation& one) {
            const Language language = one.function.language;
            return backend.empty() ? kernel.name == hot.name || FunctionName::of(one.function.name().text).bare() ==
                                                                    FunctionName::of(hot.name).bare()
                                   : kernel.name == hot.name && contains(findBackend(backend).languages, language);
        };
        // Another profiler's kernels are a GPU's.
        const auto found = std::ranges::max_element(kernel.implementations, {}, [&](const Implementation& one) {
            return std::pair(runsIt(one), usesGrid(one.function.language));
        });
        if (found != kernel.implementations.end() && runsIt(*found)) {
            const Path space = project.folder() / found->space;
            std::error_code absent;
            hot.kernel = kernel.name;
            hot.space =
                found->space.empty() || (!project.isT1 && equivalent(space, project.file, absent)) ? Path() : space;
            return;
        }
    }
}

} // namespace

std::string deviceIdOf(const trace::Track& track) try {
    const std::string id = track.name.substr(track.name.rfind(' ') + 1);
    return id.find(':') != id.npos ? DeviceId::parse(id).text() : "";
} catch (const Error&) {
    return "";
}

std::string HotKernel::sentence() const {
    return fmt::format("{} costs most: {} in {}. Tuning it could save at most {}, which is {} of the {}.",
                       trace::shortName(name), formatDuration(total), counted(count, "run"), formatDuration(mostSaved),
                       trace::showShare(mostSaved, span), formatDuration(span));
}

std::vector<HotKernel> hotKernelsOf(const trace::Trace& trace, trace::Range range, const Project* project,
                                    const std::stop_token& stop) {
    constexpr std::size_t most = 10;
    range = trace::clipped(range, trace.span);
    const trace::Kind kind = trace::Topology(trace).computeKind();
    std::vector<HotKernel> hot;
    std::vector<std::size_t> placeOfFamily(trace.families.size(), most);
    for (const trace::NameStatistics& name : statisticsOf(trace, range, stop)) {
        if (name.kind == kind && !trace.families[name.family].isCollective && hot.size() < most) {
            placeOfFamily[name.family] = hot.size();
            hot.push_back({.name = name.name, .count = name.count, .total = name.total, .span = range.length()});
        }
    }
    std::vector<trace::Ranges> running(hot.size());
    std::vector<std::map<trace::TrackId, Time>> spent(hot.size());
    for (const trace::Lane& lane : trace.lanes) {
        for (const trace::Slice& slice : lane.touching(range)) {
            if (const std::size_t place = placeOfFamily[trace.labels[slice.label].family]; place < hot.size()) {
                spent[place][trace.tracks[lane.track].parent] +=
                    running[place].emplace_back(trace::clipped(slice.range(), range)).length();
            }
        }
    }
    for (std::size_t place = 0; place < hot.size(); ++place) {
        hot[place].mostSaved = trace::lengthOf(trace::unite(std::move(running[place])));
        const auto busiest = std::ranges::max_element(spent[place], {}, [](const auto& entry) { return entry.second; });
        if (busiest != spent[place].end() && busiest->first != trace::none) {
            hot[place].device = deviceIdOf(trace.tracks[busiest->first]);
        }
        if (project != nullptr) {
            findInProject(hot[place], *project);
        }
    }
    return hot;
}

} // namespace tutti
