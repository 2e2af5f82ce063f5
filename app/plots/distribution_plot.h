// How many configurations took how long, with the default and the winner marked.
#pragma once

#include "plots/plot.h"
#include "store/summary.h"

namespace tutti {

class DistributionPlot : public Plot {
public:
    /// The summary must have a best result.
    DistributionPlot(std::span<const Result> results, const Summary& summary, QWidget* parent = nullptr);

    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    TimeUnit unit_;
    QVector<double> edges_;
    QVector<double> counts_; ///< One for each edge; the last is 0.
    QCPGraph* bins_;
    QCPGraph* winner_;
    QCPGraph* baseline_;
};

} // namespace tutti
