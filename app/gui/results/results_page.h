// The Results page: several views of one set of results, which share one selection.
#pragma once

#include "gui/results/result_library.h"
#include "gui/shell/page.h"
#include "store/analysis/view.h"

class QLineEdit;
class QPushButton;
class QStackedWidget;

namespace tutti {

class ElidedLabel;
class ObjectiveBox;
class ResultsPane;

class ResultsPage : public Page {
    Q_OBJECT
public:
    explicit ResultsPage(Session& session);

    /// Null while there are no results.
    const SharedView& view() const { return view_; }

    bool settled() const override;
    Claim claimTo(const Workspace& workspace) const override {
        return workspace.project && !workspace.project->recorded.empty() ? Claim::RecordedResults : Claim::None;
    }
    void openFiles(const std::vector<Path>& files) override;
    std::vector<Path> files() const override;
    QString runner() const override { return "tune"; }
    bool hasReport() const override { return view_ != nullptr; }
    /// It covers the files whose results can stand beside those that are shown, under the objective and the filter.
    ReportJob::Request report() const override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeTopRow();
    QWidget* makeFilesButton();
    QWidget* makeViews();
    void followLibrary();
    void rank();
    /// By the filter and these brushes.
    void select(const std::shared_ptr<const Ranking>& ranking, const std::vector<Brush>& brushes);
    void pick(std::optional<Rank> rank);
    void showSelection();
    /// That result's share of the limit, and its change since the earlier run.
    void showLimit(std::optional<Rank> rank);
    void compareVariants();
    void askToAdd();
    void askToExport(bool selection);
    void askToMerge();
    void writeInBackground(const std::function<std::vector<Warning>()>& write, const QString& file);

    ResultLibrary& library_;
    SharedResults set_;
    SharedView view_;
    std::optional<Rank> picked_;
    std::optional<Goal> ownGoal_; ///< The last set's.
    QString filterError_;
    LatestJob ranking_;
    int writing_ = 0;

    QAction* add_;
    ObjectiveBox* objective_;
    QLineEdit* filter_;
    ElidedLabel* winner_;
    ElidedLabel* limit_;
    ElidedLabel* selected_;
    QPushButton* compare_;
    QPushButton* clear_;
    QStackedWidget* layers_;
    std::vector<ResultsPane*> panes_;
};

} // namespace tutti
