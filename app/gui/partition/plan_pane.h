// Searches for the best arrangement of a scenario, and applies one.
#pragma once

#include "gui/partition/scenario_document.h"
#include "partition/planner.h"

#include <QWidget>
#include <set>

class QComboBox;
class QPushButton;

namespace tutti {

class ElidedLabel;
class TableView;

class PlanPane : public QWidget {
    Q_OBJECT

public:
    explicit PlanPane(ScenarioDocument& document);

    /// The one that plans may be restricted to.
    void setDevice(const std::string& id);
    bool settled() const;
    partition::Goal goal() const;

signals:
    void failed(const tutti::Error& error);

private:
    void listGoals();
    void plan();
    void showPlans(std::vector<partition::Plan> plans, const partition::Goal& goal);
    void apply();

    ScenarioDocument& document_;
    std::vector<partition::Plan> plans_;
    /// The texts for which the plans hold: the one that was planned, and those that applying them made.
    std::set<std::string> texts_;
    std::string calibratedOn_;
    QComboBox* goal_;
    QComboBox* target_;
    QPushButton* plan_;
    QPushButton* apply_;
    ProgressStrip* progress_;
    TableView* table_;
    ElidedLabel* note_;
};

} // namespace tutti
