// tutti simulate
#include "cli/scenario_options.h"
#include "trace/formats/formats.h"

namespace tutti::cli {
namespace {

class Simulate : public ScenarioCommand {
public:
    std::vector<Option> options() override {
        return withPolicyOptions(
            {{"--compare", "", "Also simulate it under every policy", &compare_},
             {"--trace", "OUT", "Record each workgroup, in a file ending in .json, .pftrace, .paje or .trace",
              &trace_}});
    }

private:
    int perform(bool json) override {
        const SimulationRequest asked = request();
        if (!trace_.empty()) {
            trace::checkTraceName(trace_);
            trace::saveTrace(traceOf(scenario_, asked), trace_, asked.stop);
        }
        const Simulation simulation = Simulation::of(scenario_, asked);
        const std::vector<PolicyOutcome> others =
            compare_ ? comparePolicies(scenario_, asked) : std::vector<PolicyOutcome>();
        bar_.clear();
        if (!simulation.assessment) {
            printNote(Error::failure(simulation.outcome.deadlock, {scenario_.file}).diagnostic());
        }
        if (json) {
            printJson(answerOf(simulation, others));
        } else {
            describe(simulation, others);
        }
        return simulation.assessment ? done : jobFailed;
    }

    Json answerOf(const Simulation& simulation, const std::vector<PolicyOutcome>& others) const {
        const partition::Outcome& outcome = simulation.outcome;
        Json answer =
            simulation.assessment ? jsonOf(scenario_, *simulation.assessment) : Json{{"deadlock", outcome.deadlock}};
        answer.update({{"hand_overs", outcome.handOvers}, {"blocked_us", microseconds(outcome.blocked)}});
        for (std::size_t number = 0; const partition::PipeOutcome& pipe : outcome.pipes) {
            answer["pipes"].push_back({{"name", scenario_.pipes[number++].name},
                                       {"mean_fill", pipe.meanFill},
                                       {"highest_fill", pipe.highestFill},
                                       {"writers_stalled_us", microseconds(pipe.writersStalled)},
                                       {"readers_stalled_us", microseconds(pipe.readersStalled)}});
        }
        for (const PolicyOutcome& other : others) {
            Json entry{{"policy", other.policy}, {"workgroup_scheduling", nameOf(other.scheduling)}};
            entry.update(other.assessment ? jsonOf(scenario_, *other.assessment) : Json{{"problem", other.problem}});
            answer["policies"].push_back(entry);
        }
        return answer;
    }

    void describe(const Simulation& simulation, const std::vector<PolicyOutcome>& others) {
        if (simulation.assessment) {
            printLine(scenario_.name + ": " + setupOf(simulation) + "\n" + headlineOf(simulation) + "\n");
            print(kernelTable(simulation));
        }
        if (simulation.assessment && !scenario_.pipes.empty()) {
            printLine("");
            print(pipeTable(simulation));
        }
        if (compare_) {
            printLine("\nUnder each policy, with each kernel's slowdown:");
            print(comparisonTable(scenario_, others));
        }
        for (const PolicyOutcome& other : others) {
            if (!other.assessment && other.scheduling == scenario_.scheduling) {
                printLine(other.policy + ": " + other.problem);
            }
        }
    }

    std::string trace_;
    bool compare_ = false;
};

} // namespace

std::unique_ptr<Subcommand> makeSimulateCommand() {
    return std::make_unique<Simulate>();
}

} // namespace tutti::cli
