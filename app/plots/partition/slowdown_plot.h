// Each kernel's slowdown under each policy or, of many kernels, the worst in each group.
#pragma once

#include "partition/simulation/simulation.h"
#include "plots/plot.h"

namespace tutti {

class SlowdownPlot : public Plot {
public:
    explicit SlowdownPlot(QWidget* parent = nullptr);

    /// Those with the scenario's own workgroup scheduling are shown.
    void setOutcomes(const partition::Scenario& scenario, const std::vector<PolicyOutcome>& outcomes);
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    QStringList readOuts_;
    double highest_ = 1;
};

} // namespace tutti
