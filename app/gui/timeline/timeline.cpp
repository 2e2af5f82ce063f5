#include "gui/timeline/timeline.h"

#include "plots/file_dialogs.h"
#include "plots/pictures.h"
#include "plots/qt_text.h"

#include <QHelpEvent>
#include <QScrollBar>
#include <QToolTip>

namespace tutti {

using namespace trace;

Timeline::Timeline() {
    setObjectName("timeline");
    setAccessibleName(tr("Timeline"));
    setAccessibleDescription(tr("W and S zoom, A and D pan, and the arrow keys select."));
    setFrameShape(QFrame::NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

void Timeline::setTrace(std::shared_ptr<const Trace> trace) {
    setOutline(std::make_shared<const TraceOutline>(std::move(trace)));
}

void Timeline::clear() {
    painter_.reset();
    drag_.reset();
    scene_.reset();
    announcedRange_.reset();
    viewport()->update();
    emit cleared();
}

void Timeline::setOutline(std::shared_ptr<const TraceOutline> outline) {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.94);
    painter_.reset();
    drag_.reset();
    scene_ = std::make_unique<Scene>(std::move(outline), small);
    painter_ = std::make_unique<ScenePainter>(*scene_, palette());
    markersMade_ = 0;
    change([](Scene&) {});
    emit selectionChanged();
}

void Timeline::change(const std::function<void(Scene&)>& edit) {
    if (!scene_) {
        return;
    }
    const SliceRef selected = scene_->selected;
    scene_->size = viewport()->size();
    edit(*scene_);
    scene_->view = confined(scene_->view, scene_->bounds());
    scene_->scroll = std::clamp(scene_->scroll, 0, scene_->mostScroll());
    QScrollBar* bar = verticalScrollBar();
    const int scroll = scene_->scroll;
    bar->setRange(0, scene_->mostScroll());
    bar->setPageStep(viewport()->height());
    bar->setSingleStep(scene_->rowHeight);
    bar->setValue(scene_->scroll = scroll);
    viewport()->update();

    emit sceneChanged();
    if (scene_->selected != selected) {
        emit selectionChanged();
    }
    if (!drag_ && std::exchange(announcedRange_, scene_->range) != scene_->range) {
        emit rangeChanged();
    }
}

void Timeline::setView(Range view) {
    change([view](Scene& scene) { scene.view = view; });
}

void Timeline::showEvidence(const Evidence& evidence, bool zoom) {
    emit aboutToJump();
    change([&](Scene& scene) {
        scene.show(evidence, zoom);
        scene.highlight = evidence.slice ? std::nullopt : std::optional(evidence.range);
    });
}

void Timeline::addMarker(Time time) {
    change([&](Scene& scene) {
        scene.markers.insert(std::ranges::upper_bound(scene.markers, time, {}, &Marker::time),
                             {time, tr("Marker %1").arg(++markersMade_)});
    });
}

QString Timeline::readOut(QPoint point) const {
    const Trace& trace = *scene_->trace;
    const Time time = scene_->scale().time(point.x());
    const TrackRow* row = scene_->rowAt(point.y());
    if (row == nullptr) {
        return point.y() < scene_->rulerHeight() && point.x() >= scene_->namesWidth
                   ? tr("%1\nDrag to select a range. Double-click for a marker.")
                         .arg(toQt(showExactly(time - trace.span.start)))
                   : QString();
    }
    QString track = toQt(shortName(trace.pathOf(row->track), 300));
    if (row->kind == TrackRow::Kind::Counter) {
        const Counter& counter = trace.counters[row->index];
        const std::size_t count = point.x() < scene_->namesWidth ? 0 : counter.countUntil(time);
        const QString value = count > 0 ? ": " + QString::number(counter.samples[count - 1].value, 'g', 12) : QString();
        return toQt(shortName(counter.name, 300)) + value + '\n' + track;
    }
    if (point.x() < scene_->namesWidth) {
        return row->kind == TrackRow::Kind::Summary ? tr("%1, from %2\nThe bars show how much of the view it computes, "
                                                         "communicates and copies.\nClick to unfold its tracks.")
                                                          .arg(track, toQt(trace.ranks[row->index].file))
                                                    : track;
    }
    const SliceRef slice = scene_->sliceAt(point);
    if (!slice) {
        return {};
    }
    const QString start = toQt(showExactly(trace[slice].start - trace.span.start));
    return nameInLines(toQt(trace.labelOf(slice).name)) + '\n' +
           (trace.lanes[slice.lane].instants
                ? tr("At %1").arg(start)
                : tr("%1, from %2").arg(toQt(formatDuration(trace[slice].length())), start));
}

void Timeline::draw(QPaintDevice& device) const {
    QPainter painter(&device);
    ScenePainter(*scene_, palette()).draw(painter);
}

void Timeline::exportTo(const QString& file) const {
    savePicture(file, viewport()->size(), logicalDpiX(), [this](QPaintDevice& device) { draw(device); });
}

void Timeline::askToExport() {
    askToSavePicture(this, "timeline.png", [this](const QString& file) { exportTo(file); });
}

bool Timeline::event(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && scene_) {
        painter_ = std::make_unique<ScenePainter>(*scene_, palette());
    }
    return QAbstractScrollArea::event(event);
}

bool Timeline::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip && scene_) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const QString text = readOut(help->pos());
        QToolTip::showText(help->globalPos(), text.isEmpty() ? text : literalHtml(text), viewport(),
                           QRect(help->pos() - QPoint(3, 3), QSize(7, 7)));
        return true;
    }
    if (event->type() == QEvent::Leave) {
        pointer_.reset();
        viewport()->update();
    }
    // Without a scene there is nothing for the mouse to act on.
    return (scene_ || !event->isInputEvent()) && QAbstractScrollArea::viewportEvent(event);
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    if (!scene_) {
        return painter.fillRect(viewport()->rect(), palette().base());
    }
    const TrackRow* hovered = pointer_ && pointer_->x() < scene_->namesWidth ? scene_->rowAt(pointer_->y()) : nullptr;
    painter_->draw(painter, hovered != nullptr ? hovered->track : none);
}

void Timeline::resizeEvent(QResizeEvent* /*event*/) {
    change([](Scene&) {});
}

void Timeline::scrollContentsBy(int /*dx*/, int /*dy*/) {
    if (scene_) {
        scene_->scroll = verticalScrollBar()->value();
        viewport()->update();
    }
}

QString askWhereToSaveTrace(QWidget* parent, const QString& proposal) {
    return askFileToSave(
        parent, QObject::tr("Export Trace"), proposal,
        {QObject::tr("Chrome JSON (*.json)"), QObject::tr("Perfetto (*.pftrace)"), QObject::tr("Paje (*.paje)")});
}

} // namespace tutti
