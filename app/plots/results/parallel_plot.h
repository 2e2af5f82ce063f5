// Parallel coordinates: an axis for each column, and lines between neighbours. Dragging along an axis brushes it.
#pragma once

#include "plots/results/metric_axis.h"

namespace tutti {

class ParallelPlot : public Plot {
public:
    /// One line stands for all the results that join the same two bins, so a frame costs the same for a million.
    struct Lines {
        struct Line {
            std::uint8_t from;
            std::uint8_t to;
            Rank best;
        };
        SharedView view;
        std::vector<std::size_t> columns;        ///< From left to right.
        std::vector<std::vector<Line>> selected; ///< For each gap between axes, worst first.
        std::vector<std::vector<Line>> all;

        /// Safe on any thread. What does not depend on the selection is taken from `last`, if it can be.
        static Lines of(const SharedView& view, std::vector<std::size_t> columns, const Lines& last);
    };
    /// The parameters, the columns that the set's goal names, and the objective.
    static std::vector<std::size_t> usualColumns(const Ranking& ranking);

    explicit ParallelPlot(Brushed brushed = {}, QWidget* parent = nullptr);

    void setLines(Lines lines);
    const Lines& lines() const { return lines_; }
    void setPicked(std::optional<Rank> rank);
    QPointF positionOf(std::size_t axis, double bin) const;
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    const BinnedColumn& columnOf(std::size_t axis) const { return lines_.view->ranking->columns[lines_.columns[axis]]; }
    /// Whether the titles take turns on two lines, for want of room.
    bool staggered() const;
    double halfBin(std::size_t axis) const;
    std::optional<std::size_t> axisAt(QPointF position) const;
    std::size_t binAt(std::size_t axis, double y) const;
    void drag(QPointF position);
    void drawLines(QCPPainter& painter) const;
    void drawResult(QCPPainter& painter, std::optional<Rank> rank, const QPen& pen) const;
    void drawAxis(QCPPainter& painter, std::size_t axis) const;

    Lines lines_;
    Brushed brushed_;
    std::optional<Rank> picked_;
    std::optional<std::size_t> dragged_; ///< An axis.
    std::size_t anchor_ = 0;
    std::optional<Brush> asked_; ///< By this drag.
    QCPGraph* better_;
    QCPGraph* worse_;
    QCPGraph* failed_;
    QCPGraph* winner_;
    QCPGraph* baseline_;
    QCPGraph* chosen_;
};

} // namespace tutti
