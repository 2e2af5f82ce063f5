#include "tune/selftest.h"

#include "core/error.h"
#include "core/text.h"
#include "device/conformance.h"
#include "tune/worker.h"

namespace tutti {

void selftest(const DeviceInfo& device, const SelftestObserver& observer) {
    std::optional<Worker> worker;
    const std::vector<ConformanceCase> cases = conformanceCases(device);
    for (std::size_t i = 0; i < cases.size(); ++i) {
        if (!worker) {
            worker.emplace("/", std::stop_token());
        }
        std::optional<std::string> failure;
        try {
            worker->ask({{"do", "selftest"}, {"device", toJson(device)}, {"case", i}}, std::chrono::minutes(1));
        } catch (const Error& error) {
            failure = error.what();
        } catch (const WorkerLost& lost) {
            failure = trimmed("the worker " + lost.cause + "\n" + lost.output);
        }
        if (failure) {
            worker.reset();
        }
        observer(cases[i].name, failure);
    }
}

} // namespace tutti
