// What the commands that take a scenario have in common.
#pragma once

#include "cli/command.h"
#include "cli/console.h"
#include "partition/tables.h"

namespace tutti::cli {

class ScenarioCommand : public Subcommand {
public:
    int run(bool json) final;

protected:
    virtual int perform(bool json) = 0;

    Option scenarioOption() { return {"scenario", "SCENARIO", "A scenario file", &file_, true}; }
    /// The scenario, the options that change its policy, and `own`.
    std::vector<Option> withPolicyOptions(const std::vector<Option>& own);
    std::vector<Option> deviceOptions();

    SimulationRequest request();
    DeviceSession::Options sessionOptions();
    /// On the device that the options name.
    DeviceSession openSession(bool calibrated);
    /// Writes what has changed, and keeps the rest of the scenario's text. If that replaces the scenario, it keeps a
    /// copy.
    void save(partition::Scenario changed, const Path& file) const;
    void print(const Table& table);

    static double microseconds(Time time) { return static_cast<double>(time) / 1000; }
    /// The makespan, the fairness and the kernels, and the utilization if it is known.
    static Json jsonOf(const partition::Scenario& scenario, const partition::Assessment& assessment);

    partition::Scenario scenario_;
    RunControl control_;
    ProgressBar bar_;
    std::string device_;

private:
    std::string file_;
    std::string text_;
    partition::Scenario asRead_;
    std::string policy_;
    std::string scheduling_;
    std::vector<std::string> plugins_;
    std::optional<Nanoseconds> timeout_;
};

} // namespace tutti::cli
