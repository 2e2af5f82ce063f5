#include "plots/partition/schedule_plot.h"

#include "core/text.h"
#include "plots/partition/schedule_drawing.h"
#include "plots/qt_text.h"

#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::size_t mostInLegend = 12;

} // namespace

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
    holding_ = holding;
    const double before = unit_.nanoseconds;
    unit_ = holding ? unit_ : timeUnitOf(*simulation_);
    xAxis->setLabel(tr("Time (%1)").arg(unit_.name));
    restyle();
    unit_.nanoseconds == before ? refresh() : resetZoom();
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
        key->setName(fontMetrics().elidedText(name, Qt::ElideRight, 130));
        key->setPen(Qt::NoPen);
        key->setBrush(brush);
        key->addToLegend();
    };
    const auto& kernels = simulation_->scenario.kernels;
    for (std::size_t kernel = 0; kernel < std::min(kernels.size(), mostInLegend); ++kernel) {
        explain(toQt(kernels[kernel].name), colours().ofDevice(kernel));
    }
    if (simulation_->outcome.blocked > 0) {
        explain(tr("Blocked"), QBrush(colours().text, Qt::BDiagPattern));
    }
    if (!simulation_->scenario.pipes.empty()) {
        explain(tr("Faded: stalled"), blended(colours().muted, colours().background, 0.25F));
    }
}

partition::Time SchedulePlot::timeAt(double x) const {
    return std::llround(std::clamp(xAxis->pixelToCoord(x) * unit_.nanoseconds, 0.0, 1e18));
}

// Marks at one time would hide each other, so later ones stand a little to the right.
QPointF SchedulePlot::arrivalPosition(std::size_t kernel) const {
    const auto& kernels = simulation_->scenario.kernels;
    const auto earlier =
        std::ranges::count(std::span(kernels).first(kernel), kernels[kernel].arrival, &partition::Kernel::arrival);
    const double x = xAxis->coordToPixel(unit_.of(Nanoseconds(kernels[kernel].arrival)));
    return {std::clamp(x, -1e5, 1e5) + 7 * static_cast<double>(earlier), axisRect()->top() - 9.0};
}

double SchedulePlot::boundaryPosition(std::size_t domain) const {
    const partition::Domain& own = simulation_->layout.domains[domain];
    return yAxis->coordToPixel(static_cast<double>(own.first + own.count) - 0.5);
}

std::optional<std::size_t> SchedulePlot::arrivalAt(QPointF position) const {
    std::pair<double, std::optional<std::size_t>> nearest{9, std::nullopt};
    for (std::size_t kernel = 0; simulation_ && kernel < std::min(simulation_->scenario.kernels.size(), mostArrivals);
         ++kernel) {
        nearest = std::min(nearest, {QLineF(position, arrivalPosition(kernel)).length(), kernel});
    }
    return nearest.second;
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
    const partition::Time time = timeAt(position.x());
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
    if (const auto kernel = arrivalAt(position)) {
        return toQt(fmt::format("{} arrives at {}. Drag it to change that.", nameOf(*kernel),
                                formatDuration(Nanoseconds(simulation_->scenario.kernels[*kernel].arrival))));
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
