#include "plots/results/importance_plot.h"

#include "plots/qt_text.h"
#include "store/analysis/tables.h"

#include <cmath>

namespace tutti {

ImportancePlot::ImportancePlot(QWidget* parent)
    : Plot(parent), alone_(new QCPBars(yAxis, xAxis)), paired_(new QCPBars(yAxis, xAxis)) {
    setAccessibleName(tr("Importance of parameters and of pairs"));
    setInteractions({});
    xAxis->setLabel(tr("Share of the variance (%)"));
    yAxis->setTicks(false);
    yAxis->grid()->setVisible(false);
    yAxis->setRangeReversed(true);
    for (QCPBars* bars : {alone_, paired_}) {
        bars->setWidth(0.84);
        bars->setPen(Qt::NoPen);
    }
    addDrawing([this](QCPPainter& painter) { drawNames(painter); });
}

void ImportancePlot::setInfluences(const Ranking& ranking, std::span<const Influence> influences) {
    shown_.assign(influences.begin(),
                  influences.begin() + static_cast<std::ptrdiff_t>(std::min(influences.size(), mostBars)));
    names_.clear();
    alone_->data()->clear();
    paired_->data()->clear();
    for (const Influence& influence : shown_) {
        QCPBars* bars = influence.other ? paired_ : alone_;
        bars->addData(static_cast<double>(names_.size()), 100 * influence.share);
        names_.append(toQt(nameOf(influence, ranking)));
    }
    resetZoom();
}

/// On the bars, since names can be as long as the plot is wide.
void ImportancePlot::drawNames(QCPPainter& painter) const {
    const QFontMetrics metrics = painter.fontMetrics();
    const QRectF all = axisRect()->rect();
    painter.setPen(colours().text);
    for (int bar = 0; bar < names_.size(); ++bar) {
        const QRectF line(all.left() + 5, yAxis->coordToPixel(bar), all.width() - 5, 0);
        painter.drawText(line, Qt::AlignLeft | Qt::AlignVCenter | Qt::TextDontClip,
                         metrics.elidedText(names_[bar], Qt::ElideMiddle, static_cast<int>(all.width()) - 50));
        painter.drawText(line, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                         toQt(formatShare(shown_[bar].share)));
    }
}

void ImportancePlot::fitAxes() {
    xAxis->setRange(0, shown_.empty() ? 100 : std::max(1.0, 118 * shown_.front().share));
    yAxis->setRange(-0.55, static_cast<double>(std::max<std::size_t>(shown_.size(), 5)) - 0.45);
}

void ImportancePlot::restyle() {
    alone_->setBrush(translucent(colours().measurement, 0.38F));
    paired_->setBrush(translucent(colours().of(Status::CompileError), 0.38F));
}

QString ImportancePlot::readOut(QPointF position) const {
    const auto bar = static_cast<std::size_t>(std::lround(yAxis->pixelToCoord(position.y())));
    if (bar >= shown_.size()) {
        return {};
    }
    return (shown_[bar].other ? tr("%1 explain %2 of the variance together, beyond what each does alone")
                              : tr("%1 explains %2 of the variance alone"))
        .arg(names_[static_cast<int>(bar)], toQt(formatShare(shown_[bar].share)));
}

} // namespace tutti
