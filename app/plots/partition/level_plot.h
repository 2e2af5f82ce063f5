// Stacked levels that change in steps over a simulation's time: each kernel's CUs or occupancy, or each pipe's fill.
#pragma once

#include "partition/simulation/simulation.h"
#include "plots/plot.h"

namespace tutti {

/// What one plot shows. Making it takes time, so that belongs in the background.
struct Levels {
    enum class Kind { Allocation, Occupancy, PipeFill };

    static Levels of(const Simulation& simulation, Kind kind);

    struct Series {
        std::string name;
        std::size_t group = 0;    ///< Of kernels, whose colour it has. A pipe has its writer's.
        std::vector<double> tops; ///< By time: its level, on top of those before it.
    };

    Kind kind = Kind::Allocation;
    std::vector<Time> times; ///< The last is the end.
    std::vector<Series> series;
};

class LevelPlot : public Plot {
public:
    explicit LevelPlot(QWidget* parent = nullptr);

    void setLevels(const Levels& levels, const TimeUnit& unit);
    /// It shows the same times as `leader` from now on.
    void follow(Plot& leader);
    QString readOut(QPointF position) const override;

protected:
    void fitAxes() override;
    void restyle() override;

private:
    std::vector<std::size_t> groups_; ///< By graph. Those go from the top down.
    Plot* leader_ = nullptr;
    double end_ = 1;
    double highest_ = 1;
};

} // namespace tutti
