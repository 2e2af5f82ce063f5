// Compute units against time, coloured by kernel, with the boundaries of partitions and the kernels' arrivals.
#pragma once

#include "partition/simulation/simulation.h"
#include "plots/partition/kernel_groups.h"
#include "plots/plot.h"

namespace tutti {

/// The unit of a simulation's time axes.
TimeUnit timeUnitOf(const Simulation& simulation);

class SchedulePlot : public Plot {
public:
    explicit SchedulePlot(QWidget* parent = nullptr);

    /// It must have a history. While `holding`, the axes stay as they are.
    void setSimulation(std::shared_ptr<const Simulation> simulation, bool holding = false);
    /// Dims the other kernels.
    void setSelected(std::optional<std::size_t> kernel);
    using Plot::resetZoom;

    QString readOut(QPointF position) const override;
    const TimeUnit& unit() const { return unit_; }
    const KernelGroups& groups() const { return groups_; }
    /// Where the mark of a kernel's arrival is, and the boundary after a domain.
    QPointF arrivalPosition(std::size_t kernel) const;
    double boundaryPosition(std::size_t domain) const;

protected:
    void fitAxes() override;
    void restyle() override;

    const Simulation* simulation() const { return simulation_.get(); }
    Time timeAt(double x) const;
    /// Nothing where a mark stands for several kernels.
    std::optional<std::size_t> arrivalAt(QPointF position) const;
    /// Of a fixed sub-device.
    std::optional<std::size_t> boundaryAt(QPointF position) const;
    const partition::Phase* phaseAt(QPointF position) const;

private:
    class Drawing;

    struct Arrival {
        std::size_t kernel = 0; ///< The first.
        std::size_t count = 1;
        QPointF position;
    };

    void nameRows();
    /// From front to back. Of many kernels, those that would overlap share a mark, but for the selected one.
    std::vector<Arrival> arrivals() const;
    std::optional<Arrival> markAt(QPointF position) const;

    std::shared_ptr<const Simulation> simulation_;
    KernelGroups groups_;
    std::optional<std::size_t> selected_;
    TimeUnit unit_;
    bool holding_ = false;
};

} // namespace tutti
