// Any text, read as a scenario, gives an Error, or a simulation in which every run ends unless there is a deadlock.
// What is written of it reads back the same.
#include "partition/file/scenario_file.h"
#include "partition/simulation/simulator.h"

#include <cstdlib>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace tutti;
    try {
        const partition::Scenario scenario = parseScenario({data, size}, "fuzz.json", presetDevice);
        const partition::Layout layout = partition::Layout::of(scenario);
        if (scenario.size() > 50'000) {
            return 0;
        }
        partition::History history(scenario, 10'000);
        const partition::Outcome outcome = simulate(scenario, layout, {.history = &history});
        if ((scenario.pipes.empty() && !outcome.deadlock.empty()) || !(outcome.utilization <= 1.000001) ||
            toJson(parseScenario(formatScenario(scenario), "fuzz.json")) != toJson(scenario)) {
            std::abort();
        }
    } catch (const Error&) {
        return 0;
    }
    return 0;
}
