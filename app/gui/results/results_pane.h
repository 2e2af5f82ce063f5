// One of the Results page's views. It works only while it shows, and in the background.
#pragma once

#include "gui/jobs/latest_job.h"
#include "plots/results/metric_axis.h"

#include <QWidget>

class QLabel;
class QStackedLayout;

namespace tutti {

class ResultsPane : public QWidget {
    Q_OBJECT
public:
    ResultsPane();

    void setView(const SharedView& view);
    void setPicked(std::optional<Rank> rank);
    virtual bool settled() const { return !job_.running() && !(stale_ && isVisible()); }

signals:
    void brushed(const std::vector<tutti::Brush>& brushes);
    void picked(tutti::Rank rank);

protected:
    /// Shows the view, by way of work() if that takes time, or says why it cannot.
    virtual void compute(const SharedView& view) = 0;
    virtual void showPicked(std::optional<Rank> /*rank*/) {}

    /// A change that comes meanwhile waits for it, so that a drag shows as many steps as there is time for.
    template <typename Work, typename Done>
    void work(Work make, Done show) {
        job_.start([make](const std::stop_token&) { return make(); },
                   [this, show, view = view_](auto outcome) {
                       if (view_ && view->ranking == view_->ranking) {
                           shown_ = view->ranking;
                           say({});
                           show(std::move(outcome));
                           showPicked(picked_);
                       }
                       catchUp();
                   },
                   [this](const Error& error) {
                       say(QString::fromStdString(error.cause()));
                       catchUp();
                   });
    }
    /// Call it when one of the pane's own choices has changed.
    void recompute();
    /// In place of the body, or with no text the body again.
    void say(const QString& text);
    QWidget& body() const { return *body_; }
    const SharedView& view() const { return view_; }
    /// These do nothing while the pane still shows an earlier ranking.
    Brushed brusher();
    Picked picker();
    void showEvent(QShowEvent* event) override;

private:
    void catchUp();
    bool isCurrent() const { return view_ && shown_ == view_->ranking; }

    SharedView view_;
    std::shared_ptr<const Ranking> shown_;
    std::optional<Rank> picked_;
    bool stale_ = false;
    LatestJob job_;
    QWidget* body_;
    QLabel* note_;
    QStackedLayout* layers_;
};

} // namespace tutti
