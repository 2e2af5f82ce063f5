#include "workflow/worker_requests.h"

#include "tune/strategy_plugins.h"
#include "workflow/graph_server.h"
#include "workflow/scenario/division_cases.h"
#include "workflow/scenario/partition_plugins.h"
#include "workflow/scenario/rig.h"

namespace tutti {

Json answerWorkerRequest(const Json& request) {
    const Json& what = request.at("do");
    return what == "rule"            ? answerRuleRequest(request)
           : what == "strategy"      ? answerStrategyRequest(request)
           : what == "rig"           ? answerRigRequest(request)
           : what == "division_case" ? runDivisionCase(request)
                                     : answerGraphRequest(request);
}

} // namespace tutti
