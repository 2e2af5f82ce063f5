#include "doctor/worker_requests.h"

#include "doctor/division_cases.h"
#include "doctor/random_graphs.h"
#include "graph/graph_service.h"
#include "partition/on_device/scenario_service.h"
#include "partition/simulation/partition_plugins.h"
#include "tune/strategy_plugins.h"

namespace tutti {

Json answerWorkerRequest(const Json& request) {
    const Json& what = request.at("do");
    if (what == "random_graphs") {
        runRuntimeCase(request);
        return Json::object();
    }
    return what == "rule"            ? answerRuleRequest(request)
           : what == "strategy"      ? answerStrategyRequest(request)
           : what == "runtime_"      ? answerScenarioRequest(request)
           : what == "division_case" ? runDivisionCase(request)
                                     : answerGraphRequest(request);
}

} // namespace tutti
