// The picture of a task graph: where each task lies on a surface, and its drawing. The screen and reports share it.
#pragma once

#include "graph/comparison.h"
#include "graph/graph_layout.h"
#include "graph/run_board.h"
#include "plots/colours.h"

#include <QFont>
#include <QRectF>

class QPainter;

namespace tutti {

/// A plan that is ready to be drawn. Making one belongs in the background.
struct DrawnGraph {
    explicit DrawnGraph(GraphPlan planned);

    GraphPlan plan;
    GraphLayout layout;
    std::vector<std::string> kinds;
    std::vector<std::size_t> kindOf;
    std::vector<std::string> longestNames; ///< Of each kind's tasks.
};

class GraphScene {
public:
    GraphScene(std::shared_ptr<const DrawnGraph> shown, const QFont& font);

    const std::shared_ptr<const DrawnGraph> graph;
    QSize size;
    /// At 1 the whole graph fits. Each axis grows with it until the tasks have their full size that way.
    double zoom = 1;
    QPointF scroll;
    std::optional<std::size_t> selected;
    /// With no states, tasks take their kernels' colours, and else their devices'.
    std::vector<TaskStatus> states;
    std::vector<std::string> devices;

    void showRun(const GraphRun& run, const std::vector<DeviceInfo>& on);

    /// The part of the surface that is not the legend's.
    QRectF area() const;
    QSizeF extent() const;
    double mostZoom() const;
    /// `anchor` stays where it is on the surface.
    void zoomBy(double factor, QPointF anchor);
    /// If it is zoomed in, the tasks keep their width.
    void resize(QSize surface);
    void confine();
    void reveal(std::size_t task);
    QRectF rectOf(std::size_t task) const;
    /// The task whose cell holds the point, if the point is on it or it is too small to aim at.
    std::optional<std::size_t> taskAt(QPointF point) const;

    QSizeF cell() const;
    QPointF origin() const;
    /// As rectOf(), for loops over many tasks.
    QRectF rectIn(std::size_t task, QPointF origin, QSizeF cell) const;
    const QFont& font() const { return font_; }

private:
    QFont font_;
    QSizeF fullCell_;
};

void drawGraph(const GraphScene& scene, QPainter& painter, const QPalette& palette);

} // namespace tutti
