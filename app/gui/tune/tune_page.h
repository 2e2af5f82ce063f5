// The Tune page: a view of the database, with the options for the next sweep above it, and searches replayed.
#pragma once

#include "gui/jobs/result_feed.h"
#include "gui/tune/result_model.h"
#include "project/project.h"
#include "store/summary.h"

#include <QWidget>

class QComboBox;
class QPushButton;
class QStackedWidget;
class QTabWidget;
class QTableView;

namespace tutti {

class ConvergencePlot;
class DetailsPane;
class Invitation;
class OptionsBar;
class PolicyCatalogue;
class ReplayPane;
class ResultLibrary;
class StrategiesPane;
class SummaryPanel;

class TunePage : public QWidget {
    Q_OBJECT

public:
    /// The empty page offers `open` or `run`, whichever comes next.
    TunePage(ResultLibrary& library, const PolicyCatalogue& policies, QAction* open, QAction* run,
             QWidget* parent = nullptr);

    /// Without a project, it shows the results and offers no sweep.
    void open(const std::optional<Project>& project, const Path& database);
    /// The same one, after an edit.
    void setProject(const std::optional<Project>& project);
    /// When a sweep ends, the winner is selected.
    void setSweeping(bool sweeping);

    /// For the next sweep, the comparison or the replay, whichever shows.
    void useStrategy(const std::string& strategy);

    OptionsBar& options() const { return *options_; }
    const Summary& summary() const { return summary_; }
    bool hasResults() const { return !model_.results().empty(); }
    bool isLive() const { return feed_.isLive(); }
    /// Whether it shows all that it has been asked to.
    bool settled() const;

signals:
    void resultsChanged();
    void keepingWanted();
    void errorsChosen(const std::vector<tutti::Error>& errors);
    void failed(const tutti::Error& error);

protected:
    void showEvent(QShowEvent* /*event*/) override { feed_.setWatched(true); }
    void hideEvent(QHideEvent* /*event*/) override { feed_.setWatched(false); }
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    QWidget* makeResultsView();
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
    std::optional<Project> project_;
    bool sweeping_ = false;
    bool reading_ = false; ///< The database holds more than has been shown.
    bool wantsWinner_ = false;
    std::pair<std::int64_t, std::size_t> detailed_; ///< The id and sample count of the result in the details pane.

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
