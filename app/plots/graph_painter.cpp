// Draws a graph's scene. A frame costs by what is in view, and small tasks are drawn more plainly.
#include "plots/graph_scene.h"
#include "plots/qt_text.h"

#include <QObject>
#include <QPainter>
#include <QPainterPath>

namespace tutti {
namespace {

struct Look {
    QColor fill;
    QPen pen;
};

Look lookOf(TaskStatus status, const Colours& colours) {
    using namespace profiling;
    const QColor device = status.device > 0 ? colours.ofDevice(status.device - 1) : colours.muted;
    switch (status.state) {
    case Completed:
        return {device, device.darker(135)};
    case Executing:
        return {device.lighter(115), QPen(colours.text, 2)};
    case Suspended:
        return {device.lighter(115), QPen(colours.text, 2, Qt::DotLine)};
    case Schedulable:
        return {colours.background, QPen(device, 2)};
    case Failed:
        return {colours.critical, QPen(colours.text, 2)};
    case Killed:
        return {colours.grid, QPen(colours.muted, 1, Qt::DashLine)};
    default:
        return {colours.background, colours.dark ? colours.muted.darker(130) : colours.muted.lighter(170)};
    }
}

class GraphPainter {
public:
    GraphPainter(const GraphScene& scene, QPainter& painter, const QPalette& palette)
        : scene_(scene), graph_(*scene.graph), painter_(painter), colours_(palette),
          accent_(palette.highlight().color()), origin_(scene.origin()), cell_(scene.cell()), area_(scene.area()),
          metrics_(scene.font()) {}

    void draw() {
        painter_.setFont(scene_.font());
        painter_.fillRect(QRect({}, scene_.size), colours_.background);
        painter_.setClipRect(area_);
        const bool whole = drawDependencies();
        drawTasks();
        if (scene_.selected) {
            drawSelection(*scene_.selected);
        }
        painter_.setClipping(false);
        drawLegend(whole ? QString() : QObject::tr("Zoom in to see all dependencies"));
    }

private:
    QRectF rectOf(std::size_t task) const { return scene_.rectIn(task, origin_, cell_); }

    QLineF lineOf(std::size_t before, std::size_t task) const {
        const QRectF from = rectOf(before);
        const QRectF to = rectOf(task);
        return {from.right(), from.center().y(), to.left(), to.center().y()};
    }

    std::pair<std::size_t, std::size_t> columnsInView() const {
        const auto at = [this](double x) {
            return static_cast<std::size_t>(
                std::clamp((x - origin_.x()) / cell_.width(), 0.0, static_cast<double>(graph_.layout.columns.size())));
        };
        return {at(0), at(area_.width() + cell_.width())};
    }

    void drawCurve(const QLineF& line) const {
        const QPointF bend(std::min(line.dx() / 2, cell_.width()), 0);
        QPainterPath path(line.p1());
        path.cubicTo(line.p1() + bend, line.p2() - bend, line.p2());
        painter_.strokePath(path, painter_.pen());
        if (cell_.width() > 50 && cell_.height() > 12) {
            const QPointF tip = line.p2();
            painter_.setBrush(painter_.pen().color());
            painter_.drawPolygon(QPolygonF({tip, tip + QPointF(-5, -2.2), tip + QPointF(-5, 2.2)}));
        }
    }

    /// Those with an end in view. False if they were too many, and only some were drawn.
    bool drawDependencies() const {
        constexpr std::size_t mostCurves = 600;
        constexpr std::size_t mostLines = 5000;
        const auto [first, last] = columnsInView();
        const auto inView = [this](std::size_t task) { return rectOf(task).intersects(area_); };
        std::vector<QLineF> lines;
        for (std::size_t column = first; column < last && lines.size() < 40 * mostLines; ++column) {
            for (const std::size_t task : graph_.layout.columns[column]) {
                if (!inView(task) || lines.size() >= 40 * mostLines) {
                    continue;
                }
                for (const std::size_t before : graph_.plan.predecessorsOf(task, mostLines + 1)) {
                    lines.push_back(lineOf(before, task));
                }
                for (const std::size_t later : graph_.layout.successorsOf(graph_.plan, task, mostLines + 1)) {
                    if (!inView(later)) {
                        lines.push_back(lineOf(task, later));
                    }
                }
            }
        }
        if (lines.size() <= mostCurves) {
            painter_.setRenderHint(QPainter::Antialiasing);
            painter_.setPen(QPen(translucent(colours_.muted, lines.size() < 100 ? 0.8F : 0.3F), 0));
            std::ranges::for_each(lines, [this](const QLineF& line) { drawCurve(line); });
            return true;
        }
        const std::size_t stride = (lines.size() + mostLines - 1) / mostLines;
        painter_.setPen(QPen(colours_.dark ? colours_.grid.lighter(130) : colours_.grid.darker(108), 0));
        for (std::size_t line = 0; line < lines.size(); line += stride) {
            painter_.drawLine(lines[line]);
        }
        return stride == 1;
    }

    Look lookOfKind(std::size_t kind) const {
        const QColor tint = colours_.ofKind(kind);
        return {tint, tint.darker(150)};
    }

    void drawBox(const QRectF& rect, const Look& look) const {
        painter_.setPen(look.pen);
        painter_.setBrush(look.fill);
        const double radius = std::min(4.0, rect.height() / 4);
        painter_.drawRoundedRect(rect, radius, radius);
    }

