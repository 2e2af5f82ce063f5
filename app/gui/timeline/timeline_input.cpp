// What the mouse and the keys do on a timeline.
#include "gui/timeline/navigation.h"
#include "gui/timeline/timeline.h"
#include "plots/pictures.h"
#include "plots/qt_text.h"

#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMouseEvent>
#include <cmath>

namespace tutti {

using namespace trace;

namespace {

constexpr double zoomStep = 1.3;
constexpr double panStep = 0.12;

bool onDivider(const Scene& scene, QPoint point) {
    return point.x() >= scene.namesWidth - 4 && point.x() <= scene.namesWidth;
}

} // namespace

Time Timeline::focusTime() const {
    const Range view = scene_->view;
    if (pointer_ && pointer_->x() >= scene_->namesWidth) {
        return scene_->scale().time(pointer_->x());
    }
    const Time start = scene_->selected ? (*scene_->trace)[scene_->selected].start : view.start - 1;
    return start >= view.start && start <= view.end ? start : view.start + view.length() / 2;
}

void Timeline::zoom(double factor) {
    setView(zoomed(scene_->view, focusTime(), factor));
}

void Timeline::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    pointer_ = event->position().toPoint();
    if (std::abs(notches.x()) > std::abs(notches.y())) {
        setView(shifted(scene_->view, -notches.x() * panStep));
    } else if (pointer_->x() < scene_->namesWidth || (event->modifiers() & Qt::ShiftModifier) != 0) {
        change([&](Scene& scene) { scene.scroll -= static_cast<int>(notches.y() * 3 * scene.rowHeight); });
    } else {
        zoom(std::pow(zoomStep, -notches.y()));
    }
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::RightButton) {
        drag_ = {onDivider(*scene_, event->pos()) ? Drag::Kind::Divider : Drag::Kind::Click, event->pos(), scene_->view,
                 scene_->scroll};
    }
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
    const QPoint at = event->pos();
    const bool wasOverNames = pointer_ && pointer_->x() < scene_->namesWidth;
    pointer_ = at;
    if (!drag_) {
        viewport()->setCursor(onDivider(*scene_, at) ? Qt::SplitHCursor : Qt::ArrowCursor);
        if (wasOverNames || at.x() < scene_->namesWidth) {
            viewport()->update();
        }
        return;
    }
    const QPoint moved = at - drag_->start;
    if (drag_->kind == Drag::Kind::Click && moved.manhattanLength() >= QApplication::startDragDistance()) {
        const bool selects = (event->modifiers() & Qt::ShiftModifier) != 0 || drag_->start.y() < scene_->rulerHeight();
        drag_->kind = selects ? Drag::Kind::Range : Drag::Kind::Pan;
        viewport()->setCursor(selects ? Qt::SizeHorCursor : Qt::ClosedHandCursor);
    }
    change([&](Scene& scene) {
        if (drag_->kind == Drag::Kind::Pan) {
            scene.view = shifted(drag_->view, -moved.x() / scene.scale().width);
            scene.scroll = drag_->scroll - moved.y();
        } else if (drag_->kind == Drag::Kind::Range) {
            const auto [left, right] = std::minmax({drag_->start.x(), at.x()});
            scene.range = clipped({scene.scale().time(left), scene.scale().time(right)}, scene.trace->span);
        } else if (drag_->kind == Drag::Kind::Divider) {
            scene.namesWidth = std::max(80, std::min(at.x(), scene.size.width() - 200));
        }
    });
}

void Timeline::mouseReleaseEvent(QMouseEvent* event) {
    const std::optional<Drag> drag = std::exchange(drag_, std::nullopt);
    viewport()->unsetCursor();
    if (drag && drag->kind == Drag::Kind::Click) {
        click(event->pos());
    } else {
        change([](Scene& scene) {
            if (scene.range && scene.range->length() <= 0) {
                scene.range.reset();
            }
        });
    }
}

void Timeline::click(QPoint point) {
    change([point](Scene& scene) {
        const TrackRow* row = scene.rowAt(point.y());
        scene.currentTrack = row != nullptr ? row->track : none;
        if (point.x() >= scene.namesWidth) {
            scene.selected = scene.sliceAt(point);
            scene.highlight.reset();
            // The tables follow the range, so a click that only misses a slice must not drop it.
            if (point.y() < scene.rulerHeight()) {
                scene.range.reset();
            }
        } else if (row != nullptr && row->first && scene.pinButtonOf(*row).contains(point)) {
            togglePin(scene, row->track);
        } else if (row != nullptr && row->first) {
            toggleFold(scene, row->track);
        }
    });
}

void Timeline::mouseDoubleClickEvent(QMouseEvent* event) {
    const QPoint at = event->pos();
    if (at.x() < scene_->namesWidth) {
        click(at);
    } else if (at.y() < scene_->rulerHeight()) {
        if (scene_->markerAt(at) >= 0) {
            renameMarker(scene_->markerAt(at));
        } else {
            addMarker(scene_->scale().time(at.x()));
        }
    } else if (const SliceRef slice = scene_->sliceAt(at)) {
        showEvidence(Evidence::of(*scene_->trace, slice));
    }
}

void Timeline::renameMarker(int index) {
    const QString name =
        QInputDialog::getText(this, tr("Rename Marker"), tr("Name:"), QLineEdit::Normal, scene_->markers[index].name);
    change([&](Scene& scene) {
        if (!name.isEmpty() && index < std::ssize(scene.markers)) {
            scene.markers[index].name = name;
        }
    });
}

