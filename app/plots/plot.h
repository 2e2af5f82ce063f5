// What every plot has: the theme, titled axes, a hover read-out, zoom and export. Reports draw the same classes.
#pragma once

#include "plots/colours.h"

#include <qcustomplot.h>

namespace tutti {

/// The unit in which an axis shows times near `typical`.
struct TimeUnit {
    explicit TimeUnit(Nanoseconds typical = std::chrono::milliseconds(1));
    double of(Nanoseconds time) const { return static_cast<double>(time.count()) / nanoseconds; }

    double nanoseconds;
    QString name;
};

class Plot : public QCustomPlot {
public:
    explicit Plot(QWidget* parent = nullptr);

    /// What the pointer is over, as plain text, or nothing.
    virtual QString readOut(QPointF position) const = 0;

    QImage toImage(QSize size, double scale);
    /// As PNG, SVG or PDF, by the file's ending.
    void exportTo(const QString& file);

protected:
    const Colours& colours() const { return colours_; }

    /// Sets the axes to show everything.
    virtual void fitAxes() = 0;
    /// Gives the plottables their colours.
    virtual void restyle() = 0;
    /// Call it when the data has changed. The axes follow the data until the user zooms. That zoom is forgotten
    /// if the data is of `anotherSubject`.
    void refresh(bool anotherSubject = false);
    void resetZoom() { refresh(true); }

    void showLegendBelow();
    /// Has `draw` called for each frame, above the plottables. It is clipped to the axes unless `anywhere`.
    void addDrawing(std::function<void(QCPPainter&)> draw, bool anywhere = false);
    /// A graph that is in the legend.
    QCPGraph* addNamedGraph(const QString& name, QCPGraph::LineStyle line);
    /// Calls `clicked` when the left button is let go where it was pressed.
    void onClick(const std::function<void(QPointF)>& clicked);

    /// An axis that is not `logarithmic` becomes linear.
    static void setLogarithmic(QCPAxis* axis, bool logarithmic);
    static void makeCounting(QCPAxis* axis);

    bool event(QEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void applyTheme();
    void zoom(double factor);
    /// By a tenth of what is shown, along the axes that can be dragged. False if none can.
    bool pan(int key);

    Colours colours_;
    bool zoomed_ = false;
    bool fitting_ = false;
    bool styled_ = false;
};

} // namespace tutti