    void drawTasks() const {
        const bool boxes = cell_.width() >= 12 && cell_.height() >= 8;
        painter_.setRenderHint(QPainter::Antialiasing, boxes);
        const auto [first, last] = columnsInView();
        for (std::size_t column = first; column < last; ++column) {
            for (const std::size_t task : graph_.layout.columns[column]) {
                const QRectF rect = rectOf(task);
                if (!rect.intersects(area_)) {
                    continue;
                }
                const Look look = task < scene_.states.size() ? lookOf(scene_.states[task], colours_)
                                                              : lookOfKind(graph_.kindOf[task]);
                if (!boxes) {
                    const bool filled = look.fill != colours_.background && look.pen.width() < 2;
                    painter_.fillRect(rect, look.fill == colours_.critical || filled ? look.fill : look.pen.color());
                    continue;
                }
                drawBox(rect, look);
                if (rect.height() >= metrics_.height() - 2 && rect.width() >= 2.5 * metrics_.height()) {
                    drawName(task, rect, look.fill.lightness() < 100 ? colours_.text : QColor(0x14181d));
                }
            }
        }
    }

    void drawName(std::size_t task, const QRectF& rect, const QColor& ink) const {
        const PlannedTask& planned = graph_.plan.tasks[task];
        painter_.setPen(ink);
        painter_.drawText(rect, Qt::AlignCenter | Qt::TextSingleLine,
                          metrics_.elidedText(toQt(planned.name).left(200), Qt::ElideMiddle, rect.width() - 6));
        if (!planned.policy.empty() || !planned.variants.empty()) {
            painter_.setPen(colours_.background);
            painter_.setBrush(accent_);
            painter_.drawEllipse(rect.topRight() + QPointF(-2, 2), 4.5, 4.5);
        }
    }

    void drawSelection(std::size_t task) const {
        constexpr std::size_t most = 500;
        painter_.setRenderHint(QPainter::Antialiasing);
        painter_.setPen(QPen(accent_, 1.5));
        for (const std::size_t other : graph_.plan.predecessorsOf(task, most)) {
            drawCurve(lineOf(other, task));
        }
        for (const std::size_t other : graph_.layout.successorsOf(graph_.plan, task, most)) {
            drawCurve(lineOf(task, other));
        }
        drawBox(rectOf(task).adjusted(-2.5, -2.5, 2.5, 2.5), {Qt::transparent, QPen(accent_, 2.5)});
    }

    std::vector<std::pair<QString, Look>> legend() const {
        using namespace profiling;
        std::vector<std::pair<QString, Look>> entries;
        for (std::size_t kind = 0; scene_.states.empty() && kind < graph_.kinds.size(); ++kind) {
            entries.emplace_back(toQt(graph_.kinds[kind]), lookOfKind(kind));
        }
        for (std::size_t device = 0; !scene_.states.empty() && device < scene_.devices.size(); ++device) {
            entries.emplace_back(toQt(scene_.devices[device]),
                                 lookOf({Completed, static_cast<std::uint8_t>(device + 1)}, colours_));
        }
        unsigned present = 0;
        std::ranges::for_each(scene_.states, [&](TaskStatus task) { present |= task.state; });
        // While it runs, the legend stays as it is.
        if (const unsigned unfinished = PendingInputs | Schedulable | Executing; (present & unfinished) != 0) {
            present |= unfinished;
        }
        for (const auto& [state, title] : {std::pair(PendingInputs, QObject::tr("waiting")),
                                           {Schedulable, QObject::tr("ready")},
                                           {Executing, QObject::tr("running")},
                                           {Suspended, QObject::tr("suspended")},
                                           {Failed, QObject::tr("failed")},
                                           {Killed, QObject::tr("killed")}}) {
            if ((present & state) != 0) {
                entries.emplace_back(title, lookOf({static_cast<std::uint8_t>(state)}, colours_));
            }
        }
        return entries;
    }

    void drawLegend(const QString& note) const {
        painter_.setRenderHint(QPainter::Antialiasing);
        QRectF rest(10, area_.bottom(), area_.width() - 20, scene_.size.height() - area_.bottom());
        for (const auto& [title, look] : legend()) {
            const double width = metrics_.horizontalAdvance(title) + 19;
            painter_.setPen(colours_.muted);
            if (width + 14 > rest.width()) {
                painter_.drawText(rest, Qt::AlignVCenter, "…");
                return;
            }
            painter_.drawText(rest.adjusted(19, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine, title);
            drawBox({rest.left(), rest.center().y() - 5, 14, 10}, look);
            rest.setLeft(rest.left() + width + 14);
        }
        painter_.setPen(colours_.muted);
        painter_.drawText(rest, Qt::AlignVCenter | Qt::AlignRight,
                          metrics_.elidedText(note, Qt::ElideRight, rest.width()));
    }

    const GraphScene& scene_;
    const DrawnGraph& graph_;
    QPainter& painter_;
    Colours colours_;
    QColor accent_;
    QPointF origin_;
    QSizeF cell_;
    QRectF area_;
    QFontMetricsF metrics_;
};

} // namespace

void drawGraph(const GraphScene& scene, QPainter& painter, const QPalette& palette) {
    GraphPainter(scene, painter, palette).draw();
}

} // namespace tutti
