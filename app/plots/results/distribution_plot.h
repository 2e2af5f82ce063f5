// How many configurations took how long, or had which value of another objective, with the default and the winner
// marked.
#pragma once

#include "plots/results/metric_axis.h"

namespace tutti {

class DistributionPlot : public Plot {
public:
    /// A click selects the results up to the bar that is under it.
    explicit DistributionPlot(const Brushed& brushed = {}, QWidget* parent = nullptr);

    void setView(const SharedView& view);
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    /// How many of the ranks lie in each bar.
    QVector<double> countsOf(std::span<const Rank> ranks) const;

    SharedView view_;
    MetricAxis axis_;
    QVector<double> edges_;
    std::vector<Rank> firstRanks_; ///< Of each bar, from the best bar to the worst, and the end.
    double tallest_ = 1;
    QCPGraph* all_;
    QCPGraph* selected_;
    QCPGraph* winner_;
    QCPGraph* baseline_;
};

} // namespace tutti
