// The scenario under every policy, in one table and one plot.
#pragma once

#include "gui/partition/scenario_document.h"

#include <QWidget>

class QPushButton;

namespace tutti {

class ElidedLabel;
class SlowdownPlot;
class TableView;

class PoliciesPane : public QWidget {
    Q_OBJECT

public:
    explicit PoliciesPane(ScenarioDocument& document);

    bool settled() const;

signals:
    void chosen(const std::string& policy, tutti::partition::Scheduling scheduling);

protected:
    /// It compares only while it can be seen.
    void showEvent(QShowEvent* event) override;

private:
    void compare();
    void explain();

    ScenarioDocument& document_;
    std::vector<PolicyOutcome> outcomes_;
    bool stale_ = true;
    ProgressStrip* progress_;
    TableView* table_;
    SlowdownPlot* plot_;
    ElidedLabel* note_;
    QPushButton* use_;
};

} // namespace tutti
