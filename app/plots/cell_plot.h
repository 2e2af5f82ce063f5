// A grid of coloured cells with labelled rows and columns, and its colour scale.
#pragma once

#include "plots/plot.h"

namespace tutti {

struct Cells {
    enum class Scale { Linear, Logarithmic, Counting };

    QString acrossTitle;
    QString upTitle;
    QStringList columns;
    QStringList rows;
    std::vector<double> values; ///< Row by row, from the bottom. NaN leaves a cell blank.
    QString scaleTitle;
    QCPRange range; ///< Values beyond it take the colour of its end.
    Scale scale = Scale::Linear;
    bool lowIsStrong = false;
    bool warns = false; ///< Its colours are those of failure.
    int widestLabel = 110;
};

class CellPlot : public Plot {
public:
    explicit CellPlot(QWidget* parent = nullptr);

    QString readOut(QPointF position) const override;
    QPointF centreOf(QPoint cell) const { return {xAxis->coordToPixel(cell.x()), yAxis->coordToPixel(cell.y())}; }

protected:
    void setCells(Cells cells);
    const Cells& cells() const { return cells_; }
    std::optional<QPoint> cellAt(QPointF position) const;
    QRectF areaOf(QPoint first, QPoint last) const;

    /// What is written in it, if all the cells have room.
    virtual QString noteOf(QPoint cell) const = 0;
    virtual QString readOutOf(QPoint cell) const = 0;

    void fitAxes() override;
    void restyle() override;

private:
    void drawEdges(QCPPainter& painter) const;
    void drawNotes(QCPPainter& painter);

    Cells cells_;
    QCPColorMap* map_;
    QCPColorScale* scale_;
};

} // namespace tutti
