#include "plots/partition/schedule_plot.h"

#include "core/text.h"
#include "plots/partition/schedule_drawing.h"
#include "plots/qt_text.h"

#include <fmt/format.h>

namespace tutti {

TimeUnit timeUnitOf(const Simulation& simulation) {
    return TimeUnit(Nanoseconds(simulation.outcome.makespan / (simulation.outcome.makespan < 2'000'000 ? 100 : 1)));
}

SchedulePlot::SchedulePlot(QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Compute units over time"));
    new Drawing(*this);
    axisRect()->setMinimumMargins({8, arrivalStrip + 4, 18, 8});
    yAxis->setLabel(tr("Compute unit"));
    yAxis->grid()->setVisible(false);
    makeCounting(yAxis);
    for (QCPAxis* axis : {yAxis, yAxis2}) {
        axis->setRangeReversed(true);
    }
    yAxis2->setVisible(true);
    yAxis2->setBasePen(Qt::NoPen);
    yAxis2->setTickPen(Qt::NoPen);
    yAxis2->setSubTicks(false);
    connect(yAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), yAxis2,
            qOverload<const QCPRange&>(&QCPAxis::setRange));
    axisRect()->setRangeZoom(Qt::Horizontal);
    axisRect()->setRangeDrag(Qt::Horizontal);
    showLegendBelow();
}

void SchedulePlot::setSimulation(std::shared_ptr<const Simulation> simulation, bool holding) {
    simulation_ = std::move(simulation);
    groups_ = KernelGroups::of(simulation_->scenario);
    holding_ = holding;
    const double before = unit_.nanoseconds;
    if (!holding) {
        unit_ = timeUnitOf(*simulation_);
    }
    xAxis->setLabel(tr("Time (%1)").arg(unit_.name));
    restyle();
    refresh(unit_.nanoseconds != before);
}

void SchedulePlot::setSelected(std::optional<std::size_t> kernel) {
    selected_ = kernel;
    replot(rpQueuedReplot);
}

void SchedulePlot::fitAxes() {
    if (simulation_ && !holding_) {
        xAxis->setRange(0, 1.04 * unit_.of(Nanoseconds(shownEnd(*simulation_))));
        yAxis->setRange(-0.5, static_cast<double>(simulation_->scenario.gpu.units) - 0.5);
    }
}

void SchedulePlot::nameRows() {
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    for (const partition::Domain& domain : simulation_->layout.domains) {
        if (static_cast<std::int64_t>(16 * domain.count) >= simulation_->scenario.gpu.units) { // Else it would collide.
            names->addTick(static_cast<double>(domain.first) + static_cast<double>(domain.count - 1) / 2,
                           fontMetrics().elidedText(toQt(domain.name), Qt::ElideRight, 90) +
                               QString(", %1").arg(domain.count));
        }
    }
    yAxis2->setTicker(names);
    yAxis2->setTickLabelColor(colours().muted);
    yAxis2->setTickLabelFont(yAxis->tickLabelFont());
    if (!holding_) {
        axisRect()->setMinimumMargins({8, arrivalStrip + 4, 18, 8});
    } else { // A name that grows must not move the picture under the pointer.
        axisRect()->setMinimumMargins(axisRect()->margins());
    }
}

void SchedulePlot::restyle() {
    if (!simulation_) {
        return;
    }
    nameRows();
    if (holding_) {
        return;
    }
    clearPlottables();
    const auto explain = [this](const QString& name, const QBrush& brush) {
        auto* key = new QCPBars(xAxis, yAxis);
        key->setName(fontMetrics().elidedText(name, Qt::ElideRight, 150));
        key->setPen(Qt::NoPen);
        key->setBrush(brush);
        key->addToLegend();
    };
    for (std::size_t group = 0; group < groups_.names.size(); ++group) {
        explain(toQt(groups_.names[group]), colours().ofDevice(group));
    }
    if (simulation_->outcome.blocked > 0) {
        explain(tr("Blocked"), QBrush(colours().text, Qt::BDiagPattern));
    }
    if (!simulation_->scenario.pipes.empty()) {
        explain(tr("Faded: stalled"), blended(colours().muted, colours().background, 0.25F));
    }
}

Time SchedulePlot::timeAt(double x) const {
    return std::llround(std::clamp(xAxis->pixelToCoord(x) * unit_.nanoseconds, 0.0, 1e18));
}

// Marks at one time would hide each other, so of a few kernels the later ones stand a little to the right.
QPointF SchedulePlot::arrivalPosition(std::size_t kernel) const {
    const auto& kernels = simulation_->scenario.kernels;
    const auto earlier = groups_.areShared() ? 0
                                             : std::ranges::count(std::span(kernels).first(kernel),
                                                                  kernels[kernel].arrival, &partition::Kernel::arrival);
    const double x = xAxis->coordToPixel(unit_.of(Nanoseconds(kernels[kernel].arrival)));
    return {std::clamp(x, -1e5, 1e5) + 7 * static_cast<double>(earlier), axisRect()->top() - 9.0};
}

