#include "gui/graph/graph_view.h"

#include "plots/pictures.h"
#include "plots/qt_text.h"

#include <QtWidgets>

namespace tutti {

GraphView::GraphView() {
    setObjectName("graphView");
    setAccessibleName(tr("Task graph"));
    setFrameShape(QFrame::NoFrame);
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    const auto add = [this](const QString& text, const QList<QKeySequence>& keys, auto slot) {
        QAction* action = addAction(text, this, slot);
        action->setShortcuts(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
    };
    add(tr("Zoom &In"), {Qt::Key_Plus, Qt::Key_Equal}, [this] { zoomBy(1.5); });
    add(tr("Zoom &Out"), {Qt::Key_Minus}, [this] { zoomBy(1 / 1.5); });
    add(tr("Show &All"), {Qt::Key_Home}, [this] { zoomBy(0); });
    add(tr("&Export as Image…"), {}, [this] { askToExport(); });
}

void GraphView::setGraph(const std::shared_ptr<const DrawnGraph>& graph) {
    const std::unique_ptr<GraphScene> old =
        std::exchange(scene_, graph ? std::make_unique<GraphScene>(graph, font()) : nullptr);
    if (scene_ && old) {
        scene_->size = old->size;
        scene_->zoom = old->zoom;
        scene_->scroll = old->scroll;
    }
    if (scene_ && old && old->selected) {
        // By its name or, if that was what changed, by its place.
        const std::vector<PlannedTask>& tasks = graph->plan.tasks;
        const PlannedTask& was = old->graph->plan.tasks[*old->selected];
        auto found = std::ranges::find_if(tasks, [&](const PlannedTask& task) {
            return task.pointer == was.pointer && task.variables == was.variables;
        });
        if (found == tasks.end()) {
            found = std::ranges::find(tasks, was.name, &PlannedTask::name);
        }
        scene_->selected = found != tasks.end() ? std::optional(found - tasks.begin()) : std::nullopt;
    }
    change([](GraphScene&) {});
    viewport()->update();
}

void GraphView::change(const std::function<void(GraphScene&)>& edit) {
    if (!scene_) {
        return;
    }
    const std::optional<std::size_t> before = scene_->selected;
    scene_->resize(viewport()->size());
    edit(*scene_);
    scene_->confine();
    {
        const QScopedValueRollback changing(changing_, true);
        const QSizeF most = scene_->extent() - scene_->area().size();
        for (const auto& [bar, range, page, place] :
             {std::tuple(horizontalScrollBar(), most.width(), scene_->size.width(), scene_->scroll.x()),
              {verticalScrollBar(), most.height(), scene_->size.height(), scene_->scroll.y()}}) {
            bar->setRange(0, static_cast<int>(range));
            bar->setPageStep(page);
            bar->setSingleStep(40);
            bar->setValue(static_cast<int>(place));
        }
    }
    viewport()->update();
    if (scene_->selected != before) {
        emit selectionChanged();
    }
}

void GraphView::select(std::optional<std::size_t> task) {
    change([task](GraphScene& scene) {
        scene.selected = task;
        if (task) {
            scene.reveal(*task);
        }
    });
}

void GraphView::zoomBy(double factor) {
    change([factor](GraphScene& scene) {
        scene.zoomBy(factor, scene.selected ? scene.rectOf(*scene.selected).center() : scene.area().center());
    });
}

void GraphView::askToExport() {
    askToSavePicture(this, "graph.png", [this](const QString& file) {
        savePicture(file, viewport()->size(), logicalDpiX(), [this](QPaintDevice& device) {
            if (QPainter painter(&device); scene_) {
                drawGraph(*scene_, painter, palette());
            }
        });
    });
}

QString GraphView::readOut(QPointF point) const {
    const auto task = scene_ ? scene_->taskAt(point) : std::nullopt;
    if (!task) {
        return {};
    }
    QString text = toQt(scene_->graph->plan.tasks[*task].name);
    if (const TaskStatus status = *task < scene_->states.size() ? scene_->states[*task] : TaskStatus();
        status.state != 0) {
        text += QString("\n") + nameOf(static_cast<profiling::State>(status.state));
        text += status.device > 0 ? tr(" on %1").arg(toQt(scene_->devices.at(status.device - 1))) : "";
    }
    return text;
}

bool GraphView::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip) {
        return QAbstractScrollArea::viewportEvent(event);
    }
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString text = readOut(help->pos());
    QToolTip::showText(help->globalPos(), text.isEmpty() ? text : literalHtml(text), viewport(),
                       {help->pos() - QPoint(3, 3), QSize(6, 6)});
    return true;
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    if (scene_) {
        drawGraph(*scene_, painter, palette());
    }
    if (!scene_ || scene_->graph->plan.tasks.empty()) {
        painter.setPen(palette().placeholderText().color());
        painter.drawText(viewport()->rect(), Qt::AlignCenter,
                         scene_ ? tr("The graph has no tasks. Add some under Text.") : tr("No graph to show yet"));
    }
    if (dropTarget_) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(palette().highlight(), 2, Qt::DashLine));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(*dropTarget_, 4, 4);
    }
}

