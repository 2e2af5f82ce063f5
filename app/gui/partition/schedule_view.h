// The schedule under the pointer: boundaries and arrivals can be dragged, and a kernel picked.
#pragma once

#include "plots/partition/schedule_plot.h"

namespace tutti {

class ScheduleView : public SchedulePlot {
    Q_OBJECT

public:
    using Edit = std::function<void(partition::Scenario&)>;

    bool dragging() const { return static_cast<bool>(editFor_); }

signals:
    /// The scenario as it would be if the drag ended here.
    void dragged(const tutti::partition::Scenario& scenario);
    /// Escape ends a drag with an edit that changes nothing.
    void dropped(const tutti::ScheduleView::Edit& edit);
    void picked(std::optional<std::size_t> kernel);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void drop(const Edit& edit);

    std::function<Edit(QPointF)> editFor_;
    partition::Scenario before_;
    QPointF pressed_;
};

} // namespace tutti