double SchedulePlot::boundaryPosition(std::size_t domain) const {
    const partition::Domain& own = simulation_->layout.domains[domain];
    return yAxis->coordToPixel(static_cast<double>(own.first + own.count) - 0.5);
}

std::vector<SchedulePlot::Arrival> SchedulePlot::arrivals() const {
    constexpr double markWidth = 13;
    std::vector<Arrival> all;
    for (std::size_t kernel = 0; kernel < groups_.byKernel.size(); ++kernel) {
        all.push_back({kernel, 1, arrivalPosition(kernel)});
    }
    if (!groups_.areShared()) {
        return all;
    }
    std::vector<Arrival> marks;
    if (selected_ && *selected_ < all.size()) {
        marks.push_back(all[*selected_]);
        all.erase(all.begin() + static_cast<std::ptrdiff_t>(*selected_));
    }
    const std::size_t apart = marks.size();
    std::ranges::stable_sort(all, {}, [](const Arrival& one) { return one.position.x(); });
    for (const Arrival& one : all) {
        if (marks.size() > apart && one.position.x() - marks.back().position.x() < markWidth) {
            ++marks.back().count;
        } else {
            marks.push_back(one);
        }
    }
    return marks;
}

std::optional<SchedulePlot::Arrival> SchedulePlot::markAt(QPointF position) const {
    std::optional<Arrival> nearest;
    double least = 9;
    for (const Arrival& mark : position.y() < axisRect()->top() ? arrivals() : std::vector<Arrival>()) {
        if (const double distance = QLineF(position, mark.position).length(); distance < least) {
            least = distance;
            nearest = mark;
        }
    }
    return nearest;
}

std::optional<std::size_t> SchedulePlot::arrivalAt(QPointF position) const {
    const std::optional<Arrival> mark = markAt(position);
    return mark && mark->count == 1 ? std::optional(mark->kernel) : std::nullopt;
}

std::optional<std::size_t> SchedulePlot::boundaryAt(QPointF position) const {
    std::pair<double, std::optional<std::size_t>> nearest{5, std::nullopt};
    for (std::size_t domain = 0; simulation_ && domain < simulation_->layout.domains.size(); ++domain) {
        if (simulation_->layout.domains[domain].subDevice != partition::nobody && position.x() >= axisRect()->left()) {
            nearest = std::min(nearest, {std::abs(position.y() - boundaryPosition(domain)), domain});
        }
    }
    return nearest.second;
}

const partition::Phase* SchedulePlot::phaseAt(QPointF position) const {
    const auto unit = std::llround(yAxis->pixelToCoord(position.y()));
    const Time time = timeAt(position.x());
    if (!simulation_ || !axisRect()->rect().contains(position.toPoint()) || unit < 0 ||
        unit >= simulation_->scenario.gpu.units || time >= shownEnd(*simulation_)) {
        return nullptr;
    }
    const std::vector<partition::Phase>& phases = simulation_->history->phases[unit];
    const auto next = std::ranges::upper_bound(phases, time, {}, &partition::Phase::start);
    return next != phases.begin() ? &next[-1] : nullptr;
}

QString SchedulePlot::readOut(QPointF position) const {
    const auto nameOf = [this](std::size_t kernel) { return simulation_->scenario.kernels[kernel].name; };
    if (const auto mark = markAt(position)) {
        const std::string time = formatDuration(simulation_->scenario.kernels[mark->kernel].arrival);
        return toQt(mark->count == 1
                        ? fmt::format("{} arrives at {}. Drag it to change that.", nameOf(mark->kernel), time)
                        : fmt::format("{} arrive here, the first at {}. Select one to drag it.",
                                      counted(mark->count, "kernel"), time));
    }
    if (const auto domain = boundaryAt(position)) {
        const partition::Domain& own = simulation_->layout.domains[*domain];
        return toQt(fmt::format("{} has {}. Drag its boundary to change that.", own.name, counted(own.count, "CU")));
    }
    const partition::Phase* phase = phaseAt(position);
    if (phase == nullptr) {
        return {};
    }
    std::vector<std::string> lines{fmt::format("CU {} at {}", std::llround(yAxis->pixelToCoord(position.y())),
                                               formatDuration(Nanoseconds(timeAt(position.x()))))};
    for (const partition::Resident& resident : phase->residents) {
        lines.push_back(
            fmt::format("{} of {}{}", counted(resident.count, "workgroup"), nameOf(resident.kernel),
                        resident.stalled > 0 ? fmt::format(", {} stalled at a pipe", resident.stalled) : ""));
    }
    if (phase->blocked()) {
        lines.push_back("Blocked: it goes to " + nameOf(phase->owner) + " when they have ended");
    } else if (phase->residents.empty()) {
        lines.push_back(phase->owner != partition::nobody ? "Idle, and owned by " + nameOf(phase->owner) : "Idle");
    }
    return toQt(join(lines, "\n"));
}

} // namespace tutti
