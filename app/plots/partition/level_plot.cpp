#include "plots/partition/level_plot.h"

#include "plots/qt_text.h"

namespace tutti {

Levels Levels::of(const Simulation& simulation, Kind kind) {
    constexpr std::size_t mostSeries = 24;
    constexpr std::size_t mostTimes = 20'000;
    const partition::Scenario& scenario = simulation.scenario;
    const partition::History& history = *simulation.history;
    std::vector<partition::Steps> all = kind == Kind::Allocation  ? history.allocation(scenario, simulation.layout)
                                        : kind == Kind::Occupancy ? history.occupancy(scenario)
                                                                  : history.fills;
    all.resize(std::min(all.size(), mostSeries));
    std::vector<partition::Time> changes{0};
    for (const partition::Steps& steps : all) {
        std::ranges::transform(steps, std::back_inserter(changes), &partition::Steps::value_type::first);
    }
    std::ranges::sort(changes);
    changes.erase(std::unique(changes.begin(), changes.end()), changes.end());
    Levels levels{.kind = kind};
    for (std::size_t change = 0; change < changes.size(); change += 1 + changes.size() / mostTimes) {
        levels.times.push_back(changes[change]);
    }
    levels.times.push_back(std::max<partition::Time>(history.cutAt.value_or(simulation.outcome.makespan), 1));
    std::vector<double> tops(levels.times.size());
    for (std::size_t number = 0; number < all.size(); ++number) {
        for (std::size_t point = 0; point < tops.size(); ++point) {
            const auto next =
                std::ranges::upper_bound(all[number], levels.times[point], {}, &partition::Steps::value_type::first);
            tops[point] += next != all[number].begin() ? next[-1].second : 0;
        }
        const bool ofPipe = kind == Kind::PipeFill;
        levels.series.push_back({ofPipe ? scenario.pipes[number].name : scenario.kernels[number].name,
                                 ofPipe ? scenario.pipes[number].from : number, tops});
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
    setAccessibleName(yAxis->label());
    xAxis->setLabel(tr("Time (%1)").arg(unit.name));
    end_ = unit.of(Nanoseconds(levels.times.back()));
    highest_ = 1;
    kernels_.clear();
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
        kernels_.push_back(series.kernel);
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
        graph(number)->setBrush(colours().ofDevice(kernels_[number]));
    }
}

QString LevelPlot::readOut(QPointF position) const {
    const double time = xAxis->pixelToCoord(position.x());
    QStringList lines;
    for (int number = 0; number < graphCount() && time >= 0 && time <= end_; ++number) {
        const auto topOf = [&](int one) { return one < graphCount() ? graph(one)->data()->findBegin(time)->value : 0; };
        lines.prepend(graph(number)->name() + ": " + QString::number(topOf(number) - topOf(number + 1)));
    }
    return lines.isEmpty() ? QString() : yAxis->label() + "\n" + lines.join("\n");
}

} // namespace tutti
