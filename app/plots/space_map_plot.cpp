#include "plots/space_map_plot.h"

#include "plots/qt_text.h"

#include <algorithm>
#include <cmath>

namespace tutti {

SpaceMapPlot::SpaceMapPlot(QWidget* parent) : CellPlot(parent) {
    setAccessibleName(tr("Map of two parameters"));
}

void SpaceMapPlot::setMap(SpaceMap map, const QString& xName, const QString& yName) {
    map_ = std::move(map);
    Cells cells{xName, yName};
    const auto labelOf = [](const Value& first) { return toQt(toText(first)); };
    std::ranges::transform(map_.x.firsts, std::back_inserter(cells.columns), labelOf);
    std::ranges::transform(map_.y.firsts, std::back_inserter(cells.rows), labelOf);
    cells.range = {0, 1};
    for (const double count : map_.counts) {
        cells.values.push_back(count > 0 ? count : NAN);
        cells.range.expand(count);
    }
    cells.scale = cells.range.upper < 1e7 ? Cells::Scale::Counting : Cells::Scale::Linear;
    cells.scaleTitle = map_.exact ? tr("Valid configurations") : tr("Valid, estimated");
    setCells(std::move(cells));
}

QString SpaceMapPlot::noteOf(QPoint cell) const {
    return map_.exact ? QString::number(map_.at(cell.x(), cell.y()), 'f', 0) : QString();
}

QString SpaceMapPlot::readOutOf(QPoint cell) const {
    return tr("%1=%2, %3=%4\n%5 valid")
        .arg(xAxis->label(), toQt(map_.x.label(cell.x())), yAxis->label(), toQt(map_.y.label(cell.y())),
             toQt(Tally{map_.at(cell.x(), cell.y()), map_.exact}.describe()));
}

} // namespace tutti
