// The Tune page: a view of the database, with the options for the next sweep above it, and searches replayed.
#pragma once

#include "gui/jobs/result_feed.h"
#include "gui/shell/page.h"
#include "gui/tune/result_model.h"
#include "store/summary.h"

class QComboBox;
class QPushButton;
class QStackedWidget;
class QTabWidget;
class QTableView;

namespace tutti {

class CaptureBar;
class ConvergencePlot;
class DetailsPane;
class Invitation;
class OptionsBar;
class ReplayPane;
class StrategiesPane;
class SummaryPanel;

class TunePage : public Page {
    Q_OBJECT

public:
    explicit TunePage(Session& session);

    bool settled() const override;
    Claim claimTo(const Workspace& /*workspace*/) const override { return Claim::AnyWorkspace; }
    QString runner() const override { return traits.name; }
    RunOffer runOffer() const override;
    void run() override;
    bool hasReport() const override { return hasResults(); }
    ReportJob::Request report() const override;
    bool takesPolicy(bool toTask) const override { return !toTask; }
    /// For the next sweep, the comparison or the replay, whichever shows.
    void assign(const ChosenPolicy& policy, bool toTask) override;

    const Summary& summary() const { return summary_; }
    bool hasResults() const { return !model_.results().empty(); }

protected:
    void showEvent(QShowEvent* /*event*/) override { feed_.setWatched(true); }
    void hideEvent(QHideEvent* /*event*/) override { feed_.setWatched(false); }
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeResultsView();
    void connectSession();
    void followWorkspace(bool isNew);
    /// When a sweep ends, the winner is selected.
    void followSweep();
    /// At the sizes in the project's graph, if it has one.
    void tune(const std::string& kernel);
    /// Has the other pages show the experiment that this one does.
    void shareResults();
    /// Has the status bar say how its winner has changed since the earlier run.
    void shareChange();
    void apply(ResultUpdate& update);
    void listExperiments(const ResultUpdate& update);
    void fitColumns();
    void showState();
    void select(std::size_t index);
    void selectWinner();
    void copyWinnersFlags();
    void followSelection();

    ResultFeed feed_;
    ResultModel model_;
    Summary summary_;
    const std::optional<Project>& project_;
    std::string shared_; ///< The title of the experiment that the other pages were last told of.
    bool sweeping_ = false;
    bool reading_ = false; ///< The database holds more than has been shown.
    bool wantsWinner_ = false;
    std::pair<std::int64_t, std::size_t> detailed_; ///< The id and sample count of the result in the details pane.

    CaptureBar* captured_;
    OptionsBar* options_;
    QComboBox* experiments_;
    QStackedWidget* views_;
    QPushButton* open_;
    QPushButton* run_;
    Invitation* empty_;
    SummaryPanel* summaryPanel_;
    ConvergencePlot* plot_;
    QTableView* table_;
    DetailsPane* details_;
    StrategiesPane* strategies_;
    ReplayPane* replay_;
    QTabWidget* tabs_;
};

} // namespace tutti
