#include "gui/trace/range_bar.h"

#include "gui/widgets/labels.h"
#include "gui/widgets/layouts.h"
#include "plots/qt_text.h"

#include <QBoxLayout>
#include <QPushButton>

namespace tutti {
namespace {

QString describeRange(const AnalysisJob& analysis) {
    const std::optional<trace::Range>& range = analysis.range();
    if (!range) {
        return QObject::tr("Showing the whole trace. Drag along the ruler to select a range.");
    }
    const QString text = analysis.analysis(AnalysisJob::Stage::Measured)
                             ? QObject::tr("Showing the range of %1 from %2.")
                             : QObject::tr("Measuring the range of %1 from %2…");
    return text.arg(toQt(formatDuration(range->length())),
                    toQt(formatDuration(range->start - analysis.outline()->trace->span.start)));
}

} // namespace

QWidget* makeRangeBar(Timeline& timeline, const AnalysisJob& analysis) {
    auto* text = new ElidedLabel;
    text->setObjectName("shownRange");
    QPushButton* whole = makeButton("wholeTrace", QObject::tr("Whole Trace"),
                                    QObject::tr("Drop the range, so that the tables show the whole trace"));
    QHBoxLayout* row = makeRow({text, whole});
    row->addStretch();
    QWidget* bar = makePanel(row, {2, 0, 0, 0});
    bar->setMinimumHeight(whole->sizeHint().height()); // So that the page does not shift when the button appears.
    const auto write = [text, whole, &analysis] {
        QFont font = text->font();
        font.setBold(analysis.range().has_value());
        text->setFont(font);
        text->setForegroundRole(analysis.range() ? QPalette::Link : QPalette::PlaceholderText);
        text->setText(describeRange(analysis));
        whole->setVisible(analysis.range().has_value());
    };
    for (const auto signal : {&AnalysisJob::traceChanged, &AnalysisJob::rangeChanged, &AnalysisJob::measured}) {
        QObject::connect(&analysis, signal, bar, write);
    }
    QObject::connect(whole, &QPushButton::clicked, &timeline, [&timeline] {
        timeline.change([](Scene& scene) { scene.range.reset(); });
        timeline.setFocus();
    });
    return bar;
}

} // namespace tutti
