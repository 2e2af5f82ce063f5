#include "report/reports.h"

#include "core/lists.h"
#include "core/text.h"
#include "plots/histogram_plot.h"
#include "project/file_kind.h"
#include "report/pictures_of_scenes.h"
#include "trace/analysis/tables.h"
#include "trace/formats/many_files.h"

#include <fmt/format.h>

namespace tutti {
namespace {

using namespace trace;

constexpr std::size_t mostTableRows = 20;
constexpr std::size_t mostHistograms = 3;

/// A page has no room for two columns of long text, so an operator's shapes join its name. A device's name has its
/// rank.
Table narrowed(Table table) {
    std::vector<std::size_t> kept;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        const std::string& key = table.columns[column].key;
        for (std::size_t row = 0; key == "shapes" && row < table.rows.size(); ++row) {
            table.rows[row][0] = trimmed(table.text(row, 0) + ' ' + shortName(table.text(row, column), 50));
        }
        if (!isAnyOf(key, {"shapes", "rank", "clock_shift_ns"})) {
            kept.push_back(column);
        }
    }
    return table.withColumns(kept);
}

void addTable(Html& html, const Table& table) {
    if (table.rows.empty()) {
        return;
    }
    html.table(narrowed(shortened(table, mostTableRows, 90)));
    if (table.rows.size() > mostTableRows) {
        html.paragraph(fmt::format("These are the first {} of {}.", mostTableRows, withThousands(table.rows.size())));
    }
}

std::string titleOf(const std::vector<Path>& files) {
    const Path& first = files.front();
    const std::string name = (first.has_filename() ? first : first.parent_path()).filename();
    return files.size() == 1 ? name : fmt::format("{} and {} more", name, files.size() - 1);
}

class TraceReport {
public:
    TraceReport(const std::vector<Path>& files, std::optional<Unit> unit)
        : trace_(std::make_shared<const Trace>(readTraces(files, {.pajeUnit = unit}))),
          analysis_(std::make_shared<const Analysis>(analyse(*trace_))), html_("Trace: " + titleOf(files)),
          unit_(unit) {}

    Html write(const std::vector<Path>& baseline) && {
        addSummary();
        if (!baseline.empty()) {
            const Trace before = readTraces(baseline, {.pajeUnit = unit_});
            const Comparison comparison = compare(Analyser(before).measure(before.span), *analysis_);
            html_.heading(2, "Against " + titleOf(baseline));
            html_.paragraph(comparison.sentence());
            addTable(html_, comparisonTable(*trace_, comparison));
        }
        const std::vector<Section> sections = sectionsOf(*trace_, *analysis_);
        for (const Section& section : sections) {
            html_.heading(2, section.title);
            if (!section.sentence.empty()) {
                html_.paragraph(section.sentence);
            }
            if (&section == &sections.back() && !analysis_->path.shares.empty()) {
                addTimeline(420, "The critical path. All else is faded.", [this](Scene& scene) {
                    scene.path = {analysis_, &analysis_->path};
                });
            }
            addTable(html_, section.table);
            if (&section == &sections.front()) {
                addHistograms();
            }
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
            const std::string file = trace_->ranks.empty() ? "" : Path(warning.where.file).filename().string() + ": ";
            html_.paragraph("Warning: " + file + warning.text + '.');
        }
        if (!analysis_->findings.empty()) {
            html_.heading(2, "Findings");
        }
        if (const std::string leftOut = describeStartUp(*analysis_); !leftOut.empty()) {
            html_.paragraph(leftOut);
        }
        for (int i = 0; i < std::ssize(analysis_->findings); ++i) {
            html_.paragraph(fmt::format("{}. {}", i + 1, analysis_->findings[i].sentence), evidenceTitle(i));
        }
        html_.heading(2, "Timeline");
        addTimeline(640, "The whole trace, as far down as its tracks fit.", [](Scene&) {});
    }

    void addHistograms() {
        const std::vector<NameStatistics> kernels = analysis_->kernels();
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

Html traceReport(const std::vector<Path>& files, const std::vector<Path>& baseline, std::optional<Unit> pajeUnit) {
    expectTraces(baseline);
    return TraceReport(files, pajeUnit).write(baseline);
}

} // namespace tutti
