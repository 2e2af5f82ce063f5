#include "plots/partition/level_plot.h"

#include "plots/partition/kernel_groups.h"
#include "plots/qt_text.h"

#include <numeric>

namespace tutti {
namespace {

/// A series for each pipe or group of kernels, as yet with no levels, and the series that each pipe or kernel is in.
std::pair<std::vector<Levels::Series>, std::vector<std::size_t>> seriesOf(const partition::Scenario& scenario,
                                                                          bool ofPipes) {
    constexpr std::size_t mostPipes = 24;
    const KernelGroups groups = KernelGroups::of(scenario);
    std::vector<Levels::Series> series;
    if (!ofPipes) {
        for (const std::string& name : groups.names) {
            series.push_back({name, series.size()});
        }
        return {series, groups.byKernel};
    }
    std::vector<std::size_t> places;
    for (const partition::Pipe& pipe : scenario.pipes) {
        if (series.size() < mostPipes) {
            series.push_back({pipe.name, groups.byKernel[pipe.from]});
        } else {
            series.back().name = "others";
        }
        places.push_back(series.size() - 1);
    }
    return {series, places};
}

} // namespace

Levels Levels::of(const Simulation& simulation, Kind kind) {
    constexpr std::size_t mostTimes = 20'000;
    const partition::Scenario& scenario = simulation.scenario;
    const partition::History& history = *simulation.history;
    const std::vector<partition::Steps> all = kind == Kind::Allocation ? history.allocation(scenario, simulation.layout)
                                              : kind == Kind::Occupancy ? history.occupancy(scenario)
                                                                        : history.fills;
    auto [series, places] = seriesOf(scenario, kind == Kind::PipeFill);
    std::vector<Time> changes{0};
    for (const partition::Steps& steps : all) {
        std::ranges::transform(steps, std::back_inserter(changes), &partition::Steps::value_type::first);
    }
    std::ranges::sort(changes);
    changes.erase(std::unique(changes.begin(), changes.end()), changes.end());
    Levels levels{.kind = kind, .series = std::move(series)};
    for (std::size_t change = 0; change < changes.size(); change += 1 + changes.size() / mostTimes) {
        levels.times.push_back(changes[change]);
    }
    levels.times.push_back(std::max<Time>(history.cutAt.value_or(simulation.outcome.makespan), 1));
    // Each step is noted as a rise at the first time that shows it, so that the cost does not grow with the kernels.
    std::vector<std::vector<double>> rises(levels.series.size(), std::vector<double>(levels.times.size() + 1));
    for (std::size_t number = 0; number < all.size(); ++number) {
        double before = 0;
        for (const auto& [time, level] : all[number]) {
            const auto point = std::ranges::lower_bound(levels.times, time) - levels.times.begin();
            rises[places[number]][point] += level - std::exchange(before, level);
        }
    }
    std::vector<double> tops(levels.times.size());
    for (std::size_t place = 0; place < rises.size(); ++place) {
        std::partial_sum(rises[place].begin(), rises[place].end(), rises[place].begin());
        std::transform(tops.begin(), tops.end(), rises[place].begin(), tops.begin(), std::plus());
        levels.series[place].tops = tops;
    }
    return levels;
}

LevelPlot::LevelPlot(QWidget* parent) : Plot(parent) {
    setMinimumHeight(90);
    axisRect()->setMinimumMargins({72, 10, 18, 8}); // So that neighbours line up.
    makeCounting(yAxis);
    yAxis->ticker()->setTickCount(3);
    xAxis->ticker()->setTickCount(4);
    axisRect()->setRangeZoom(Qt::Horizontal);
    axisRect()->setRangeDrag(Qt::Horizontal);
}

void LevelPlot::follow(Plot& leader) {
    leader_ = &leader;
    for (const auto& [from, to] : {std::pair<Plot*, Plot*>(this, &leader), {&leader, this}}) {
        connect(from->xAxis, qOverload<const QCPRange&>(&QCPAxis::rangeChanged), to,
                [this, to = to](const QCPRange& range) {
                    if (to->xAxis->range() != range) {
                        const QSignalBlocker notAZoom(to == this ? xAxis : nullptr);
                        to->xAxis->setRange(range);
                        to->replot(rpQueuedReplot);
                    }
                });
    }
}

void LevelPlot::setLevels(const Levels& levels, const TimeUnit& unit) {
    using enum Levels::Kind;
    yAxis->setLabel(levels.kind == Allocation  ? tr("CUs")
                    : levels.kind == Occupancy ? tr("Occupancy\n(%)")
                                               : tr("Packets"));
    setAccessibleName(tr("%1 over time").arg(yAxis->label().simplified()));
    xAxis->setLabel(tr("Time (%1)").arg(unit.name));
    end_ = unit.of(Nanoseconds(levels.times.back()));
    highest_ = 1;
    groups_.clear();
    clearGraphs();
    for (auto each = levels.series.rbegin(); each != levels.series.rend(); ++each) {
        const Levels::Series& series = *each;
        QVector<QCPGraphData> points;
        for (const double top : series.tops) {
            points.append({unit.of(Nanoseconds(levels.times[points.size()])), top});
            highest_ = std::max(highest_, top);
        }
        QCPGraph* line = addGraph();
        line->setName(toQt(series.name));
        line->setLineStyle(QCPGraph::lsStepLeft);
        line->setAntialiasedFill(false);
        line->data()->set(points, true);
        groups_.push_back(series.group);
    }
    restyle();
    resetZoom();
}

void LevelPlot::fitAxes() {
    xAxis->setRange(leader_ != nullptr ? leader_->xAxis->range() : QCPRange(0, 1.04 * end_));
    yAxis->setRange(0, 1.08 * highest_);
}

void LevelPlot::restyle() {
    for (int number = 0; number < graphCount(); ++number) {
        graph(number)->setPen(Qt::NoPen);
        graph(number)->setBrush(colours().ofDevice(groups_[number]));
    }
}

QString LevelPlot::readOut(QPointF position) const {
    const double time = xAxis->pixelToCoord(position.x());
    QStringList lines;
    for (int number = 0; number < graphCount() && time >= 0 && time <= end_; ++number) {
        const auto topOf = [&](int one) { return one < graphCount() ? graph(one)->data()->findBegin(time)->value : 0; };
        const double level = std::round(100 * std::abs(topOf(number) - topOf(number + 1))) / 100;
        lines.prepend(graph(number)->name() + ": " + QString::number(level));
    }
    return lines.isEmpty() ? QString() : yAxis->label() + "\n" + lines.join("\n");
}

} // namespace tutti
