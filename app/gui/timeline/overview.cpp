#include "gui/timeline/overview.h"

#include "core/lists.h"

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

void Overview::measure() {
    constexpr std::size_t parts = 1024;
    const Scene& scene = *timeline_.scene();
    const Trace& trace = *scene.trace;
    measured_ = scene.trace;
    ofKernels_ = contains(trace.labels, Kind::Kernel, &Label::kind);
    load_.assign(parts, 0);
    const TimeScale scale{scene.bounds(), 0, parts};
    const auto add = [&](Range range, double weight, LabelId label) {
        const Kind kind = trace.labels[label].kind;
        const double left = scale.x(range.start);
        const double right = scale.x(range.end);
        for (auto part = static_cast<std::size_t>(left);
             part < parts && part <= right && (ofKernels_ ? kind == Kind::Kernel : isActivity(kind)); ++part) {
            load_[part] +=
                static_cast<float>(weight * (std::min<double>(right, part + 1) - std::max<double>(left, part)));
        }
    };
    for (const Lane& lane : trace.lanes) {
        lane.visit(
            scale.view, scale.view.length() / static_cast<Time>(parts),
            [&](const Slice& slice) { add(slice.range(), 1, slice.label); },
            [&](const Fold& fold) {
                add({fold.start, fold.end}, fold.covered / std::max(1.0, static_cast<double>(fold.end - fold.start)),
                    fold.label);
            });
    }
    const float most = std::max(1e-30F, std::ranges::max(load_));
    std::ranges::transform(load_, load_.begin(), [most](float load) { return load / most; });
}

void Overview::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().window());
    const Scene* scene = timeline_.scene();
    if (scene == nullptr) {
        return;
    }
    if (measured_.lock() != scene->trace) {
        measure();
    }
    const Colours colours(palette());
    const TimeScale whole = scale();
    const int left = scene->namesWidth;
    const int columns = static_cast<int>(whole.width);
    const int floor = height() - 1;
    painter.setFont(scene->font);
    painter.setPen(colours.muted);
    painter.drawText(QRect(8, 0, left - 8, floor), Qt::AlignVCenter,
                     ofKernels_ ? tr("Overview: kernels running") : tr("Overview: slices open"));
    const int from = static_cast<int>(whole.x(scene->view.start));
    const int to = std::max(from + 3, static_cast<int>(whole.x(scene->view.end)));
    painter.fillRect(from, 0, to - from, floor, colours.background);
    if (scene->trace->sliceCount() == 0) {
        painter.drawText(QRect(left, 0, columns, floor), Qt::AlignCenter, tr("This trace has no slices."));
    }
    QColor outside = colours.muted;
    outside.setAlphaF(0.55F);
    for (int x = 0; x < columns; ++x) {
        const float load = load_[x * load_.size() / columns];
        const int bar = load > 0 ? 1 + static_cast<int>(load * static_cast<float>(floor - 5)) : 0;
        painter.fillRect(left + x, floor - bar, 1, bar,
                         left + x >= from && left + x < to ? colours.measurement : outside);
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
