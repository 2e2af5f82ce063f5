// How many valid configurations have each pair of values of two parameters.
#pragma once

#include "plots/cell_plot.h"
#include "space/survey.h"

namespace tutti {

class SpaceMapPlot : public CellPlot {
public:
    explicit SpaceMapPlot(QWidget* parent = nullptr);

    void setMap(SpaceMap map, const QString& xName, const QString& yName);
    const SpaceMap& map() const { return map_; }

protected:
    QString noteOf(QPoint cell) const override;
    QString readOutOf(QPoint cell) const override;

private:
    SpaceMap map_;
};

} // namespace tutti
