#include "trace/collective_series.h"

#include "core/lists.h"

namespace tutti::trace {

CollectiveSeries collectiveSeriesOf(const Trace& trace) {
    const std::vector<char> isCollective = listOf<char>(trace.labels, &Label::isCollective);
    if (!contains(isCollective, 1)) {
        return {};
    }
    std::map<std::string, std::vector<std::pair<Time, SliceRef>>> ends;
    for (LaneId lane = 0; lane < trace.lanes.size(); ++lane) {
        for (const Slice& slice : trace.lanes[lane].instants ? std::span<const Slice>() : trace.lanes[lane].slices) {
            if (isCollective[slice.label] == 0) {
                continue;
            }
            std::string key = trace.labels[slice.label].name;
            if (const std::string details = trace.details[slice.details];
                details.find("Process Group") != details.npos) {
                for (const Member& member : membersOf(details)) {
                    if (isAnyOf(member.key, {"Process Group Name", "Process Group Ranks"})) {
                        key.append(1, '\0').append(member.value);
                    }
                }
            }
            ends[key].emplace_back(slice.end, trace.refOf(lane, slice));
        }
    }
    CollectiveSeries series;
    for (auto& [key, own] : ends) {
        std::ranges::sort(own);
        series[key] = listOf(own, &std::pair<Time, SliceRef>::second);
    }
    return series;
}

} // namespace tutti::trace
