// How many valid configurations have each pair of values of two parameters.
#pragma once

#include "plots/plot.h"
#include "space/survey.h"

namespace tutti {

class SpaceMapPlot : public Plot {
public:
    explicit SpaceMapPlot(QWidget* parent = nullptr);

    void setMap(SpaceMap map, const QString& xName, const QString& yName);
    const SpaceMap& map() const { return map_; }
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    void drawCells();

    SpaceMap map_;
    QCPColorMap* cells_;
    QCPColorScale* scale_;
};

} // namespace tutti
