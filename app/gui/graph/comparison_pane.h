// Compare Policies: which to run and how often, and their makespans, figures and timelines.
#pragma once

#include "gui/jobs/graph_job.h"
#include "gui/plugins/policy_catalogue.h"

#include <QWidget>
#include <set>

class QLabel;
class QListWidget;
class QPushButton;
class QSpinBox;
class QStackedWidget;

namespace tutti {

class MakespanPlot;
class TableView;
class Timeline;

class ComparisonPane : public QWidget {
    Q_OBJECT

public:
    explicit ComparisonPane(const PolicyCatalogue& catalogue);

    /// The ticked policies and the repeats.
    RunRequest request() const;
    void setBusy(bool busy);
    void setRuns(const GraphRuns& runs);
    const GraphRuns& runs() const { return runs_; }

signals:
    void compareWanted();
    /// By its place in the comparison, with a task if a slice was chosen.
    void policyChosen(std::size_t policy, std::optional<std::size_t> task);

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeChoices();
    QWidget* makeResults();
    void listPolicies();
    /// Without telling of it, since it is not the user who chooses.
    void selectRow(std::size_t row);

    const PolicyCatalogue& catalogue_;
    GraphRuns runs_;
    bool busy_ = false;
    bool selecting_ = false;
    std::set<std::string> unticked_{"cpu", "gpu"};
    std::vector<std::string> dropped_;
    QListWidget* policies_;
    QSpinBox* repeats_;
    QPushButton* compare_;
    QStackedWidget* views_;
    QLabel* hint_;
    TableView* table_;
    MakespanPlot* plot_;
    Timeline* timeline_;
};

} // namespace tutti
