#include "plots/results/distribution_plot.h"

#include "core/text.h"
#include "plots/qt_text.h"

#include <algorithm>
#include <cmath>

namespace tutti {

DistributionPlot::DistributionPlot(const Brushed& brushed, QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Distribution of the results"));
    yAxis->setLabel(tr("Configurations"));
    makeCounting(yAxis);
    showLegendBelow();
    all_ = addNamedGraph(tr("all"), QCPGraph::lsStepLeft);
    selected_ = addNamedGraph(tr("selected"), QCPGraph::lsStepLeft);
    winner_ = addNamedGraph({}, QCPGraph::lsImpulse);
    baseline_ = addNamedGraph({}, QCPGraph::lsImpulse);
    onClick([this, brushed](QPointF position) {
        if (!brushed || !view_ || view_->ranking->values.empty() || !axisRect()->rect().contains(position.toPoint())) {
            return;
        }
        const Ranking& ranking = *view_->ranking;
        const std::size_t column = ranking.column(ranking.objective.column).value();
        const std::vector<Value>& lowest = ranking.columns[column].lowest;
        const auto above = std::ranges::upper_bound(lowest, xAxis->pixelToCoord(position.x()) / axis_.scale, {},
                                                    [](const Value& edge) { return *toNumber(edge); });
        const auto bin = static_cast<std::size_t>(std::max<std::ptrdiff_t>(above - lowest.begin(), 1) - 1);
        brushed(view_->toggled(
            std::array{ranking.objective.highest ? Brush{column, bin, lowest.size() - 1} : Brush{column, 0, bin}}));
    });
}

QVector<double> DistributionPlot::countsOf(std::span<const Rank> ranks) const {
    QVector<double> counts;
    for (std::size_t bar = 0; bar + 1 < firstRanks_.size(); ++bar) {
        counts.append(static_cast<double>(ranks.empty() ? firstRanks_[bar + 1] - firstRanks_[bar]
                                                        : std::ranges::lower_bound(ranks, firstRanks_[bar + 1]) -
                                                              std::ranges::lower_bound(ranks, firstRanks_[bar])));
    }
    if (view_->ranking->objective.highest) {
        std::ranges::reverse(counts);
    }
    return counts << 0;
}

void DistributionPlot::setView(const SharedView& view) {
    const bool another = !view_ || view->ranking != view_->ranking;
    view_ = view;
    const Ranking& ranking = *view->ranking;
    const Objective& objective = ranking.objective;
    axis_ = MetricAxis(ranking);
    xAxis->setLabel(axis_.title);
    setLogarithmic(xAxis, axis_.logarithmic);

    const int bars = std::clamp(static_cast<int>(2 * std::sqrt(ranking.values.size())), 1, 64);
    const QCPRange range = axis_.range(0);
    edges_.clear();
    for (int edge = 0; edge <= bars; ++edge) {
        const double share = static_cast<double>(edge) / bars;
        edges_.append(axis_.logarithmic ? range.lower * std::pow(range.upper / range.lower, share)
                                        : std::lerp(range.lower, range.upper, share));
    }
    firstRanks_.assign(1, 0);
    for (int bar = 1; bar < bars; ++bar) {
        firstRanks_.push_back(
            std::ranges::lower_bound(ranking.values, objective.costOf(edges_[objective.highest ? bars - bar : bar]), {},
                                     [&](double value) { return objective.costOf(axis_.of(value)); }) -
            ranking.values.begin());
    }
    firstRanks_.push_back(ranking.values.size());
    const QVector<double> counts = countsOf({});
    tallest_ = 1.1 * std::max(1.0, std::ranges::max(counts));
    all_->setData(edges_, counts, true);
    selected_->setData(edges_, view->selection.empty() ? QVector<double>(edges_.size()) : countsOf(view->selection),
                       true);

    legend->clearItems();
    all_->setVisible(view->selection.size() < ranking.rows.size());
    if (all_->visible()) {
        all_->addToLegend();
        selected_->addToLegend();
    }
    for (const auto& [graph, rank] : {std::pair(winner_, view->winner), {baseline_, view->baseline}}) {
        graph->data()->clear();
        if (rank && *rank < ranking.values.size()) {
            graph->setName((graph == winner_ ? tr("winner, %1") : tr("default, %1"))
                               .arg(toQt(formatMetric(objective.column, ranking.values[*rank]))));
            graph->addData(axis_.of(ranking.values[*rank]), tallest_);
            graph->addToLegend();
        }
    }
    refresh(another);
}

void DistributionPlot::fitAxes() {
    xAxis->setRange(axis_.range(0.03));
    yAxis->setRange(0, tallest_);
}

void DistributionPlot::restyle() {
    all_->setPen(QPen(colours().muted));
    all_->setBrush(colours().grid);
    selected_->setPen(QPen(colours().measurement));
    selected_->setBrush(translucent(colours().measurement, 0.45F));
    winner_->setPen(QPen(colours().best, 2.5));
    baseline_->setPen(QPen(colours().text, 1.5, Qt::DashLine));
}

QString DistributionPlot::readOut(QPointF position) const {
    const auto bar =
        static_cast<int>(std::ranges::upper_bound(edges_, xAxis->pixelToCoord(position.x())) - edges_.begin() - 1);
    if (bar < 0 || bar + 1 >= edges_.size()) {
        return {};
    }
    const auto edge = [this](int place) {
        return toQt(formatMetric(view_->ranking->objective.column, edges_[place] / axis_.scale));
    };
    const auto count = [bar](const QCPGraph* graph) {
        return toQt(withThousands(std::llround(graph->dataMainValue(bar))));
    };
    return tr("%1 from %2 to %3")
        .arg(all_->visible() ? tr("%1 of %2").arg(count(selected_), count(all_)) : count(all_), edge(bar),
             edge(bar + 1));
}

} // namespace tutti
