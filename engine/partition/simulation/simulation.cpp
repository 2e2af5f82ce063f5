#include "partition/simulation/simulation.h"

#include "core/lists.h"
#include "core/text.h"
#include "partition/model/checks.h"
#include "partition/simulation/partition_plugins.h"

#include <fmt/format.h>

namespace tutti {

Simulation Simulation::of(partition::Scenario scenario, const SimulationRequest& request) {
    pluginOf(scenario, request.plugins); // An unknown policy is refused before its layout can be.
    partition::Layout layout = partition::Layout::of(scenario);
    return of(std::move(scenario), std::move(layout), request);
}

Simulation Simulation::of(partition::Scenario scenario, partition::Layout layout, const SimulationRequest& request) {
    Simulation made{std::move(scenario), std::move(layout)};
    const Plugin* plugin = pluginOf(made.scenario, request.plugins);
    made.outcome =
        simulate(made.scenario, made.layout,
                 {plugin != nullptr ? remoteRule(*plugin, made.scenario.policy, request.stop) : nullptr,
                  request.historyLimit > 0 ? &made.history.emplace(made.scenario, request.historyLimit) : nullptr,
                  request.stop, request.progress});
    if (made.outcome.deadlock.empty()) {
        made.assessment =
            partition::Assessment::of(made.scenario, made.outcome, timesAlone(made.scenario, request.stop));
    }
    return made;
}

trace::Trace traceOf(const partition::Scenario& scenario, SimulationRequest request) {
    const Error tooLarge =
        Error::badInput(fmt::format("the scenario is too large for a trace, which holds at most {} or steps of them",
                                    counted(mostTracedWorkgroups, "workgroup")),
                        {scenario.file});
    if (scenario.size() > mostTracedWorkgroups) {
        throw Error(tooLarge);
    }
    request.historyLimit = 3 * mostTracedWorkgroups;
    const Simulation simulation = Simulation::of(scenario, request);
    if (simulation.history->cutAt) {
        throw Error(tooLarge);
    }
    return traceOf(scenario, simulation.layout, *simulation.history, simulation.outcome.makespan);
}

std::vector<PolicyOutcome> comparePolicies(partition::Scenario scenario, const SimulationRequest& request) {
    partition::checkScenario(scenario);
    std::vector<std::string> policies =
        listOf<std::string>(partition::builtInPolicies(), &partition::BuiltInPolicy::name);
    for (const Plugin& plugin : request.plugins) {
        policies.push_back(lowerCase(policyNameIn(scenario.policy)) == lowerCase(plugin.name) ? scenario.policy
                                                                                              : plugin.name);
    }
    std::vector<PolicyOutcome> outcomes;
    for (const std::string& policy : policies) {
        for (const auto scheduling : {partition::Scheduling::Latency, partition::Scheduling::Occupancy}) {
            if (request.progress) {
                request.progress(static_cast<double>(outcomes.size()) / static_cast<double>(2 * policies.size()));
            }
            PolicyOutcome& outcome = outcomes.emplace_back(PolicyOutcome{policy, scheduling});
            scenario.policy = policy;
            scenario.scheduling = scheduling;
            try {
                const Simulation simulation =
                    Simulation::of(scenario, {.plugins = request.plugins, .stop = request.stop});
                outcome.assessment = simulation.assessment;
                outcome.problem = simulation.outcome.deadlock;
            } catch (const Error& error) {
                outcome.problem = error.cause();
            }
        }
    }
    return outcomes;
}

} // namespace tutti
