#include "gui/trace/table_pane.h"

#include "core/text.h"
#include "plots/histogram_plot.h"
#include "plots/qt_text.h"

#include <QBoxLayout>
#include <QComboBox>

namespace tutti {
namespace {

TableContent withFewEnoughRows(TableContent content) {
    if (const std::size_t count = content.table.rows.size(); count > mostTableRows) {
        content.table.rows.resize(mostTableRows);
        content.sentence += QObject::tr(" These are the first %1 of %2 rows.")
                                .arg(toQt(withThousands(mostTableRows)), toQt(withThousands(count)));
    }
    return content;
}

} // namespace

TablePane::TablePane(const QString& name, const AnalysisJob& analysis, AnalysisJob::Stage needed, Maker maker)
    : EvidencePane(name, analysis), needed_(needed), maker_(std::move(maker)) {
    setBody(&rows());
    connect(&analysis,
            needed == AnalysisJob::Stage::Measured ? &AnalysisJob::measured : &AnalysisJob::explanationChanged, this,
            &TablePane::invalidate);
}

void TablePane::setMaker(Maker maker) {
    maker_ = std::move(maker);
    invalidate();
}

QComboBox* TablePane::setChoices(const QString& title, const QStringList& choices) {
    return chooser_ = addChooser("chooser", title, choices);
}

void TablePane::addHistogram() {
    auto* histogram = new HistogramPlot;
    histogram->setMinimumSize(200, 80);
    static_cast<QBoxLayout*>(rows().layout())->addWidget(histogram, 2);
    connect(this, &TablePane::statisticsChosen, histogram, &HistogramPlot::setStatistics);
}

void TablePane::clear() {
    setContent({tr("Analysing…")});
}

void TablePane::refresh() {
    const std::shared_ptr<const trace::Analysis> analysis = analysis_.analysis(needed_);
    if (!analysis) {
        return clear();
    }
    compute([maker = maker_, outline = analysis_.outline(), analysis,
             choice = chooser_ != nullptr ? chooser_->currentIndex() : 0](
                const std::stop_token&) { return withFewEnoughRows(maker(*outline->trace, *analysis, choice)); },
            [this](TableContent content) { setContent(std::move(content)); });
}

} // namespace tutti
