#include "trace/analysis/analysis_json.h"

namespace tutti::trace {
namespace {

Json placeOf(const Trace& trace, TrackId track, Range range) {
    return {{"track", trace.pathOf(track)},
            {"start_ns", range.start - trace.span.start},
            {"end_ns", range.end - trace.span.start}};
}

Json kernelsOf(const Trace& trace, const Analysis& analysis) {
    const std::vector<NameStatistics> kernels = analysis.kernels();
    Json rows = tutti::toJson(statisticsTable(trace, kernels, false));
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        std::vector<double> edges(kernels[i].histogram.size() + 1);
        for (std::size_t bin = 0; bin < edges.size(); ++bin) {
            edges[bin] = std::round(kernels[i].edge(bin));
        }
        rows[i]["min_ns"] = kernels[i].shortest;
        rows[i]["histogram"] = {{"edges_ns", edges}, {"counts", kernels[i].histogram}};
    }
    return rows;
}

} // namespace

Json toJson(const Trace& trace, const Analysis& analysis) {
    Json findings = Json::array();
    for (const Finding& finding : analysis.findings) {
        findings.push_back({{"text", finding.sentence},
                            {"time_ns", finding.time},
                            {"evidence", placeOf(trace, finding.evidence.track, finding.evidence.range)}});
    }
    Json devices = tutti::toJson(deviceTable(analysis));
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const DeviceUse& use = analysis.use.devices[i];
        devices[i].update({{"kernels", use.kernels}, {"copy_ns", use.copying}, {"copy_overlapped_ns", use.overlapped}});
    }
    Json steps = Json::array();
    for (const CriticalPath::Step& step : analysis.path.steps) {
        steps.push_back({{"name", trace.labelOf(step.slice).name}});
        steps.back().update(placeOf(trace, trace.trackOf(step.slice), step.range));
    }
    return {{"findings", findings},
            {"kernels", kernelsOf(trace, analysis)},
            {"devices", devices},
            {"copies", tutti::toJson(copyTable(trace, analysis))},
            {"critical_path",
             {{"length_ns", analysis.path.span.length()},
              {"working_ns", analysis.path.working},
              {"by_name", tutti::toJson(pathTable(trace, analysis))},
              {"steps", steps}}}};
}

} // namespace tutti::trace
