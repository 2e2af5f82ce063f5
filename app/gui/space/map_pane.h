// The map of two parameters, and the choice of them.
#pragma once

#include "gui/space/space_analysis.h"

#include <QWidget>

class QComboBox;
class QStackedWidget;

namespace tutti {

class SpaceMapPlot;

class MapPane : public QWidget {
    Q_OBJECT

public:
    explicit MapPane(SpaceAnalysis& analysis);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void offer(const SpaceFacts& facts);
    void request();

    SpaceAnalysis& analysis_;
    QComboBox* x_;
    QComboBox* y_;
    QStackedWidget* views_;
    SpaceMapPlot* plot_;
};

} // namespace tutti