void GraphView::resizeEvent(QResizeEvent* /*event*/) {
    change([](GraphScene&) {});
}

void GraphView::scrollContentsBy(int /*dx*/, int /*dy*/) {
    if (!changing_) {
        change([this](GraphScene& scene) {
            scene.scroll = QPoint(horizontalScrollBar()->value(), verticalScrollBar()->value());
        });
    }
}

void GraphView::wheelEvent(QWheelEvent* event) {
    const QPoint turn = event->angleDelta();
    change([&](GraphScene& scene) {
        if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(turn.x()) > std::abs(turn.y())) {
            scene.scroll.rx() -= turn.x() + turn.y();
        } else {
            scene.zoomBy(std::pow(1.25, turn.y() / 120.0), event->position());
        }
    });
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    if (scene_ && event->button() != Qt::RightButton) {
        drag_ = Drag{event->position(), scene_->scroll};
    }
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    if (drag_ && (drag_->moved || (event->position() - drag_->start).manhattanLength() > 4)) {
        drag_->moved = true;
        viewport()->setCursor(Qt::ClosedHandCursor);
        change([&](GraphScene& scene) { scene.scroll = drag_->scroll + drag_->start - event->position(); });
    }
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    viewport()->unsetCursor();
    if (const auto drag = std::exchange(drag_, {}); drag && !drag->moved) {
        change([&](GraphScene& scene) { scene.selected = scene.taskAt(event->position()); });
    }
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    change([&](GraphScene& scene) {
        scene.zoomBy(scene.zoom < scene.mostZoom() ? scene.mostZoom() : 0, event->position());
    });
}

/// Left and right follow a dependency where there is one.
void GraphView::step(int columns, int rows) {
    const GraphLayout& layout = scene_->graph->layout;
    if (!scene_->selected) {
        return select(layout.columns.empty() ? std::nullopt : std::optional(layout.columns[0][0]));
    }
    const std::size_t task = *scene_->selected;
    const GraphLayout::Cell from = layout.cells[task];
    const GraphPlan& plan = scene_->graph->plan;
    const std::vector<std::size_t> linked = columns < 0 ? plan.predecessorsOf(task) : layout.successorsOf(plan, task);
    const std::size_t column = from.column + columns;
    if (column < layout.columns.size()) {
        select(std::ranges::min(columns != 0 && !linked.empty() ? linked : layout.columns[column], {},
                                [&](std::size_t other) {
                                    const GraphLayout::Cell to = layout.cells[other];
                                    return std::pair(std::max(to.column, column) - std::min(to.column, column),
                                                     std::abs(to.row - from.row - rows));
                                }));
    }
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    switch (scene_ ? event->key() : 0) {
    case Qt::Key_Left:
        return step(-1, 0);
    case Qt::Key_Right:
        return step(1, 0);
    case Qt::Key_Up:
        return step(0, -1);
    case Qt::Key_Down:
        return step(0, 1);
    case Qt::Key_Escape:
        return select(std::nullopt);
    default:
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void GraphView::dragEnterEvent(QDragEnterEvent* event) {
    const auto policy = ChosenPolicy::in(*event->mimeData());
    event->setAccepted(scene_ && policy && (policy->kind == PolicyKind::Device || policy->kind == PolicyKind::Variant));
}

void GraphView::dragMoveEvent(QDragMoveEvent* event) {
    const auto task = scene_ ? scene_->taskAt(event->position()) : std::nullopt;
    dropTarget_ =
        task ? scene_->rectOf(*task).adjusted(-4, -4, 4, 4) : QRectF(viewport()->rect()).adjusted(2, 2, -2, -2);
    viewport()->update();
    event->accept();
}

void GraphView::dragLeaveEvent(QDragLeaveEvent* /*event*/) {
    dropTarget_.reset();
    viewport()->update();
}

void GraphView::dropEvent(QDropEvent* event) {
    dragLeaveEvent(nullptr);
    if (const auto policy = ChosenPolicy::in(*event->mimeData()); policy && scene_) {
        select(scene_->taskAt(event->position()));
        event->accept();
        emit policyDropped(*policy, selected());
    }
}

} // namespace tutti
