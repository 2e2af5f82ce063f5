#include "plots/cell_plot.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

/// A tick on as many cells as have room for their labels.
class CellTicker : public QCPAxisTicker {
public:
    CellTicker(const QCPAxis& axis, const QStringList& labels, int widest) : axis_(axis) {
        for (const QString& label : labels) {
            labels_.append(QFontMetrics(axis.tickLabelFont()).elidedText(label, Qt::ElideMiddle, widest));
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
        const int length =
            across ? axis_.parentPlot()->viewport().width() - 160 : axis_.parentPlot()->viewport().height() - 60;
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

CellPlot::CellPlot(QWidget* parent)
    : Plot(parent), map_(new QCPColorMap(xAxis, yAxis)), scale_(new QCPColorScale(this)) {
    plotLayout()->addElement(0, 1, scale_);
    scale_->setBarWidth(10);
    scale_->setRangeDrag(false);
    scale_->setRangeZoom(false);
    scale_->axis()->setSubTicks(false);
    auto* margins = new QCPMarginGroup(this);
    axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    axisRect()->setMinimumMargins({8, 10, 4, 8});
    scale_->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    map_->setColorScale(scale_);
    map_->setInterpolate(false);
    xAxis->grid()->setVisible(false);
    yAxis->grid()->setVisible(false);
    addDrawing([this](QCPPainter& painter) {
        drawEdges(painter);
        drawNotes(painter);
    });
}

void CellPlot::setCells(Cells cells) {
    const bool another = cells.columns != cells_.columns || cells.rows != cells_.rows;
    cells_ = std::move(cells);
    const auto columns = static_cast<int>(cells_.columns.size());
    const auto rows = static_cast<int>(cells_.rows.size());
    // The library cannot size a single cell, so each is drawn as two by two.
    QCPColorMapData& data = *map_->data();
    data.setSize(2 * columns, 2 * rows);
    data.setRange({-0.25, columns - 0.75}, {-0.25, rows - 0.75});
    for (int x = 0; x < data.keySize(); ++x) {
        for (int y = 0; y < data.valueSize(); ++y) {
            data.setCell(x, y, cells_.values[y / 2 * columns + x / 2]);
        }
    }
    const bool logarithmic = cells_.scale == Cells::Scale::Logarithmic;
    scale_->setDataScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    map_->setDataRange(cells_.range);
    setLogarithmic(scale_->axis(), logarithmic);
    if (cells_.scale == Cells::Scale::Counting) {
        makeCounting(scale_->axis());
    }
    scale_->setLabel(cells_.scaleTitle);
    xAxis->setLabel(cells_.acrossTitle);
    yAxis->setLabel(cells_.upTitle);
    xAxis->setTicker(QSharedPointer<CellTicker>::create(*xAxis, cells_.columns, cells_.widestLabel));
    yAxis->setTicker(QSharedPointer<CellTicker>::create(*yAxis, cells_.rows, 2 * cells_.widestLabel));
    restyle();
    refresh(another);
}

QRectF CellPlot::areaOf(QPoint first, QPoint last) const {
    return {QPointF(xAxis->coordToPixel(first.x() - 0.5), yAxis->coordToPixel(last.y() + 0.5)),
            QPointF(xAxis->coordToPixel(last.x() + 0.5), yAxis->coordToPixel(first.y() - 0.5))};
}

void CellPlot::drawEdges(QCPPainter& painter) const {
    const QSizeF size = areaOf({}, {}).size();
    const QRectF all = axisRect()->rect();
    painter.setPen(QPen(colours().background, 1));
    painter.setAntialiasing(false);
    for (int column = 1; column < cells_.columns.size() && size.width() > 8; ++column) {
        const double x = xAxis->coordToPixel(column - 0.5);
        painter.drawLine(QLineF(x, all.top(), x, all.bottom()));
    }
    for (int row = 1; row < cells_.rows.size() && size.height() > 8; ++row) {
        const double y = yAxis->coordToPixel(row - 0.5);
        painter.drawLine(QLineF(all.left(), y, all.right(), y));
    }
}

void CellPlot::drawNotes(QCPPainter& painter) {
    const QSizeF size = areaOf({}, {}).size();
    const QFontMetrics metrics = painter.fontMetrics();
    const auto cellOf = [this](qsizetype place) {
        return QPoint(static_cast<int>(place % cells_.columns.size()), static_cast<int>(place / cells_.columns.size()));
    };
    QStringList notes;
    while (notes.size() < std::ssize(cells_.values)) {
        notes.append(noteOf(cellOf(notes.size())));
        if (metrics.height() > size.height() + 1 || metrics.horizontalAdvance(notes.last()) + 4 > size.width()) {
            return;
        }
    }
    QCPColorGradient gradient = scale_->gradient();
    for (qsizetype place = 0; place < notes.size(); ++place) {
        const double value = cells_.values[place];
        painter.setPen(std::isnan(value) ? colours().muted
                       : qGray(gradient.color(value, cells_.range, cells_.scale == Cells::Scale::Logarithmic)) < 135
                           ? QColor(Qt::white)
                           : QColor(0x15181c));
        painter.drawText(areaOf(cellOf(place), cellOf(place)), Qt::AlignCenter, notes[place]);
    }
}

void CellPlot::fitAxes() {
    xAxis->setRange(-0.5, static_cast<double>(cells_.columns.size()) - 0.5);
    yAxis->setRange(-0.5, static_cast<double>(cells_.rows.size()) - 0.5);
}

void CellPlot::restyle() {
    QCPColorGradient gradient;
    if (cells_.warns) {
        gradient.setColorStops({{0, colours().grid}, {1, colours().critical}});
    }
    for (int stop = 0; stop <= 3 && !cells_.warns; ++stop) {
        gradient.setColorStopAt(stop / 3.0, colours().ofStrength((cells_.lowIsStrong ? 3 - stop : stop) / 3.0));
    }
    gradient.setNanHandling(QCPColorGradient::nhTransparent);
    scale_->setGradient(gradient);
    QCPAxis* axis = scale_->axis();
    axis->setTickLabelColor(colours().muted);
    axis->setTickLabelFont(yAxis->tickLabelFont());
    axis->setLabelColor(colours().text);
    axis->setLabelFont(yAxis->labelFont());
    axis->setTickPen(QPen(colours().muted));
    axis->setBasePen(QPen(colours().muted));
}

std::optional<QPoint> CellPlot::cellAt(QPointF position) const {
    const QPoint cell = QPointF(xAxis->pixelToCoord(position.x()), yAxis->pixelToCoord(position.y())).toPoint();
    const QRect all(0, 0, static_cast<int>(cells_.columns.size()), static_cast<int>(cells_.rows.size()));
    return axisRect()->rect().contains(position.toPoint()) && all.contains(cell) ? std::optional(cell) : std::nullopt;
}

QString CellPlot::readOut(QPointF position) const {
    const std::optional<QPoint> cell = cellAt(position);
    return cell ? readOutOf(*cell) : QString();
}

} // namespace tutti
