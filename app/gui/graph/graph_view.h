// The graph on the screen: panning, zooming, selecting, and policies dropped on it.
#pragma once

#include "gui/plugins/policy_catalogue.h"
#include "plots/graph_scene.h"

#include <QAbstractScrollArea>

namespace tutti {

class GraphView : public QAbstractScrollArea {
    Q_OBJECT

public:
    GraphView();

    /// The zoom stays, and so does the selection if its task is still there.
    void setGraph(const std::shared_ptr<const DrawnGraph>& graph);
    /// Null with no graph.
    const GraphScene* scene() const { return scene_.get(); }
    std::optional<std::size_t> selected() const { return scene_ ? scene_->selected : std::nullopt; }
    /// The one way to alter the scene. It does nothing if there is none.
    void change(const std::function<void(GraphScene&)>& edit);
    void select(std::optional<std::size_t> task);
    void zoomBy(double factor);
    void askToExport();

signals:
    void selectionChanged();
    /// With no task, on the graph.
    void policyDropped(const tutti::ChosenPolicy& policy, std::optional<std::size_t> task);

protected:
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
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    struct Drag {
        QPointF start;
        QPointF scroll;
        bool moved = false;
    };

    void step(int columns, int rows);
    QString readOut(QPointF point) const;

    std::unique_ptr<GraphScene> scene_;
    std::optional<Drag> drag_;
    std::optional<QRectF> dropTarget_;
    bool changing_ = false;
};

} // namespace tutti
