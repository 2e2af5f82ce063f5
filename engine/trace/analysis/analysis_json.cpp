#include "trace/analysis/analysis_json.h"

namespace tutti::trace {
namespace {

Json timesOf(Range range, const Analysis& analysis) {
    range = clipped(range, analysis.span);
    return {{"start_ns", range.start - analysis.span.start}, {"end_ns", range.end - analysis.span.start}};
}

Json placeOf(const Trace& trace, const Analysis& analysis, TrackId track, Range range) {
    Json place{{"track", trace.pathOf(track)}};
    place.update(timesOf(range, analysis));
    return place;
}

Json devicesOf(const Trace& trace, const Analysis& analysis) {
    Json devices = tutti::toJson(deviceTable(analysis));
    const Json ranks = tutti::toJson(rankTable(trace, analysis));
    for (std::size_t i = 0; i < devices.size(); ++i) {
        const DeviceUse& use = analysis.use.devices[i];
        devices[i].update({{"kernels", use.kernels}, {"copy_ns", use.copying}, {"copy_overlapped_ns", use.overlapped}});
        devices[i].update(ranks[i]);
    }
    return devices;
}

Json stepsOf(const Analysis& analysis) {
    Json steps = tutti::toJson(stepTable(analysis));
    for (std::size_t i = 0; i < steps.size(); ++i) {
        steps[i].update(timesOf(analysis.steps[i].range, analysis));
    }
    return steps;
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
                            {"evidence", placeOf(trace, analysis, finding.evidence.track, finding.evidence.range)}});
    }
    Json steps = Json::array();
    for (const CriticalPath::Step& step : analysis.path.steps) {
        steps.push_back({{"name", trace.labelOf(step.slice).name}});
        steps.back().update(placeOf(trace, analysis, trace.trackOf(step.slice), step.range));
    }
    const std::optional<Straggler>& slowest = analysis.communication.slowest;
    return {{"findings", findings},
            {"findings_range", timesOf(analysis.findingsSpan, analysis)},
            {"kernels", kernelsOf(trace, analysis)},
            {"devices", devicesOf(trace, analysis)},
            {"slowest_rank", slowest ? Json(analysis.use.devices[slowest->device].rank) : Json()},
            {"slowest_rank_cause", slowest ? Json(slowest->cause) : Json()},
            {"collectives", tutti::toJson(collectiveTable(trace, analysis))},
            {"operators", tutti::toJson(launcherTable(trace, analysis, Role::Operator))},
            {"ranges", tutti::toJson(launcherTable(trace, analysis, Role::Range))},
            {"python_frames", tutti::toJson(launcherTable(trace, analysis, Role::Frame))},
            {"steps", stepsOf(analysis)},
            {"copies", tutti::toJson(copyTable(trace, analysis))},
            {"critical_path",
             {{"length_ns", analysis.path.span.length()},
              {"working_ns", analysis.path.working},
              {"by_name", tutti::toJson(pathTable(trace, analysis))},
              {"steps", steps}}}};
}

} // namespace tutti::trace
