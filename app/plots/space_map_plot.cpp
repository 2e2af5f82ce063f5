#include "plots/space_map_plot.h"

#include "plots/qt_text.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

/// A tick on as many cells as have room for their labels.
class CellTicker : public QCPAxisTicker {
public:
    CellTicker(const QCPAxis& axis, const SpaceMap::Axis& cells) : axis_(axis) {
        for (const Value& first : cells.firsts) {
            labels_.append(QFontMetrics(axis.tickLabelFont()).elidedText(toQt(toText(first)), Qt::ElideRight, 110));
        }
    }

protected:
    int getSubTickCount(double /*step*/) override { return 0; }

    double getTickStep(const QCPRange& range) override {
        const QFontMetrics metrics(axis_.tickLabelFont());
        const bool across = axis_.orientation() == Qt::Horizontal;
        int room = metrics.height();
        for (const QString& label : across ? labels_ : QStringList()) {
            room = std::max(room, metrics.horizontalAdvance(label) + 8);
        }
        const int length = across ? axis_.parentPlot()->width() - 160 : axis_.parentPlot()->height() - 60;
        return std::ceil(range.size() * room / std::max(length, 50));
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return labels_.value(std::lround(tick));
    }

private:
    const QCPAxis& axis_;
    QStringList labels_;
};

} // namespace

SpaceMapPlot::SpaceMapPlot(QWidget* parent)
    : Plot(parent), cells_(new QCPColorMap(xAxis, yAxis)), scale_(new QCPColorScale(this)) {
    setAccessibleName(tr("Map of two parameters"));
    plotLayout()->addElement(0, 1, scale_);
    scale_->setBarWidth(10);
    scale_->setRangeDrag(false);
    scale_->setRangeZoom(false);
    scale_->axis()->setSubTicks(false);
    auto* margins = new QCPMarginGroup(this);
    axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    axisRect()->setMinimumMargins({8, 10, 4, 8});
    scale_->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    cells_->setColorScale(scale_);
    cells_->setInterpolate(false);
    xAxis->grid()->setVisible(false);
    yAxis->grid()->setVisible(false);
}

void SpaceMapPlot::setMap(SpaceMap map, const QString& xName, const QString& yName) {
    map_ = std::move(map);
    const std::size_t columns = map_.x.firsts.size();
    const std::size_t rows = map_.y.firsts.size();
    // The library cannot size a single cell, so each is drawn as two by two.
    QCPColorMapData& data = *cells_->data();
    data.setSize(2 * static_cast<int>(columns), 2 * static_cast<int>(rows));
    data.setRange({-0.25, static_cast<double>(columns) - 0.75}, {-0.25, static_cast<double>(rows) - 0.75});
    double most = 1;
    for (int x = 0; x < data.keySize(); ++x) {
        for (int y = 0; y < data.valueSize(); ++y) {
            const double count = map_.at(x / 2, y / 2);
            data.setCell(x, y, count > 0 ? count : NAN);
            most = std::max(most, count);
        }
    }
    cells_->setDataRange({0, most});
    if (most < 1e7) {
        makeCounting(scale_->axis());
    } else {
        scale_->axis()->setTicker(QSharedPointer<QCPAxisTicker>::create());
    }
    scale_->setLabel(map_.exact ? tr("Valid configurations") : tr("Valid, estimated"));
    xAxis->setLabel(xName);
    yAxis->setLabel(yName);
    xAxis->setTicker(QSharedPointer<CellTicker>::create(*xAxis, map_.x));
    yAxis->setTicker(QSharedPointer<CellTicker>::create(*yAxis, map_.y));
    drawCells();
    resetZoom();
}

/// Parts the cells where they are few, and writes their counts where those fit.
void SpaceMapPlot::drawCells() {
    clearItems();
    const std::size_t columns = map_.x.firsts.size();
    const std::size_t rows = map_.y.firsts.size();
    for (std::size_t edge = 1; edge < std::max(columns, rows) && std::max(columns, rows) <= 40; ++edge) {
        const double at = static_cast<double>(edge) - 0.5;
        for (const QPointF along : {QPointF(0, 1), QPointF(1, 0)}) {
            auto* line = new QCPItemStraightLine(this);
            line->setPen(QPen(colours().background, 1));
            line->setAntialiased(false);
            line->point1->setCoords(at, at);
            line->point2->setCoords(QPointF(at, at) + along);
        }
    }
    const double most = cells_->dataRange().upper;
    const auto digits = static_cast<std::size_t>(std::log10(most)) + 2;
    for (std::size_t cell = 0; cell < map_.counts.size() && map_.exact && rows <= 14 && columns * digits <= 36;
         ++cell) {
        const std::size_t row = cell / columns;
        const double count = map_.counts[cell];
        auto* label = new QCPItemText(this);
        label->position->setCoords(static_cast<double>(cell % columns), static_cast<double>(row));
        label->setText(QString::number(count, 'f', 0));
        label->setFont(xAxis->tickLabelFont());
        label->setColor(count == 0 ? colours().muted : count > most / 2 ? colours().background : colours().text);
    }
}

void SpaceMapPlot::fitAxes() {
    xAxis->setRange(-0.5, static_cast<double>(map_.x.firsts.size()) - 0.5);
    yAxis->setRange(-0.5, static_cast<double>(map_.y.firsts.size()) - 0.5);
}

void SpaceMapPlot::restyle() {
    QCPColorGradient gradient;
    gradient.setColorStopAt(0, colours().dark ? QColor(0x24506e) : QColor(0xc3e0f3));
    gradient.setColorStopAt(1, colours().dark ? QColor(0xa5dcff) : QColor(0x004a78));
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    scale_->setGradient(gradient);
    QCPAxis* axis = scale_->axis();
    axis->setTickLabelColor(colours().muted);
    axis->setTickLabelFont(yAxis->tickLabelFont());
    axis->setLabelColor(colours().text);
    axis->setLabelFont(yAxis->labelFont());
    axis->setTickPen(QPen(colours().muted));
    axis->setBasePen(QPen(colours().muted));
    drawCells();
}

QString SpaceMapPlot::readOut(QPointF position) const {
    const auto column = static_cast<std::size_t>(std::lround(xAxis->pixelToCoord(position.x())));
    const auto row = static_cast<std::size_t>(std::lround(yAxis->pixelToCoord(position.y())));
    if (!axisRect()->rect().contains(position.toPoint()) || column >= map_.x.firsts.size() ||
        row >= map_.y.firsts.size()) {
        return {};
    }
    return tr("%1=%2, %3=%4\n%5 valid")
        .arg(xAxis->label(), toQt(map_.x.label(column)), yAxis->label(), toQt(map_.y.label(row)),
             toQt(Tally{map_.at(column, row), map_.exact}.describe()));
}

} // namespace tutti
