// Each parameter's effect: for each of its values, the best result, the median and the quartiles.
#pragma once

#include "plots/results/metric_axis.h"
#include "store/analysis/statistics.h"

namespace tutti {

class EffectsPlot : public Plot {
public:
    struct Effects {
        SharedView view;
        std::vector<Groups> parameters;

        /// Safe on any thread. A parameter's own brush hides none of its values.
        static Effects of(const SharedView& view);
    };

    explicit EffectsPlot(const Brushed& brushed = {}, QWidget* parent = nullptr);

    void setEffects(Effects effects);
    QPointF positionOf(std::size_t parameter, std::size_t bin) const;
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    double stepOf(std::size_t parameter) const;
    double placeOf(std::size_t parameter, std::size_t bin) const;
    std::optional<Brush> valueAt(QPointF position) const;
    void drawBoxes(QCPPainter& painter, std::size_t parameter) const;
    void drawLabels(QCPPainter& painter, std::size_t parameter) const;

    Effects effects_;
    MetricAxis axis_;
    std::vector<double> edges_{0}; ///< Between the parameters.
    QCPGraph* middle_;
    QCPGraph* median_;
    QCPGraph* best_;
};

} // namespace tutti
