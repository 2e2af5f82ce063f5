#include "report/trace_report.h"

#include "core/text.h"
#include "plots/histogram_plot.h"
#include "plots/qt_text.h"
#include "project/file_kind.h"
#include "report/pictures_of_scenes.h"
#include "trace/analysis/tables.h"

namespace tutti {
namespace {

using namespace trace;

constexpr std::size_t mostTableRows = 20;
constexpr std::size_t mostHistograms = 3;

void addTable(Html& html, const Table& table) {
    if (table.rows.empty()) {
        return;
    }
    QList<QStringList> rows(1 + std::min(table.rows.size(), mostTableRows));
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        rows[0].append(toQt(table.columns[column].title));
        for (int row = 1; row < rows.size(); ++row) {
            rows[row].append(toQt(shortName(table.text(row - 1, column), 90)));
        }
    }
    html.namedTable(rows);
    if (table.rows.size() > mostTableRows) {
        html.paragraph(
            QString("These are the first %1 of %2.").arg(mostTableRows).arg(toQt(withThousands(table.rows.size()))));
    }
}

class TraceReport {
public:
    TraceReport(const Path& file, std::optional<Unit> unit)
        : trace_(std::make_shared<const Trace>(readTrace(file, {.pajeUnit = unit}))),
          analysis_(std::make_shared<const Analysis>(analyse(*trace_))), html_("Trace: " + toQt(file.filename())),
          unit_(unit) {}

    Html write(const Path& baseline) && {
        addSummary();
        if (!baseline.empty()) {
            const Comparison comparison = compare(analyse(readTrace(baseline, {.pajeUnit = unit_})), *analysis_);
            html_.heading(2, "Against " + toQt(baseline.filename()));
            html_.paragraph(toQt(comparison.sentence()));
            addTable(html_, comparisonTable(*trace_, comparison));
        }
        if (!analysis_->use.devices.empty()) {
            addKernels();
            html_.heading(2, "Devices");
            html_.paragraph("Busy time is the union of a device's kernels. Idle time is split by what it waited for.");
            addTable(html_, deviceTable(*analysis_));
            html_.heading(2, "Copies");
            html_.paragraph(toQt(describeOverlap(*analysis_)));
            addTable(html_, copyTable(*trace_, *analysis_));
        }
        if (!analysis_->path.shares.empty()) {
            html_.heading(2, "Critical path");
            html_.paragraph(toQt(describePath(analysis_->path)));
            addTimeline(420, "The critical path. All else is faded.", [this](Scene& scene) {
                scene.path = {analysis_, &analysis_->path};
            });
            addTable(html_, pathTable(*trace_, *analysis_));
        }
        addEvidence();
        return std::move(html_);
    }

private:
    void addTimeline(int mostHeight, const QString& caption, const std::function<void(Scene&)>& arrange) {
        html_.picture(timelinePicture(trace_, mostHeight, arrange), caption);
    }

    void addSummary() {
        const std::vector<DeviceUse>& devices = analysis_->use.devices;
        Time busy = 0;
        for (const DeviceUse& device : devices) {
            busy += device.busy / std::ssize(devices);
        }
        QList<QStringList> figures{{"Duration", toQt(showTime(trace_->span.length())), toQt(trace_->format)},
                                   {"Slices", toQt(withThousands(trace_->sliceCount())),
                                    "on " + toQt(counted(trace_->trackCount(), "track"))}};
        if (!devices.empty()) {
            figures.append({"Busy", toQt(showShare(busy, trace_->span.length())),
                            devices.size() == 1 ? toQt(shortName(devices[0].name, 30))
                                                : "mean of " + toQt(counted(devices.size(), "device"))});
        }
        html_.figures(figures);
        for (const Warning& warning : trace_->warnings) {
            html_.paragraph("Warning: " + toQt(warning.text) + '.');
        }
        if (!analysis_->findings.empty()) {
            html_.heading(2, "Findings");
        }
        for (int i = 0; i < std::ssize(analysis_->findings); ++i) {
            html_.paragraph(QString("%1. %2").arg(i + 1).arg(toQt(analysis_->findings[i].sentence)), evidenceTitle(i));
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
                html_.picture(plot.toImage({Html::width, 170}, 2), "Durations of " + toQt(shortName(kernel.name, 200)));
            }
        }
    }

    static QString evidenceTitle(int finding) { return QString("Evidence %1").arg(finding + 1); }

    void addEvidence() {
        for (int i = 0; i < std::ssize(analysis_->findings); ++i) {
            const Finding& finding = analysis_->findings[i];
            html_.heading(3, evidenceTitle(i));
            addTimeline(300, toQt(finding.sentence), [&evidence = finding.evidence](Scene& scene) {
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
