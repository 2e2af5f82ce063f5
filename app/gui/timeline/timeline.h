// The timeline widget, for any page that has a trace to show. timeline_input.cpp has its mouse and its keys.
#pragma once

#include "plots/timeline/scene_painter.h"

#include <QAbstractScrollArea>

class QMenu;

namespace tutti {

class Timeline : public QAbstractScrollArea {
    Q_OBJECT

public:
    Timeline();

    /// Before this, it has no scene.
    void setTrace(std::shared_ptr<const trace::Trace> trace);
    /// The same, for a trace that has been outlined in the background.
    void setOutline(std::shared_ptr<const TraceOutline> outline);
    void clear();
    const Scene* scene() const { return scene_.get(); }

    /// The one way to alter the scene. It redraws, and signals whatever has changed.
    void change(const std::function<void(Scene&)>& edit);
    void setView(trace::Range view);
    /// Evidence with no slice is highlighted. The selected range stays as it is.
    void showEvidence(const trace::Evidence& evidence, bool zoom = true);
    void addMarker(Time time);

    /// What lies at a point, as plain text.
    QString readOut(QPoint point) const;
    void exportTo(const QString& file) const;
    void askToExport();

signals:
    void cleared();
    void sceneChanged();
    void selectionChanged();
    /// Not while the range is being dragged.
    void rangeChanged();
    /// Evidence is about to be shown, so this is the place to come back to.
    void aboutToJump();
    /// The page may add to the context menu, which is about that slice if there is one.
    void menuOpening(QMenu* menu, tutti::trace::SliceRef slice);

protected:
    bool event(QEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    struct Drag {
        enum class Kind { Click, Pan, Range, Divider };

        Kind kind;
        QPoint start;
        trace::Range view;
        int scroll;
    };

    void draw(QPaintDevice& device) const;
    void click(QPoint point);
    void zoom(double factor);
    void copyName(trace::SliceRef slice) const;
    void renameMarker(int index);
    /// The pointer's time if it is over the rows, else the selection's or the view's middle.
    Time focusTime() const;

    std::unique_ptr<Scene> scene_;
    std::unique_ptr<ScenePainter> painter_;
    std::optional<Drag> drag_;
    std::optional<QPoint> pointer_;
    std::optional<trace::Range> announcedRange_;
    int markersMade_ = 0;
};

/// Returns an empty string if the user cancels.
QString askWhereToSaveTrace(QWidget* parent, const QString& proposal);

} // namespace tutti
