// A strip that shows how busy the whole trace is, and where a timeline's view lies in it.
#pragma once

#include "gui/timeline/timeline.h"

namespace tutti {

class Overview : public QWidget {
public:
    explicit Overview(Timeline& timeline);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    TimeScale scale() const;

    Timeline& timeline_;
    int pressedAt_ = 0;
    std::optional<trace::Range> grabbed_; ///< The view, if the press was inside it.
};

} // namespace tutti
