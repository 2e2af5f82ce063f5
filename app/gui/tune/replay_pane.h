// One search, step by step: the last sweep, or any strategy on a recorded space.
#pragma once

#include "gui/plugins/policy_catalogue.h"
#include "gui/tune/study_pane.h"
#include "store/analysis/view.h"

class QLabel;
class QPushButton;
class QSlider;

namespace tutti {

class ColumnBox;
class PolicyBox;
class SearchPathPlot;
class StrategiesPlot;

class ReplayPane : public StudyPane {
public:
    ReplayPane(ResultLibrary& library, const PolicyCatalogue& catalogue);

    void setStrategy(const std::string& strategy);
    bool settled() const override { return StudyPane::settled() && !mapping_.running(); }

protected:
    void start(const Study& study) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeBody();
    void drawMap();
    void showMoment();
    void setPlaying(bool playing);

    SharedView view_;
    SearchPath path_;
    bool strategyChosen_ = false;
    LatestJob mapping_;
    QTimer player_;
    PolicyBox* strategy_;
    QSpinBox* seed_;
    ColumnBox* across_;
    ColumnBox* up_;
    SearchPathPlot* map_;
    StrategiesPlot* curve_;
    QPushButton* play_;
    QSlider* slider_;
    QLabel* caption_;
};

} // namespace tutti
