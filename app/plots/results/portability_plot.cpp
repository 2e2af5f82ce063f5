#include "plots/results/portability_plot.h"

#include "plots/qt_text.h"

#include <cmath>

namespace tutti {

PortabilityPlot::PortabilityPlot(const std::function<void(Row)>& picked, QWidget* parent) : CellPlot(parent) {
    setAccessibleName(tr("Devices side by side"));
    onClick([this, picked](QPointF position) {
        if (const std::optional<QPoint> cell = cellAt(position); cell && picked && placings_[cell->y()].rows[0]) {
            picked(*placings_[cell->y()].rows[0]);
        }
    });
}

void PortabilityPlot::setPortability(Portability portability) {
    portability_ = std::move(portability);
    table_ = portabilityTable(portability_);
    placings_.clear();
    if (!portability_.portable.empty()) {
        placings_.push_back(portability_.portable.front());
    }
    for (const std::optional<Placing>& winner : portability_.winners) {
        if (winner) {
            placings_.insert(placings_.begin(), *winner);
        }
    }
    Cells cells{.scaleTitle = tr("Of the best speed there (%)"), .range = {0, 100}};
    for (const Table::Column& column : std::span(table_.columns).subspan(1)) {
        cells.columns.append(toQt(column.title));
    }
    for (const Placing& placing : placings_) {
        cells.rows.append(toQt(table_.text(table_.rows.size() - 1 - cells.rows.size(), 0)));
        std::ranges::transform(placing.efficiencies, std::back_inserter(cells.values),
                               [](double share) { return share > 0 ? 100 * share : NAN; });
        cells.values.push_back(placing.working == portability_.sets.size() ? 100 * placing.portability : NAN);
    }
    cells.widestLabel = std::clamp(440 / static_cast<int>(cells.columns.size()), 70, 120);
    setCells(std::move(cells));
}

QString PortabilityPlot::noteOf(QPoint cell) const {
    const double value = cells().values[cell.y() * cells().columns.size() + cell.x()];
    const std::vector<double>& shares = placings_[cell.y()].efficiencies;
    return !std::isnan(value)                                       ? toQt(formatShare(value / 100))
           : cell.x() < std::ssize(shares) && shares[cell.x()] == 0 ? tr("unfit")
                                                                    : "–";
}

QString PortabilityPlot::readOutOf(QPoint cell) const {
    return QString("%1\n%2\n%3: %4")
        .arg(cells().rows[cell.y()], toQt(toText(portability_.configurationOf(placings_[cell.y()]))),
             cells().columns[cell.x()], toQt(textOf(cell)));
}

} // namespace tutti
