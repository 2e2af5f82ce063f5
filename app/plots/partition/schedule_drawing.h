// Paints the CUs, boundaries and arrivals of a SchedulePlot.
#pragma once

#include "plots/partition/schedule_plot.h"

namespace tutti {

/// Of kernels, and of the repeats of each, that get a dot.
constexpr std::size_t mostArrivals = 200;
/// The strip above the first CU, in pixels.
constexpr int arrivalStrip = 18;

inline Time shownEnd(const Simulation& simulation) {
    // A deadlock is drawn on for a while, or the state that it halted in would have no width.
    const Time end = simulation.outcome.makespan;
    return simulation.history->cutAt.value_or(simulation.assessment ? end : end + std::max<Time>(end / 4, 1000));
}

class SchedulePlot::Drawing : public QCPLayerable {
public:
    explicit Drawing(SchedulePlot& plot) : QCPLayerable(&plot, "main"), plot_(plot) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    QRect clipRect() const override { return plot_.axisRect()->rect().adjusted(-7, -arrivalStrip, 0, 2); }

    void draw(QCPPainter* painter) override {
        if (!plot_.simulation_) {
            return;
        }
        painter->save();
        painter->setClipRect(plot_.axisRect()->rect());
        const QCPRange rows = plot_.yAxis->range();
        const auto units = static_cast<double>(plot_.simulation_->scenario.gpu.units);
        const double perPixel = std::max(std::floor(rows.size() / plot_.axisRect()->height()), 1.0);
        const double first = std::max(std::floor(rows.lower + 0.5), 0.0);
        for (int line = 0; first + line * perPixel < std::min(rows.upper + 0.5, units); ++line) {
            const double unit = first + line * perPixel;
            const double top = std::round(plot_.yAxis->coordToPixel(unit - 0.5));
            const double height = std::round(plot_.yAxis->coordToPixel(unit + perPixel - 0.5)) - top;
            drawUnit(*painter, static_cast<std::size_t>(unit), top, height - (height >= 5 ? 1 : 0));
        }
        painter->restore();
        drawBoundaries(*painter);
        drawArrivals(*painter);
    }

private:
    double xOf(Time time) const {
        return std::round(std::clamp(plot_.xAxis->coordToPixel(plot_.unit_.of(Nanoseconds(time))), -1e5, 1e5));
    }

    QColor colourOf(std::size_t kernel, float strength = 1) const {
        return blended(plot_.colours().ofDevice(plot_.groups_.byKernel[kernel]), plot_.colours().background,
                       strength * (plot_.selected_.value_or(kernel) == kernel ? 1 : 0.3F));
    }

    void drawPhase(QPainter& painter, const partition::Phase& phase, const QRectF& box) const {
        if (phase.residents.empty() && phase.owner != partition::nobody) {
            painter.fillRect(box, colourOf(phase.owner, 0.14F));
        }
        double total = 0;
        for (const partition::Resident& resident : phase.residents) {
            total += resident.count;
        }
        double top = box.top();
        for (const partition::Resident& resident : phase.residents) {
            for (const auto& [count, strength] :
                 {std::pair(resident.count - resident.stalled, 1.0F), {resident.stalled, 0.4F}}) {
                const double height = box.height() * count / total;
                painter.fillRect(QRectF(box.left(), top, box.width(), height), colourOf(resident.kernel, strength));
                top += height;
            }
        }
        if (phase.blocked()) {
            painter.fillRect(box, QBrush(QColor(0x20242a), Qt::BDiagPattern));
        }
    }

