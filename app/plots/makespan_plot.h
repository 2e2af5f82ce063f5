// Each policy's median makespan as a bar, its runs as dots, and the critical path that none can beat.
#pragma once

#include "graph/comparison.h"
#include "plots/plot.h"

namespace tutti {

class MakespanPlot : public Plot {
public:
    explicit MakespanPlot(QWidget* parent = nullptr);

    void setComparison(const GraphComparison& comparison);
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    QStringList readOuts_;
    double longest_ = 1;
    QCPBars* medians_;
    QCPBars* best_;
    QCPGraph* runs_;
    QCPGraph* bound_;
};

} // namespace tutti
