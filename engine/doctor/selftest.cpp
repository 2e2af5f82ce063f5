#include "doctor/selftest.h"

#include "core/error.h"
#include "core/text.h"
#include "doctor/conformance.h"
#include "worker/worker.h"

namespace tutti {

void selftest(const DeviceInfo& device, const SelftestObserver& observer, const SelftestCases& more) {
    std::optional<Worker> worker;
    SelftestCases cases;
    for (const ConformanceCase& one : conformanceCases(device)) {
        cases.emplace_back(one.name, Json{{"do", "selftest"}, {"device", toJson(device)}, {"case", cases.size()}});
    }
    cases.insert(cases.end(), more.begin(), more.end());
    for (const auto& [name, request] : cases) {
        if (!worker) {
            worker.emplace("/", std::stop_token());
        }
        std::optional<std::string> failure;
        try {
            worker->ask(request, std::chrono::minutes(1));
        } catch (const Error& error) {
            failure = error.what();
        } catch (const WorkerLost& lost) {
            failure = trimmed("the worker " + lost.cause + "\n" + lost.output);
        }
        if (failure) {
            worker.reset();
        }
        observer(name, failure);
    }
}

} // namespace tutti
