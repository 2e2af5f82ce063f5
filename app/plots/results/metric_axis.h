// How a measured column lies along an axis.
#pragma once

#include "plots/plot.h"
#include "store/analysis/view.h"

namespace tutti {

struct MetricAxis {
    MetricAxis() = default;
    /// For values from one end to the other. Times are shown in a unit that suits the lowest.
    MetricAxis(const std::string& column, double oneEnd, double otherEnd);
    /// For all of a ranking's values.
    explicit MetricAxis(const Ranking& ranking);

    double of(double value) const { return value * scale; }
    /// With a margin at each end, as a share of the whole.
    QCPRange range(double margin = 0.05) const;

    QString title;
    double scale = 1;
    double lowest = 1;
    double highest = 1;
    bool logarithmic = false;
};

/// Told the brushes that a click or a drag asks for, or the result that it picks.
using Brushed = std::function<void(const std::vector<Brush>&)>;
using Picked = std::function<void(Rank)>;

} // namespace tutti
