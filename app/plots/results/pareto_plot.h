// One objective against another, with the results that no other beats in all of them.
#pragma once

#include "plots/results/metric_axis.h"

namespace tutti {

class ParetoPlot : public Plot {
public:
    struct Front {
        SharedView view;
        std::vector<Objective> others; ///< The first lies across.
        Selection ranks;

        /// Safe on any thread.
        static Front of(const SharedView& view, std::vector<Objective> others);
    };

    explicit ParetoPlot(const Picked& picked = {}, QWidget* parent = nullptr);

    void setFront(Front front);
    const Front& front() const { return front_; }
    void setPicked(std::optional<Rank> rank);
    QPointF positionOf(Rank rank) const;
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    QCPGraphData pointOf(Rank rank) const;
    void fill(QCPGraph* graph, std::span<const Rank> ranks) const;
    std::optional<Rank> resultAt(QPointF position) const;

    Front front_;
    Selection sample_;
    const std::vector<double>* across_ = nullptr;
    MetricAxis x_;
    MetricAxis y_;
    QCPGraph* beaten_;
    QCPGraph* unbeaten_;
    QCPGraph* baseline_;
    QCPGraph* chosen_;
};

} // namespace tutti
