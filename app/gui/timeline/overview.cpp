#include "gui/timeline/overview.h"

#include <QMouseEvent>

namespace tutti {

using namespace trace;

Overview::Overview(Timeline& timeline) : timeline_(timeline) {
    setObjectName("overview");
    setAccessibleName(tr("Overview"));
    setToolTip(tr("Drag the frame to move the view, or drag outside it to choose another"));
    setFixedHeight(2 * fontMetrics().height());
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&timeline, &Timeline::sceneChanged, this, qOverload<>(&QWidget::update));
}

TimeScale Overview::scale() const {
    TimeScale scale = timeline_.scene()->scale();
    scale.view = timeline_.scene()->bounds();
    return scale;
}

void Overview::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().window());
    const Scene* scene = timeline_.scene();
    if (scene == nullptr) {
        return;
    }
    const Colours colours(palette());
    const TimeScale whole = scale();
    const int left = scene->namesWidth;
    const int columns = static_cast<int>(whole.width);
    const int floor = height() - 1;
    painter.setFont(scene->font);
    painter.setPen(colours.muted);
    painter.drawText(QRect(8, 0, left - 8, floor), Qt::AlignVCenter,
                     scene->outline->hasKernels ? tr("Overview: kernels running") : tr("Overview: slices open"));
    const int from = static_cast<int>(whole.x(scene->view.start));
    const int to = std::max(from + 3, static_cast<int>(whole.x(scene->view.end)));
    painter.fillRect(from, 0, to - from, floor, colours.background);
    if (scene->trace->sliceCount() == 0) {
        painter.drawText(QRect(left, 0, columns, floor), Qt::AlignCenter, tr("This trace has no slices."));
    }
    QColor outside = colours.muted;
    outside.setAlphaF(0.55F);
    const std::vector<float>& loads = scene->outline->load;
    const int first = static_cast<int>(whole.x(scene->trace->span.start)) - left;
    const int end = static_cast<int>(whole.x(scene->trace->span.end)) - left;
    for (int x = first; x < end; ++x) {
        const float load = loads[(x - first) * loads.size() / (end - first)];
        const int bar = load > 0 ? 1 + static_cast<int>(load * static_cast<float>(floor - 5)) : 0;
        painter.fillRect(left + x, floor - bar, 1, bar,
                         left + x >= from && left + x < to ? colours.measurement : outside);
    }
    if (scene->range) {
        const int start = static_cast<int>(whole.x(scene->range->start));
        painter.fillRect(start, 0, std::max(2, static_cast<int>(whole.x(scene->range->end)) - start), 3,
                         palette().highlight());
    }
    for (const Marker& marker : scene->markers) {
        painter.fillRect(static_cast<int>(whole.x(marker.time)), 0, 1, floor, colours.text);
    }
    painter.fillRect(0, floor, width(), 1, palette().mid());
    painter.setPen(palette().highlight().color());
    painter.drawRect(from, 0, to - from - 1, floor - 1);
}

void Overview::mousePressEvent(QMouseEvent* event) {
    const Scene* scene = timeline_.scene();
    if (scene == nullptr) {
        return;
    }
    pressedAt_ = event->pos().x();
    const Range view = scene->view;
    const bool inside =
        view != scene->bounds() && pressedAt_ >= scale().x(view.start) - 3 && pressedAt_ <= scale().x(view.end) + 3;
    grabbed_ = inside ? std::optional(view) : std::nullopt;
    if (!inside && pressedAt_ >= scene->namesWidth) {
        const Time start = scale().time(pressedAt_) - view.length() / 2;
        timeline_.setView({start, start + view.length()});
    }
    timeline_.setFocus();
}

void Overview::mouseMoveEvent(QMouseEvent* event) {
    if (timeline_.scene() == nullptr) {
        return;
    }
    const Time from = scale().time(pressedAt_);
    const Time to = scale().time(event->pos().x());
    if (grabbed_) {
        timeline_.setView({grabbed_->start + (to - from), grabbed_->end + (to - from)});
    } else if (std::abs(event->pos().x() - pressedAt_) > 3 && from != to) {
        timeline_.setView({std::min(from, to), std::max(from, to)});
    }
}

void Overview::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    timeline_.change([](Scene& scene) { scene.view = scene.bounds(); });
}

} // namespace tutti
