#include "plots/plot.h"

#include "core/text.h"
#include "plots/pictures.h"
#include "plots/qt_text.h"

#include <cmath>
#include <utility>

namespace tutti {
namespace {

/// Ticks at round multiples of the powers of ten, fewer as the range widens, and evenly within a narrow one.
class LogTicker : public QCPAxisTicker {
protected:
    int getSubTickCount(double /*step*/) override { return 0; }

    QVector<double> createTickVector(double step, const QCPRange& range) override {
        const double decades = std::log10(range.upper / range.lower);
        if (!(decades > 0.5)) {
            return QCPAxisTicker::createTickVector(step, range);
        }
        const QList<double> digits = decades < 1.3 ? QList<double>{1, 1.5, 2, 3, 5, 7}
                                     : decades < 3 ? QList<double>{1, 2, 5}
                                                   : QList<double>{1};
        QVector<double> ticks;
        for (int power = static_cast<int>(std::floor(std::log10(range.lower))); std::pow(10, power) < range.upper;
             ++power) {
            for (const double digit : digits) {
                ticks.append(digit * std::pow(10, power));
            }
        }
        return ticks;
    }
};

class CountTicker : public QCPAxisTicker {
protected:
    int getSubTickCount(double /*step*/) override { return 0; }

    double getTickStep(const QCPRange& range) override {
        double magnitude = 1;
        const double mantissa = getMantissa(std::max(1.0, range.size() / tickCount()), &magnitude);
        return pickClosest(mantissa, {1, 2, 5, 10}) * magnitude;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return tick < 0 || tick > 1e15 ? QString() : toQt(withThousands(std::llround(tick)));
    }
};

class DrawnLayer : public QCPLayerable {
public:
    DrawnLayer(QCustomPlot* plot, std::function<void(QCPPainter&)> draw, bool anywhere)
        : QCPLayerable(plot, "axes"), draw_(std::move(draw)), anywhere_(anywhere) {}

protected:
    QRect clipRect() const override { return anywhere_ ? parentPlot()->viewport() : parentPlot()->axisRect()->rect(); }
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(true); }
    void draw(QCPPainter* painter) override {
        painter->setFont(parentPlot()->xAxis->tickLabelFont());
        draw_(*painter);
    }

private:
    std::function<void(QCPPainter&)> draw_;
    bool anywhere_;
};

} // namespace

TimeUnit::TimeUnit(Nanoseconds typical)
    : nanoseconds(typical.count() < 100'000         ? 1e3
                  : typical.count() < 1'000'000'000 ? 1e6
                                                    : 1e9),
      name(nanoseconds == 1e3   ? "µs"
           : nanoseconds == 1e6 ? "ms"
                                : "s") {}

Plot::Plot(QWidget* parent) : QCustomPlot(parent), colours_(palette()) {
    setLocale(QLocale::c());
    setFocusPolicy(Qt::StrongFocus);
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    setAutoAddPlottableToLegend(false);
    setMinimumSize(200, 130);
    axisRect()->setMinimumMargins({8, 10, 18, 8});
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setSubTicks(false);
        axis->setTickLength(0, 3);
        connect(axis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), this,
                [this] { zoomed_ = zoomed_ || !fitting_; });
    }
    connect(this, &QCustomPlot::mouseDoubleClick, this, &Plot::resetZoom);
    connect(this, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
        const QString text = event->buttons() == Qt::NoButton ? readOut(event->position()) : QString();
        QToolTip::showText(event->globalPosition().toPoint(), text.isEmpty() ? text : literalHtml(text), this);
    });
}

void Plot::refresh(bool anotherSubject) {
    zoomed_ = zoomed_ && !anotherSubject;
    if (!std::exchange(styled_, true)) {
        applyTheme();
    }
    if (!zoomed_) {
        const QScopedValueRollback fitting(fitting_, true);
        fitAxes();
    }
    replot(rpQueuedReplot);
}

void Plot::zoom(double factor) {
    xAxis->scaleRange(factor);
    yAxis->scaleRange(factor);
    replot();
}

bool Plot::pan(int key) {
    QCPAxis* axis = key == Qt::Key_Left || key == Qt::Key_Right ? xAxis
                    : key == Qt::Key_Up || key == Qt::Key_Down  ? yAxis
                                                                : nullptr;
    if (axis == nullptr || !interactions().testFlag(QCP::iRangeDrag) ||
        !axisRect()->rangeDrag().testFlag(axis->orientation())) {
        return false;
    }
    const double step = (axis == xAxis ? axisRect()->width() : axisRect()->height()) *
                        (key == Qt::Key_Right || key == Qt::Key_Down ? 0.1 : -0.1);
    const auto moved = [&](double end) { return axis->pixelToCoord(axis->coordToPixel(end) + step); };
    axis->setRange(moved(axis->range().lower), moved(axis->range().upper));
    replot();
    return true;
}

