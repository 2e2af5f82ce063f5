// A heat map of two columns: how good the results are at each pair of their values, or how many fail.
#pragma once

#include "plots/cell_plot.h"
#include "plots/results/metric_axis.h"
#include "store/analysis/failures.h"
#include "store/analysis/statistics.h"

namespace tutti {

class ResultMapPlot : public CellPlot {
public:
    enum class Measure { Best, Median, Failures };

    struct Map {
        SharedView view;
        std::size_t across = 0;
        std::size_t up = 0;
        Measure measure = Measure::Best;
        Groups groups;

        /// Safe on any thread. Brushes on its own columns are outlined, and hide nothing.
        static Map of(const SharedView& view, std::size_t across, std::size_t up, Measure measure);
        /// Of the share that fails, over the columns that bound the first regions.
        static Map ofFailures(const SharedView& view, const Failures& failures);
    };

    explicit ResultMapPlot(const Brushed& brushed = {}, QWidget* parent = nullptr);

    void setMap(Map map);
    const Map& map() const { return map_; }
    QPoint cellOf(Rank rank) const;

protected:
    QString noteOf(QPoint cell) const override;
    QString readOutOf(QPoint cell) const override;
    virtual bool marksWinner() const { return true; }

private:
    const Group& groupAt(QPoint cell) const { return map_.groups.at(cell.x(), cell.y()); }
    std::vector<Brush> brushesAt(QPoint cell) const;
    double valueOf(const Group& group) const;
    void drawMarks(QCPPainter& painter) const;

    Map map_;
    MetricAxis axis_;
};

} // namespace tutti
