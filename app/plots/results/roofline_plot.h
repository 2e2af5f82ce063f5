// The results under their device's ceilings. Across lie operations for each byte or, if the operations are not known,
// the size of the data, on which the bandwidth depends.
#pragma once

#include "plots/results/metric_axis.h"

namespace tutti {

class RooflinePlot : public Plot {
public:
    explicit RooflinePlot(const Picked& picked = {}, QWidget* parent = nullptr);

    /// Whether the set's experiment has a roofline, and any work to show under it.
    static bool canShow(const ResultSet& set);

    void setView(const SharedView& view);
    void setPicked(std::optional<Rank> rank);
    QPointF positionOf(Rank rank) const;
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    const Roofline& roofline() const { return view_->set().experiment->roofline.value(); }
    bool countsOperations() const;
    QCPGraphData pointOf(Rank rank) const;
    void fill(QCPGraph* graph, std::span<const Rank> ranks) const;
    void drawRoofs();
    std::optional<Rank> resultAt(QPointF position) const;

    SharedView view_;
    Selection sample_;
    QCPRange across_{1, 10};
    QCPRange up_{1, 10};
    QCPGraph* roof_;
    QCPGraph* otherRoof_;
    QCPGraph* results_;
    QCPGraph* winner_;
    QCPGraph* default_;
    QCPGraph* chosen_;
};

} // namespace tutti