void Timeline::copyName(SliceRef slice) const {
    QApplication::clipboard()->setText(toQt(scene_->trace->labelOf(slice).name));
}

void Timeline::keyPressEvent(QKeyEvent* event) {
    if (scene_ && scene_->selected && event->matches(QKeySequence::Copy)) {
        return copyName(scene_->selected);
    }
    if (!scene_ || (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) != 0) {
        return QAbstractScrollArea::keyPressEvent(event);
    }
    const int key = event->key();
    switch (key) {
    case Qt::Key_W:
    case Qt::Key_Plus:
        return zoom(1 / zoomStep);
    case Qt::Key_S:
    case Qt::Key_Minus:
        return zoom(zoomStep);
    case Qt::Key_A:
    case Qt::Key_D:
        return setView(shifted(scene_->view, key == Qt::Key_A ? -panStep : panStep));
    case Qt::Key_Home:
        return setView(scene_->bounds());
    case Qt::Key_F:
        return change(fitSelection);
    case Qt::Key_R:
        return change(rangeFromSelection);
    case Qt::Key_M:
        return addMarker(focusTime());
    case Qt::Key_BracketLeft:
    case Qt::Key_BracketRight:
        return change([key](Scene& scene) { goToMarker(scene, key == Qt::Key_BracketRight ? 1 : -1); });
    case Qt::Key_Left:
    case Qt::Key_Right:
        return change([key](Scene& scene) { selectAlong(scene, key == Qt::Key_Right ? 1 : -1); });
    case Qt::Key_Up:
    case Qt::Key_Down:
        return change([key](Scene& scene) { selectAcross(scene, key == Qt::Key_Down ? 1 : -1); });
    case Qt::Key_Space:
        return change([](Scene& scene) { toggleFold(scene, scene.currentTrack); });
    case Qt::Key_P:
        return change([](Scene& scene) { togglePin(scene, scene.currentTrack); });
    case Qt::Key_Escape:
        return change(clearSelection);
    default:
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void Timeline::contextMenuEvent(QContextMenuEvent* event) {
    if (!scene_) {
        return;
    }
    QMenu menu(this);
    const auto add = [&](const QString& text, const QKeySequence& keys, const std::function<void(Scene&)>& edit) {
        return menu.addAction(text, keys, this, [this, edit] { change(edit); });
    };
    const bool byMouse = event->reason() == QContextMenuEvent::Mouse;
    const TrackRow* row = byMouse ? scene_->rowAt(event->y()) : scene_->rows.ofTrack(scene_->currentTrack);
    const TrackId track = row != nullptr ? row->track : none;
    if (byMouse && scene_->sliceAt(event->pos())) {
        click(event->pos());
    }
    const SliceRef slice = scene_->selected;
    menu.addAction(tr("Cop&y Name"), QKeySequence::Copy, this,
                   [this] {
                       if (scene_ && scene_->selected) {
                           copyName(scene_->selected);
                       }
                   })
        ->setEnabled(bool(slice));
    menu.addSeparator();
    add(tr("Show &Everything"), Qt::Key_Home, [](Scene& scene) { scene.view = scene.bounds(); });
    add(tr("&Zoom to Selection"), Qt::Key_F, fitSelection)->setEnabled(slice || scene_->highlight || scene_->range);
    const QString ofNoSlice = scene_->highlight ? tr("Select the Highlighted &Range") : tr("Select the &Range in View");
    add(slice ? tr("Select the Slice's &Range") : ofNoSlice, Qt::Key_R, rangeFromSelection);
    menu.addSeparator();
    add(scene_->rows.isPinned(track) ? tr("Un&pin Track") : tr("&Pin Track"), Qt::Key_P, [track](Scene& scene) {
        togglePin(scene, track);
    })->setEnabled(track != none);
    add(tr("Fold All Ran&ks"), {}, [](Scene& scene) {
        scene.rows.foldRanks();
    })->setVisible(!scene_->trace->ranks.empty());
    add(tr("&Fold All Stacks"), {}, [](Scene& scene) { scene.rows.foldAll(true); });
    add(tr("&Unfold All"), {}, [](Scene& scene) { scene.rows.foldAll(false); });
    menu.addSeparator();
    if (const int marker = byMouse ? scene_->markerAt(event->pos()) : -1; marker >= 0) {
        menu.addAction(tr("Re&name Marker…"), this, [this, marker] { renameMarker(marker); });
        add(tr("Remove &Marker"), {}, [marker](Scene& scene) { scene.markers.erase(scene.markers.begin() + marker); });
    } else {
        menu.addAction(tr("Add &Marker"), Qt::Key_M, this, [this, time = focusTime()] { addMarker(time); });
    }
    add(tr("Remove &All Markers"), {}, [](Scene& scene) {
        scene.markers.clear();
    })->setEnabled(!scene_->markers.empty());
    menu.addSeparator();
    menu.addAction(tr("&Copy Image"), this, [this] {
        QApplication::clipboard()->setImage(
            imageOf(viewport()->size(), 2, [this](QPaintDevice& device) { draw(device); }));
    });
    menu.addAction(tr("E&xport Image…"), this, &Timeline::askToExport);
    emit menuOpening(&menu, slice);
    menu.exec(event->globalPos());
}

} // namespace tutti
