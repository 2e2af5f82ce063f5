// How many runs of one kernel took how long.
#pragma once

#include "plots/plot.h"
#include "trace/analysis/statistics.h"

namespace tutti {

class HistogramPlot : public Plot {
public:
    explicit HistogramPlot(QWidget* parent = nullptr);

    void setStatistics(const trace::NameStatistics& statistics);
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    TimeUnit unit_;
    QVector<double> edges_{1, 2};
    QVector<double> counts_{0, 0}; ///< One for each edge; the last is 0.
    QCPGraph* bins_;
};

} // namespace tutti
