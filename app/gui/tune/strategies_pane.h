// Strategies compared over many seeds, on a recorded space.
#pragma once

#include "gui/plugins/policy_catalogue.h"
#include "gui/tune/study_pane.h"

class QComboBox;
class QMenu;

namespace tutti {

class StrategiesPlot;
class TableView;

class StrategiesPane : public StudyPane {
public:
    StrategiesPane(ResultLibrary& library, const PolicyCatalogue& catalogue);

    /// It joins the comparison.
    void add(const std::string& strategy);

protected:
    void start(const Study& study) override;

private:
    void listStrategies(QMenu& menu);
    void showRuns();

    const PolicyCatalogue& catalogue_;
    std::vector<std::string> chosen_{"auto", "pro", "random"};
    SharedResults set_;
    std::vector<StrategyRuns> runs_;
    QSpinBox* seeds_;
    QComboBox* spending_;
    StrategiesPlot* plot_;
    TableView* table_;
};

} // namespace tutti
