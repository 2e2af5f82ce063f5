#include "plots/results/metric_axis.h"

#include "plots/qt_text.h"

#include <cmath>

namespace tutti {

MetricAxis::MetricAxis(const std::string& column, double oneEnd, double otherEnd)
    : title(toQt(column)), lowest(std::min(oneEnd, otherEnd)), highest(std::max(oneEnd, otherEnd)),
      logarithmic(lowest > 0 && highest > 3 * lowest) {
    if (column == timeColumn) {
        const TimeUnit unit(fromSeconds(std::min(lowest / 1e3, 1e3)));
        scale = 1e6 / unit.nanoseconds;
        title = QObject::tr("Time (%1)").arg(unit.name);
    }
}

MetricAxis::MetricAxis(const Ranking& ranking)
    : MetricAxis(ranking.objective.column, ranking.values.empty() ? 1 : ranking.values.front(),
                 ranking.values.empty() ? 1 : ranking.values.back()) {}

QCPRange MetricAxis::range(double margin) const {
    if (logarithmic) {
        const double factor = std::pow(highest / lowest, margin);
        return {of(lowest) / factor, of(highest) * factor};
    }
    const double gap = highest > lowest ? (highest - lowest) * margin : lowest == 0 ? 1 : std::abs(lowest) / 10;
    return {of(lowest - gap), of(highest + gap)};
}

} // namespace tutti
