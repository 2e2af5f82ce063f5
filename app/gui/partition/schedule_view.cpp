#include "gui/partition/schedule_view.h"

#include "partition/file/scenario_edits.h"

namespace tutti {

void ScheduleView::mousePressEvent(QMouseEvent* event) {
    pressed_ = event->position();
    const auto kernel = arrivalAt(pressed_);
    const auto domain = boundaryAt(pressed_);
    if (event->button() != Qt::LeftButton || !isEnabled() || (!kernel && !domain)) {
        SchedulePlot::mousePressEvent(event);
        return;
    }
    before_ = simulation()->scenario;
    if (kernel) {
        // In round steps of about a pixel.
        const double perPixel = xAxis->range().size() * unit().nanoseconds / axisRect()->width();
        const double step = std::pow(10, std::floor(std::log10(std::max(2 * perPixel, 1.0))));
        editFor_ = [=, this](QPointF position) -> Edit {
            const Time from = before_.kernels[*kernel].arrival;
            const double moved = (position.x() - pressed_.x()) * perPixel;
            const double time = std::clamp(std::round((static_cast<double>(from) + moved) / step) * step, 0.0, 1e15);
            return [=](partition::Scenario& scenario) {
                scenario.kernels.at(*kernel).arrival = moved != 0 ? std::llround(time) : from;
            };
        };
        return;
    }
    // By the scale at the press: a preview can lay the plot out anew, and the drop must be what was previewed.
    const double top = yAxis->pixelToCoord(0);
    const double perPixel = yAxis->pixelToCoord(1) - top;
    editFor_ = [top, perPixel, subDevice = simulation()->layout.domains[*domain].subDevice](QPointF position) -> Edit {
        return [subDevice, end = std::llround(top + position.y() * perPixel + 0.5)](partition::Scenario& scenario) {
            moveBoundary(scenario, subDevice, end);
        };
    };
}

void ScheduleView::mouseMoveEvent(QMouseEvent* event) {
    if (!dragging()) {
        setCursor(arrivalAt(event->position())    ? Qt::SizeHorCursor
                  : boundaryAt(event->position()) ? Qt::SplitVCursor
                                                  : Qt::ArrowCursor);
        SchedulePlot::mouseMoveEvent(event);
        return;
    }
    partition::Scenario scenario = before_;
    editFor_(event->position())(scenario);
    emit dragged(scenario);
}

void ScheduleView::mouseReleaseEvent(QMouseEvent* event) {
    const bool moved = QLineF(pressed_, event->position()).length() >= 2;
    if (dragging()) {
        drop(moved ? editFor_(event->position()) : [](partition::Scenario&) {});
        return;
    }
    if (!moved && event->button() == Qt::LeftButton) {
        const partition::Phase* phase = phaseAt(pressed_);
        emit picked(phase != nullptr && !phase->residents.empty()
                        ? std::optional<std::size_t>(phase->residents[0].kernel)
                        : std::nullopt);
    }
    SchedulePlot::mouseReleaseEvent(event);
}

void ScheduleView::keyPressEvent(QKeyEvent* event) {
    if (event->key() != Qt::Key_Escape) {
        SchedulePlot::keyPressEvent(event);
    } else if (dragging()) {
        drop([](partition::Scenario&) {});
    } else {
        emit picked(std::nullopt);
    }
}

void ScheduleView::drop(const Edit& edit) {
    editFor_ = {};
    emit dropped(edit);
}

} // namespace tutti
