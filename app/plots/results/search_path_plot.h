// A search at one moment, over a map of its space: what it has measured, and the step that PRO's simplex is taking.
#pragma once

#include "plots/results/result_map_plot.h"

namespace tutti {

class SearchPathPlot : public ResultMapPlot {
public:
    explicit SearchPathPlot(QWidget* parent = nullptr);

    /// Its rows are those of the map's set.
    void setPath(Map map, SearchPath path);
    /// How many of its rows have been measured.
    void setMoment(std::size_t measured);
    /// The step that the latest row belongs to.
    const SimplexMove* move() const;
    /// "Measured 12 of 100. Reflect: … Best so far: 1.2 ms."
    QString caption() const;

protected:
    QString noteOf(QPoint /*cell*/) const override { return {}; }
    bool marksWinner() const override { return false; }
    void restyle() override;

private:
    QPointF placeOf(Row row) const;
    std::optional<Row> bestSoFar() const;
    void drawSimplex(QCPPainter& painter, const std::vector<Row>& vertices, const QPen& pen) const;
    void drawPath(QCPPainter& painter) const;

    SearchPath path_;
    std::size_t measured_ = 0;
    QCPGraph* earlier_;
    QCPGraph* latest_;
    QCPGraph* best_;
    QCPGraph* before_;
    std::array<QCPGraph*, 4> moves_{}; ///< By kind.
};

} // namespace tutti
