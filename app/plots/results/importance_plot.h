// The parameters and pairs that explain most of the objective's variance, as bars.
#pragma once

#include "plots/results/metric_axis.h"
#include "store/analysis/importance.h"

namespace tutti {

class ImportancePlot : public Plot {
public:
    static constexpr std::size_t mostBars = 10;

    explicit ImportancePlot(QWidget* parent = nullptr);

    void setInfluences(const Ranking& ranking, std::span<const Influence> influences);
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    void drawNames(QCPPainter& painter) const;

    QStringList names_;
    std::vector<Influence> shown_;
    QCPBars* alone_;
    QCPBars* paired_;
};

} // namespace tutti