    // Phases that fall within a pixel that is already drawn are skipped, so the cost follows the pixels.
    void drawUnit(QPainter& painter, std::size_t unit, double top, double height) const {
        const partition::History& history = *plot_.simulation_->history;
        const std::vector<partition::Phase>& phases = history.phases[unit];
        const QRect area = plot_.axisRect()->rect();
        const auto firstAfter = [&](double x) {
            return std::ranges::upper_bound(phases, x, {},
                                            [this](const partition::Phase& phase) { return xOf(phase.start); });
        };
        for (double x = area.left(); x <= area.right();) {
            const auto next = firstAfter(x);
            const double end = xOf(next != phases.end() ? next->start : shownEnd(*plot_.simulation_));
            if (next != phases.begin() && end > x) {
                const partition::Phase& phase = next[-1];
                drawPhase(painter, phase, QRectF(x, top, std::min<double>(end, area.right() + 1) - x, height));
                if (next - 1 != phases.begin() && phase.blocked() && !next[-2].blocked()) {
                    painter.fillRect(QRectF(xOf(phase.start), top, 2, height), plot_.colours().text);
                }
            }
            // Work that is shorter than a pixel still gets one, or a sparse schedule would look empty.
            if (next - phases.begin() >= 2 && next[-1].residents.empty() && xOf(next[-2].start) >= x - 1) {
                drawPhase(painter, next[-2], QRectF(std::max<double>(x, area.left() + 1), top, 1, height));
            }
            x = next != phases.end() ? end : HUGE_VAL;
        }
        const auto& stays = history.stays[unit];
        const auto first = std::ranges::lower_bound(stays, plot_.timeAt(area.left()), {}, &partition::Stay::end);
        const auto last = std::ranges::upper_bound(stays, plot_.timeAt(area.right()), {}, &partition::Stay::end);
        const QColor seam = translucent(plot_.colours().background, 0.55F);
        for (auto stay = first; stay < last && last - first < area.width() / 6; ++stay) {
            painter.fillRect(QRectF(xOf(stay->end) - 1, top, 1, height), seam);
        }
    }

    void drawBoundaries(QPainter& painter) const {
        const QRect area = plot_.axisRect()->rect();
        for (std::size_t domain = 0; domain < plot_.simulation_->layout.domains.size(); ++domain) {
            const partition::Domain& own = plot_.simulation_->layout.domains[domain];
            const double y = std::round(plot_.boundaryPosition(domain));
            if (y < area.top() || y > area.bottom() + 1 ||
                std::ssize(plot_.simulation_->history->phases) == static_cast<std::ptrdiff_t>(own.first + own.count)) {
                continue;
            }
            painter.fillRect(QRectF(area.left(), y - 1.5, area.width(), 2), plot_.colours().text);
            if (own.subDevice != partition::nobody) {
                painter.fillRect(QRectF(area.right() - 22, y - 3.5, 22, 6), plot_.colours().text);
            }
        }
    }

    void drawArrivals(QCPPainter& painter) const {
        const QRect area = plot_.axisRect()->rect();
        const auto& kernels = plot_.simulation_->scenario.kernels;
        painter.setAntialiasing(true);
        for (std::size_t kernel = std::min(kernels.size(), mostArrivals); kernel-- > 0;) {
            painter.setBrush(colourOf(kernel));
            painter.setPen(Qt::NoPen);
            for (std::int64_t run = 1; run < std::min<std::int64_t>(kernels[kernel].repeats, mostArrivals); ++run) {
                painter.drawEllipse(QPointF(xOf(kernels[kernel].arrivalOf(run)), area.top() - 5), 2.5, 2.5);
            }
        }
        painter.setPen(QPen(plot_.colours().text, 1));
        std::vector<Arrival> marks = plot_.arrivals();
        std::ranges::reverse(marks); // The first is drawn on top.
        for (const Arrival& mark : marks) {
            const QPointF middle = mark.position;
            painter.setBrush(mark.count == 1 ? colourOf(mark.kernel) : plot_.colours().background);
            painter.drawPolygon(QPolygonF({middle + QPointF(-6, -6), middle + QPointF(6, -6), middle + QPointF(0, 7)}));
        }
    }

    SchedulePlot& plot_;
};

} // namespace tutti
