// What the views that replay searches share: a recorded space to search, a budget, and priors.
#pragma once

#include "gui/results/result_library.h"
#include "gui/widgets/progress_strip.h"
#include "tune/replays.h"

class QCheckBox;
class QHBoxLayout;
class QSpinBox;
class QStackedWidget;

namespace tutti {

class StudyPane : public QWidget {
    Q_OBJECT
public:
    virtual bool settled() const { return !progress_->running() && !(stale_ && isVisible()); }

signals:
    void failed(const tutti::Error& error);

protected:
    explicit StudyPane(ResultLibrary& library);

    /// All that the background needs to replay.
    struct Study {
        SharedResults set;
        std::vector<SharedResults> priors;
        std::size_t budget = 0;

        ReplayRequest request(const std::stop_token& stop) const;
    };

    /// Puts the pane together, with its own choices between the set and the budget.
    void arrange(QHBoxLayout* choices, QWidget* body);
    /// Called while the pane shows and there is a set.
    virtual void start(const Study& study) = 0;
    /// Soon, since a spin box may be running through its values.
    void restart();
    void setRecordedOnly(bool recorded);
    ProgressStrip& progress() const { return *progress_; }
    void showEvent(QShowEvent* event) override;

private:
    void catchUp();

    ResultLibrary& library_;
    SharedResults set_;
    std::size_t others_ = 0;
    bool stale_ = false;
    bool budgetChosen_ = false;
    QTimer pause_;
    QSpinBox* budget_;
    QCheckBox* guided_;
    ProgressStrip* progress_;
    QStackedWidget* layers_;
    QStackedWidget* outcomes_;
};

} // namespace tutti
