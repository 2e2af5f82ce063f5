// Every measurement in order, the best so far by the first objective, and the failures along the top.
#pragma once

#include "plots/plot.h"
#include "store/summary.h"

namespace tutti {

class ConvergencePlot : public Plot {
    Q_OBJECT

public:
    explicit ConvergencePlot(QWidget* parent = nullptr);

    /// The results must stay as they are until the next call.
    void setResults(std::span<const Result> results, const Summary& summary);
    /// By index into the results.
    void setSelected(std::optional<std::size_t> index);

    QPointF positionOf(std::size_t index) const;
    QString readOut(QPointF position) const override;

signals:
    void picked(std::size_t index);

protected:
    void fitAxes() override;
    void restyle() override;

private:
    std::optional<std::size_t> resultAt(QPointF position) const;
    /// Nothing for what stands along the top.
    std::optional<double> heightOf(const Result& result) const;
    const Objective& objective() const { return summary_.experiment.search.goal.objectives.front(); }
    void drawVisiblePoints();
    void mark(QCPGraph* graph, std::optional<std::size_t> index);
    void updateLegend();
    QCPGraph* graphOf(Status status) const { return points_.at(static_cast<std::size_t>(status)); }

    std::span<const Result> results_;
    Summary summary_;
    TimeUnit unit_;
    QCPRange heights_;
    std::size_t alongTop_ = 0;
    std::optional<std::size_t> selected_;
    std::array<QCPGraph*, allStatuses.size()> points_{};
    QCPGraph* baseline_;
    QCPGraph* bestSoFar_;
    QCPGraph* winner_;
    QCPGraph* selection_;
    QList<QCPGraph*> inLegend_;
};

} // namespace tutti
