#include "report/reports.h"

#include "core/text.h"
#include "plots/histogram_plot.h"
#include "project/file_kind.h"
#include "report/pictures_of_scenes.h"
#include "trace/analysis/tables.h"
#include <fmt/format.h>

namespace tutti {
namespace {

using namespace trace;

constexpr std::size_t mostTableRows = 20;
constexpr std::size_t mostHistograms = 3;

void addTable(Html& html, const Table& table) {
    if (table.rows.empty()) {
        return;
    }
    html.table(shortened(table, mostTableRows, 90));
    if (table.rows.size() > mostTableRows) {
        html.paragraph(fmt::format("These are the first {} of {}.", mostTableRows, withThousands(table.rows.size())));
    }
}

class TraceReport {
public:
    TraceReport(const Path& file, std::optional<Unit> unit)
        : trace_(std::make_shared<const Trace>(readTrace(file, {.pajeUnit = unit}))),
          analysis_(std::make_shared<const Analysis>(analyse(*trace_))), html_("Trace: " + file.filename().string()),
          unit_(unit) {}

    Html write(const Path& baseline) && {
        addSummary();
        if (!baseline.empty()) {
            const Comparison comparison = compare(analyse(readTrace(baseline, {.pajeUnit = unit_})), *analysis_);
            html_.heading(2, "Against " + baseline.filename().string());
            html_.paragraph(comparison.sentence());
            addTable(html_, comparisonTable(*trace_, comparison));
        }
        if (!analysis_->use.devices.empty()) {
            addKernels();
            html_.heading(2, "Devices");
            html_.paragraph("Busy time is the union of a device's kernels. Idle time is split by what it waited for.");
            addTable(html_, deviceTable(*analysis_));
            html_.heading(2, "Copies");
            html_.paragraph(describeOverlap(*analysis_));
            addTable(html_, copyTable(*trace_, *analysis_));
        }
        if (!analysis_->path.shares.empty()) {
            html_.heading(2, "Critical path");
            html_.paragraph(describePath(analysis_->path));
            addTimeline(420, "The critical path. All else is faded.", [this](Scene& scene) {
                scene.path = {analysis_, &analysis_->path};
            });
            addTable(html_, pathTable(*trace_, *analysis_));
        }
        addEvidence();
        return std::move(html_);
    }

private:
    void addTimeline(int mostHeight, const std::string& caption, const std::function<void(Scene&)>& arrange) {
        html_.picture(timelinePicture(trace_, mostHeight, arrange), caption);
    }

    void addSummary() {
        const std::vector<DeviceUse>& devices = analysis_->use.devices;
        Time busy = 0;
        for (const DeviceUse& device : devices) {
            busy += device.busy / std::ssize(devices);
        }
        std::vector<Figure> figures{
            {"Duration", formatDuration(trace_->span.length()), trace_->format},
            {"Slices", withThousands(trace_->sliceCount()), "on " + counted(trace_->trackCount(), "track")}};
        if (!devices.empty()) {
            figures.push_back({"Busy", showShare(busy, trace_->span.length()),
                               devices.size() == 1 ? shortName(devices[0].name, 30)
                                                   : "mean of " + counted(devices.size(), "device")});
        }
        html_.figures(figures);
        for (const Warning& warning : trace_->warnings) {
            html_.paragraph("Warning: " + warning.text + '.');
        }
        if (!analysis_->findings.empty()) {
            html_.heading(2, "Findings");
        }
        for (int i = 0; i < std::ssize(analysis_->findings); ++i) {
            html_.paragraph(fmt::format("{}. {}", i + 1, analysis_->findings[i].sentence), evidenceTitle(i));
        }
        html_.heading(2, "Timeline");
        addTimeline(640, "The whole trace, as far down as its tracks fit.", [](Scene&) {});
    }

    void addKernels() {
        const std::vector<NameStatistics> kernels = analysis_->kernels();
        html_.heading(2, analysis_->computeKind == Kind::Kernel ? "Kernels" : "Slices");
        addTable(html_, statisticsTable(*trace_, kernels, false));
        for (const NameStatistics& kernel : std::span(kernels).first(std::min(kernels.size(), mostHistograms))) {
            if (kernel.count > 1) {
                HistogramPlot plot;
                plot.setStatistics(kernel);
                html_.plot(plot, 170, "Durations of " + shortName(kernel.name, 200));
            }
        }
    }

    static std::string evidenceTitle(int finding) { return fmt::format("Evidence {}", finding + 1); }

    void addEvidence() {
        for (int i = 0; i < std::ssize(analysis_->findings); ++i) {
            const Finding& finding = analysis_->findings[i];
            html_.heading(3, evidenceTitle(i));
            addTimeline(300, finding.sentence, [&evidence = finding.evidence](Scene& scene) {
                scene.show(evidence, true);
                scene.range = evidence.slice ? std::nullopt : std::optional(evidence.range);
            });
        }
    }

    std::shared_ptr<const Trace> trace_;
    std::shared_ptr<const Analysis> analysis_;
    Html html_;
    std::optional<Unit> unit_;
};

} // namespace

Html traceReport(const Path& file, const Path& baseline, std::optional<Unit> pajeUnit) {
    expectKind(baseline, {FileKind::Trace});
    return TraceReport(file, pajeUnit).write(baseline);
}

} // namespace tutti
