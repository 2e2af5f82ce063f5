// tutti calibrate
#include "cli/scenario_options.h"

namespace tutti::cli {
namespace {

class Calibrate : public ScenarioCommand {
public:
    std::vector<Option> options() override {
        std::vector<Option> all = deviceOptions();
        all.insert(all.begin(), {scenarioOption(),
                                 {"-o,--output", "OUT", "Where to write it. Default: over the scenario", &output_}});
        return all;
    }

    bool changesInput() const override { return output_.empty(); }
    OutputKind outputKind() const override { return OutputKind::NewScenario; }

private:
    int perform(bool json) override {
        const Path output = output_.empty() ? scenario_.file : Path(output_);
        { const AtomicFile writable(output); } // Better known now than after the measurements.
        const Calibration calibration = openSession(false).calibrate();
        save(calibration.scenario, output);
        bar_.clear();
        if (!json) {
            print(calibrationTable(calibration));
            printLine("\nWrote " + output.string());
            return done;
        }
        Json answer{{"device", calibration.scenario.gpu.calibratedOn}, {"scenario", output.string()}};
        for (std::size_t number = 0; const Calibration::Entry& entry : calibration.kernels) {
            Json kernel{{"name", scenario_.kernels[number++].name},
                        {"worst_error", entry.worstError},
                        {"worst_error_beside", entry.worstErrorBeside},
                        {"alone", Json::array()},
                        {"beside", Json::array()}};
            for (const partition::Timing& timing : entry.timings) {
                kernel["alone"].push_back({{"compute_units", timing.units}, {"time_us", microseconds(timing.time)}});
            }
            for (const partition::TimingBeside& timing : entry.beside) {
                kernel["beside"].push_back({{"probe", timing.probe == 0 ? "copy" : "read"},
                                            {"compute_units", timing.units},
                                            {"time_us", microseconds(timing.time)},
                                            {"probe_slowdown", timing.probeSlowdown}});
            }
            answer["kernels"].push_back(kernel);
        }
        printJson(answer);
        return done;
    }

    std::string output_;
};

} // namespace

std::unique_ptr<Subcommand> makeCalibrateCommand() {
    return std::make_unique<Calibrate>();
}

} // namespace tutti::cli
