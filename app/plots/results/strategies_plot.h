// How fast searches converge: for each strategy the median of the best so far, in a band between the quartiles.
#pragma once

#include "plots/results/metric_axis.h"
#include "tune/replays.h"

namespace tutti {

class StrategiesPlot : public Plot {
public:
    explicit StrategiesPlot(QWidget* parent = nullptr);

    void setRuns(const ResultSet& set, const Goal& goal, std::span<const StrategyRuns> strategies, Spending effort);
    const std::vector<Convergence>& curves() const { return curves_; }
    /// Draws a line at this effort.
    void setCursorAt(double effort);
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    std::vector<Convergence> curves_;
    std::string column_;
    MetricAxis axis_;
    double longest_ = 1;
    std::optional<double> cursor_;
};

} // namespace tutti
