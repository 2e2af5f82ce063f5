// A call tree as boxes that are as wide as their times, with callers above callees as on the timeline.
#pragma once

#include "gui/trace/call_stacks.h"

#include <QAbstractScrollArea>

namespace tutti {

class FlameGraph : public QAbstractScrollArea {
    Q_OBJECT

public:
    FlameGraph();

    /// The stacks may be null. In others of the same trace, the zoom stays on the same chain of names if it can.
    void setStacks(std::shared_ptr<const CallStacks> stacks);
    /// By family. Unless it is empty, all other boxes fade.
    void setMatches(std::vector<char> matches);

    /// That node and its callers take the whole width.
    void zoomTo(trace::CallId node);
    trace::CallId zoomed() const { return zoomed_; }
    trace::CallId current() const { return current_; }
    /// It is `none` where there is no box.
    trace::CallId nodeAt(QPoint point) const;

signals:
    void zoomChanged();
    /// By a double click.
    void activated(tutti::trace::CallId node);

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Box {
        trace::CallId node;
        double left;
        double right;
    };

    int rowHeight() const { return fontMetrics().height() + 4; }
    void layOut();
    void drawBox(QPainter& painter, const Colours& colours, const Box& box, int top) const;
    /// The box that many places along the current one's row, or else the current one.
    trace::CallId neighbour(int step) const;
    void moveTo(trace::CallId node);

    std::shared_ptr<const CallStacks> stacks_;
    std::vector<char> matches_;
    /// By depth, from left to right. Boxes that are too thin to see are left out.
    std::vector<std::vector<Box>> rows_;
    trace::CallId zoomed_ = trace::CallTree::root;
    trace::CallId current_ = trace::CallTree::root;
};

} // namespace tutti
