#include "doctor/selftest.h"

#include "core/error.h"
#include "core/lists.h"
#include "core/text.h"
#include "doctor/conformance.h"
#include "doctor/division_cases.h"
#include "doctor/random_graphs.h"
#include "worker/worker.h"

namespace tutti {
namespace {

struct RunSelftestCase {
    DeviceInfo device;
    std::size_t number = 0;

    TUTTI_FIELDS(device, number)
};

/// Those of the back end come first.
SelftestCases casesFor(const DeviceInfo& device) {
    SelftestCases cases;
    for (const auto more : {conformanceCases, runtimeCases, divisionCases}) {
        append(cases, more(device));
    }
    return cases;
}

} // namespace

void addSelftestService(Services& services) {
    services.on<RunSelftestCase>(
        [](const RunSelftestCase& request) { casesFor(request.device).at(request.number).run(request.device); });
}

void selftest(const DeviceInfo& device, const SelftestObserver& observer, SelftestScope scope) {
    std::optional<Worker> worker;
    const SelftestCases cases = scope == SelftestScope::BackEnd ? conformanceCases(device) : casesFor(device);
    for (std::size_t number = 0; number < cases.size(); ++number) {
        if (!worker) {
            worker.emplace("/", std::stop_token());
        }
        std::optional<std::string> failure;
        try {
            worker->ask(RunSelftestCase{device, number}, std::chrono::minutes(1));
        } catch (const Error& error) {
            failure = error.what();
        } catch (const WorkerLost& lost) {
            failure = trimmed("the worker " + lost.cause + "\n" + lost.output);
        }
        if (failure) {
            worker.reset();
        }
        observer(cases[number].name, failure);
    }
}

} // namespace tutti
