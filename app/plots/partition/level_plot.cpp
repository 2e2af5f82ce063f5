#include "plots/partition/level_plot.h"

#include "plots/qt_text.h"

namespace tutti {

Levels Levels::of(const Simulation& simulation, Kind kind) {
    constexpr std::size_t mostSeries = 24;
    const partition::Scenario& scenario = simulation.scenario;
    const partition::History& history = *simulation.history;
    std::vector<partition::Steps> all = kind == Kind::Allocation  ? history.allocation(scenario, simulation.layout)
                                        : kind == Kind::Occupancy ? history.occupancy(scenario)
                                                                  : history.fills;
    Levels levels{.kind = kind, .end = history.cutAt.value_or(simulation.outcome.makespan)};
    for (std::size_t number = 0; number < std::min(all.size(), mostSeries); ++number) {
        const bool ofPipe = kind == Kind::PipeFill;
        levels.series.push_back({ofPipe ? scenario.pipes[number].name : scenario.kernels[number].name,
                                 ofPipe ? scenario.pipes[number].from : number, std::move(all[number])});
    }
    return levels;
}

LevelPlot::LevelPlot(QWidget* parent) : Plot(parent) {
    setMinimumHeight(90);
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
                    : levels.kind == Occupancy ? tr("Occupancy (%)")
                                               : tr("Packets"));
    setAccessibleName(yAxis->label());
    xAxis->setLabel(tr("Time (%1)").arg(unit.name));
    end_ = unit.of(Nanoseconds(std::max<partition::Time>(levels.end, 1)));
    highest_ = 1;
    kernels_.clear();
    clearGraphs();
    for (const Levels::Series& series : levels.series) {
        QVector<QCPGraphData> points{{0, 0}};
        for (const auto& [time, value] : series.steps) {
            points.append({unit.of(Nanoseconds(time)), value});
            highest_ = std::max(highest_, value);
        }
        points.append({end_, points.last().value});
        QCPGraph* line = addGraph();
        line->setName(toQt(series.name));
        line->setLineStyle(QCPGraph::lsStepLeft);
        line->setAntialiased(false);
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
        const QColor colour = colours().ofDevice(kernels_[number]).darker(colours().dark ? 100 : 115);
        graph(number)->setPen(QPen(colour, graph(number)->dataCount() < 500 ? 2 : 1)); // Wide lines are slow to draw.
    }
}

QString LevelPlot::readOut(QPointF position) const {
    const double time = xAxis->pixelToCoord(position.x());
    QStringList lines;
    for (int number = 0; number < graphCount() && time >= 0 && time <= end_; ++number) {
        lines.append(graph(number)->name() + ": " + QString::number(graph(number)->data()->findBegin(time)->value));
    }
    return lines.isEmpty() ? QString() : yAxis->label() + "\n" + lines.join("\n");
}

} // namespace tutti
