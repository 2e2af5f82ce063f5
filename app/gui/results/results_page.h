// The Results page: several views of one set of results, which share one selection.
#pragma once

#include "gui/results/result_library.h"
#include "loop/reports.h"
#include "store/analysis/view.h"

#include <QWidget>

class QLineEdit;
class QPushButton;
class QStackedWidget;

namespace tutti {

class ElidedLabel;
class ObjectiveBox;
class ResultsPane;

class ResultsPage : public QWidget {
    Q_OBJECT
public:
    explicit ResultsPage(ResultLibrary& library, QWidget* parent = nullptr);

    /// Null while there are no results.
    const SharedView& view() const { return view_; }
    /// The files whose results can stand beside those that are shown, with the objective and the filter.
    ReportedResults reported() const;
    bool settled() const;

signals:
    void changed();
    void said(const QString& message);
    void warned(const tutti::Warning& warning);
    void failed(const tutti::Error& error);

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
    ElidedLabel* selected_;
    QPushButton* clear_;
    QStackedWidget* layers_;
    std::vector<ResultsPane*> panes_;
};

} // namespace tutti
