#include "gui/trace/analysis_tabs.h"

#include "core/text.h"
#include "gui/trace/table_pane.h"
#include "gui/widgets/labels.h"
#include "plots/histogram_plot.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

using namespace trace;

namespace {

constexpr std::size_t mostRows = 20'000;

std::vector<NameStatistics> largest(std::vector<NameStatistics> names) {
    names.resize(std::min(names.size(), mostRows));
    return names;
}

QString howMany(std::size_t names) {
    return names > mostRows ? QObject::tr("The %1 largest of %2 names.")
                                  .arg(toQt(withThousands(mostRows)), toQt(withThousands(names)))
                            : toQt(counted(names, "name")) + '.';
}

} // namespace

AnalysisTabs::AnalysisTabs(QAction* compare)
    : findings_(makeLinkedText(tr("Findings"))), allSlices_(new QCheckBox(tr("All slices"))) {
    setObjectName("analysis");
    addTab(findings_, tr("Findings"));
    kernels_ = addStatistics(tr("Kernels"), kernelRows_);
    devices_ = addPane(tr("Devices"));
    copies_ = addPane(tr("Copies"));
    path_ = addPane(tr("Critical Path"));
    range_ = addStatistics(tr("Range"), rangeRows_);
    comparison_ = addPane(tr("Comparison"));

    allSlices_->setToolTip(tr("List calls, copies and annotations too"));
    kernels_->addBesideSentence(allSlices_);
    auto* button = new QToolButton;
    button->setDefaultAction(compare);
    comparison_->addBesideSentence(button);

    connect(allSlices_, &QCheckBox::toggled, this, &AnalysisTabs::showKernels);
    connect(findings_, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) { emit evidenceChosen(analysis_->findings.at(link.path().toInt()).evidence); });
    connect(this, &QTabWidget::currentChanged, this, [this] {
        if (currentWidget() == path_) {
            emit pathTabChosen();
        }
    });
}

TablePane* AnalysisTabs::addPane(const QString& title) {
    auto* pane = new TablePane(title);
    addTab(pane, title);
    connect(pane, &TablePane::evidenceChosen, this, &AnalysisTabs::evidenceChosen);
    return pane;
}

TablePane* AnalysisTabs::addStatistics(const QString& title, const std::vector<NameStatistics>& names) {
    TablePane* pane = addPane(title);
    auto* histogram = new HistogramPlot;
    histogram->setMinimumSize(200, 80);
    pane->addBesideTable(histogram);
    connect(pane, &TablePane::currentRowChanged, histogram,
            [histogram, &names](std::size_t row) { histogram->setStatistics(names[row]); });
    return pane;
}

void AnalysisTabs::setTrace(std::shared_ptr<const Trace> trace) {
    trace_ = std::move(trace);
    analysis_.reset();
    findings_->setPlainText(tr("Analysing…"));
    for (TablePane* pane : {kernels_, devices_, copies_, path_}) {
        pane->setTable(tr("Analysing…"));
    }
    setRange(std::nullopt);
    comparison_->setTable(tr("Choose another trace as the baseline, to see what has changed for each kernel."));
    setCurrentIndex(0);
}

void AnalysisTabs::setAnalysis(std::shared_ptr<const Analysis> analysis) {
    analysis_ = std::move(analysis);
    showFindings();
    showKernels();
    devices_->setTable(
        analysis_->use.devices.empty()
            ? tr("No track holds any work.")
            : tr("Busy time is the union of a device's kernels. Idle time is split by what it waited for."),
        deviceTable(*analysis_));
    copies_->setTable(toQt(describeOverlap(*analysis_)), copyTable(*trace_, *analysis_));
    path_->setTable(toQt(describePath(analysis_->path)), pathTable(*trace_, *analysis_));
}

void AnalysisTabs::showFindings() {
    QString html;
    for (int i = 0; i < std::ssize(analysis_->findings); ++i) {
        html += QString("<li style='margin-bottom: 7px'>%1 <a href='%2'>%3</a></li>")
                    .arg(toQt(analysis_->findings[i].sentence).toHtmlEscaped(), QString::number(i), tr("Show"));
    }
    findings_->setHtml(html.isEmpty() ? tr("There is no work to analyse: the trace has no slices that take time.")
                                      : "<ol style='-qt-list-indent: 0; margin-left: 22px'>" + html + "</ol>");
}

void AnalysisTabs::showKernels() {
    if (analysis_) {
        const std::vector<NameStatistics> names = allSlices_->isChecked() ? analysis_->names : analysis_->kernels();
        kernelRows_ = largest(names);
        kernels_->setTable(names.empty() ? tr("The trace has no such slices.")
                                         : howMany(names.size()) + tr(" Click one to see its longest run."),
                           statisticsTable(*trace_, kernelRows_, allSlices_->isChecked()));
    }
}

void AnalysisTabs::setRange(std::optional<Range> range, std::vector<NameStatistics> names) {
    if (!range) {
        return range_->setTable(tr("Drag along the ruler, or with Shift, to select a range."));
    }
    const QString sentence = tr("%1 from %2, with %3 Slices count with their part inside it.")
                                 .arg(toQt(formatDuration(range->length())),
                                      toQt(formatDuration(range->start - trace_->span.start)), howMany(names.size()));
    rangeRows_ = largest(std::move(names));
    range_->setTable(sentence, statisticsTable(*trace_, rangeRows_, false));
}

void AnalysisTabs::showRange() {
    setCurrentWidget(range_);
}

void AnalysisTabs::showComparison(const QString& sentence, EvidenceTable table) {
    comparison_->setTable(sentence, std::move(table));
    setCurrentWidget(comparison_);
}

} // namespace tutti