void Plot::applyTheme() {
    colours_ = Colours(palette());
    setBackground(colours_.background);
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.92);
    for (QCPAxis* axis : {xAxis, yAxis}) {
        axis->setBasePen(QPen(colours_.muted));
        axis->setTickPen(QPen(colours_.muted));
        axis->setTickLabelColor(colours_.muted);
        axis->setTickLabelFont(small);
        axis->setLabelColor(colours_.text);
        axis->setLabelFont(small);
        axis->grid()->setPen(QPen(colours_.grid));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    legend->setBrush(Qt::NoBrush);
    legend->setBorderPen(Qt::NoPen);
    legend->setTextColor(colours_.text);
    legend->setFont(small);
    restyle();
}

void Plot::showLegendBelow() {
    auto* row = new QCPLayoutGrid;
    plotLayout()->addElement(1, 0, row);
    plotLayout()->setRowSpacing(0);
    plotLayout()->setRowStretchFactor(1, 0.001);
    row->addElement(0, 0, new QCPLayoutElement(this));
    row->addElement(0, 1, legend);
    row->addElement(0, 2, new QCPLayoutElement(this));
    row->setColumnStretchFactor(1, 0.001);
    legend->setFillOrder(QCPLegend::foColumnsFirst);
    legend->setMargins({0, 0, 0, 4});
    legend->setIconSize(20, 14);
    legend->setIconTextPadding(3);
    legend->setColumnSpacing(14);
    legend->setVisible(true);
    // It takes several rows where one would be too wide.
    connect(this, &QCustomPlot::afterLayout, this, [this] {
        int widest = 1;
        int total = 0;
        for (int item = 0; item < legend->itemCount(); ++item) {
            const QCPLayoutElement* entry = legend->item(item); // A last row that is not full has holes.
            const int own = entry == nullptr ? 0 : entry->minimumOuterSizeHint().width() + 14;
            widest = std::max(widest, own);
            total += own;
        }
        if (const int columns = total <= viewport().width() ? 0 : std::max(viewport().width() / widest, 1);
            columns != legend->wrap()) {
            legend->setWrap(columns);
            legend->setFillOrder(QCPLegend::foColumnsFirst);
            updateLayout();
        }
    });
}

void Plot::addDrawing(std::function<void(QCPPainter&)> draw, bool anywhere) {
    new DrawnLayer(this, std::move(draw), anywhere);
}

QCPGraph* Plot::addNamedGraph(const QString& name, QCPGraph::LineStyle line) {
    QCPGraph* graph = addGraph();
    graph->setName(name);
    graph->setLineStyle(line);
    graph->setAdaptiveSampling(false);
    graph->addToLegend();
    return graph;
}

void Plot::onClick(const std::function<void(QPointF)>& clicked) {
    const auto pressed = std::make_shared<QPointF>();
    connect(this, &QCustomPlot::mousePress, this, [pressed](QMouseEvent* event) { *pressed = event->position(); });
    connect(this, &QCustomPlot::mouseRelease, this, [pressed, clicked](QMouseEvent* event) {
        if (event->button() == Qt::LeftButton && (event->position() - *pressed).manhattanLength() < 4) {
            clicked(*pressed);
        }
    });
}

void Plot::setLogarithmic(QCPAxis* axis, bool logarithmic) {
    const QSignalBlocker notAZoom(axis);
    axis->setScaleType(logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    axis->setTicker(QSharedPointer<QCPAxisTicker>(logarithmic ? new LogTicker : new QCPAxisTicker));
}

void Plot::makeCounting(QCPAxis* axis) {
    axis->setTicker(QSharedPointer<CountTicker>::create());
    axis->ticker()->setTickCount(axis->orientation() == Qt::Horizontal ? 8 : 4);
}

bool Plot::event(QEvent* event) {
    if (styled_ && (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange)) {
        styled_ = false;
        refresh();
    }
    return QCustomPlot::event(event);
}

void Plot::contextMenuEvent(QContextMenuEvent* event) {
    QMenu menu(this);
    menu.addAction(tr("Show &Everything"), QKeySequence(Qt::Key_Home), this, &Plot::resetZoom);
    menu.addAction(tr("&Copy Image"), this, [this] { QApplication::clipboard()->setImage(toImage(size(), 2)); });
    menu.addAction(tr("E&xport Image…"), this,
                   [this] { askToSavePicture(this, "plot.png", [this](const QString& file) { exportTo(file); }); });
    menu.exec(event->globalPos());
}

void Plot::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Plus || event->key() == Qt::Key_Minus) {
        zoom(event->key() == Qt::Key_Plus ? 0.8 : 1.25);
    } else if (event->key() == Qt::Key_Home) {
        resetZoom();
    } else if (!pan(event->key())) {
        QCustomPlot::keyPressEvent(event);
    }
}

QImage Plot::toImage(QSize size, double scale) {
    return toPixmap(size.width(), size.height(), scale).toImage();
}

void Plot::exportTo(const QString& file) {
    savePicture(file, size(), logicalDpiX(), [this](QPaintDevice& device) {
        QCPPainter painter(&device);
        painter.setMode(QCPPainter::pmVectorized, device.devType() != QInternal::Image);
        painter.setMode(QCPPainter::pmNoCaching);
        toPainter(&painter, width(), height());
    });
}

} // namespace tutti
