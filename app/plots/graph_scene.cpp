#include "plots/graph_scene.h"

#include "plots/qt_text.h"

#include <QFontMetricsF>

namespace tutti {
namespace {

constexpr double graphMargin = 10;
/// The shares of a cell that its task covers.
constexpr double taskWidth = 0.74;
constexpr double taskHeight = 0.72;

} // namespace

DrawnGraph::DrawnGraph(GraphPlan planned) : plan(std::move(planned)), layout(GraphLayout::of(plan)) {
    for (std::size_t task = 0; task < plan.tasks.size(); ++task) {
        const std::string kind = plan.kindOf(task);
        kindOf.push_back(std::ranges::find(kinds, kind) - kinds.begin());
        if (kindOf.back() == kinds.size()) {
            kinds.push_back(kind);
        }
        longestNames.resize(kinds.size());
        if (std::string& longest = longestNames[kindOf.back()]; plan.tasks[task].name.size() > longest.size()) {
            longest = plan.tasks[task].name;
        }
    }
}

GraphScene::GraphScene(std::shared_ptr<const DrawnGraph> shown, const QFont& font)
    : graph(std::move(shown)), font_(font) {
    const QFontMetricsF metrics(font);
    double text = 0;
    for (const std::string& name : graph->longestNames) {
        text = std::max(text, metrics.horizontalAdvance(toQt(name).left(200)));
    }
    fullCell_ = {(std::clamp(text, 4 * metrics.height(), 16 * metrics.height()) + 20) / taskWidth,
                 (metrics.height() + 12) / taskHeight};
}

void GraphScene::showRun(const GraphRun& run, const std::vector<DeviceInfo>& on) {
    states.clear();
    for (const runtime::Record& task : run.tasks) {
        states.push_back(
            {static_cast<std::uint8_t>(task.state), static_cast<std::uint8_t>(task.device ? *task.device + 1 : 0)});
    }
    devices.clear();
    std::ranges::transform(on, std::back_inserter(devices), &DeviceInfo::id);
}

QRectF GraphScene::area() const {
    return {0, 0, std::max(size.width(), 40) + 0.0,
            std::max(size.height() - QFontMetrics(font_).height() - 10, 40) + 0.0};
}

QSizeF GraphScene::cell() const {
    const auto fitted = [this](double length, std::size_t cells) {
        return zoom * (length - 2 * graphMargin) / static_cast<double>(std::max<std::size_t>(cells, 1));
    };
    return fullCell_.boundedTo(
        {fitted(area().width(), graph->layout.columns.size()), fitted(area().height(), graph->layout.rows)});
}

QSizeF GraphScene::extent() const {
    return {cell().width() * static_cast<double>(graph->layout.columns.size()) + 2 * graphMargin,
            cell().height() * static_cast<double>(graph->layout.rows) + 2 * graphMargin};
}

double GraphScene::mostZoom() const {
    return std::max(
        {1.0,
         fullCell_.width() * static_cast<double>(graph->layout.columns.size()) / (area().width() - 2 * graphMargin),
         fullCell_.height() * static_cast<double>(graph->layout.rows) / (area().height() - 2 * graphMargin)});
}

QPointF GraphScene::origin() const {
    const QSizeF spare = (area().size() - extent()).expandedTo({0, 0}) / 2;
    return QPointF(spare.width() + graphMargin, spare.height() + graphMargin) - scroll;
}

void GraphScene::zoomBy(double factor, QPointF anchor) {
    const QPointF inCells((anchor - origin()).x() / cell().width(), (anchor - origin()).y() / cell().height());
    zoom = std::clamp(zoom * factor, 1.0, mostZoom());
    scroll += origin() + QPointF(inCells.x() * cell().width(), inCells.y() * cell().height()) - anchor;
    confine();
}

void GraphScene::resize(QSize surface) {
    if (zoom > 1 && surface != size) {
        zoom *= (area().width() - 2 * graphMargin) / (std::max(surface.width(), 40) - 2 * graphMargin);
        scroll.rx() += (size.width() - surface.width()) / 2.0;
    }
    size = surface;
}

void GraphScene::confine() {
    zoom = std::clamp(zoom, 1.0, mostZoom());
    const QSizeF most = (extent() - area().size()).expandedTo({0, 0});
    scroll = {std::clamp(scroll.x(), 0.0, most.width()), std::clamp(scroll.y(), 0.0, most.height())};
}

void GraphScene::reveal(std::size_t task) {
    if (!area().contains(rectOf(task))) {
        scroll += rectOf(task).center() - area().center();
        confine();
    }
}

QRectF GraphScene::rectIn(std::size_t task, QPointF origin, QSizeF cell) const {
    const GraphLayout::Cell& place = graph->layout.cells[task];
    // Where it is too narrow for a name, the dependencies get more room.
    const double width = std::clamp(cell.width() - 22, cell.width() / 2, taskWidth * cell.width());
    return {origin.x() + (static_cast<double>(place.column) + 0.5) * cell.width() - width / 2,
            origin.y() + (place.row + (1 - taskHeight) / 2) * cell.height(), std::max(width, 1.0),
            std::max(taskHeight * cell.height(), 1.0)};
}

QRectF GraphScene::rectOf(std::size_t task) const {
    return rectIn(task, origin(), cell());
}

std::optional<std::size_t> GraphScene::taskAt(QPointF point) const {
    const GraphLayout& layout = graph->layout;
    const double column = (point - origin()).x() / cell().width();
    if (!area().contains(point) || column < 0 || column >= static_cast<double>(layout.columns.size())) {
        return std::nullopt;
    }
    const std::vector<std::size_t>& tasks = layout.columns[static_cast<std::size_t>(column)];
    const double row = (point - origin()).y() / cell().height() - layout.cells[tasks[0]].row;
    if (row < 0 || row >= static_cast<double>(tasks.size())) {
        return std::nullopt;
    }
    const std::size_t task = tasks[static_cast<std::size_t>(row)];
    return rectOf(task).adjusted(-4, -4, 4, 4).contains(point) ? std::optional(task) : std::nullopt;
}

} // namespace tutti
