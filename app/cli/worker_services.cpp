#include "cli/worker_services.h"

#include "capture/replayer.h"
#include "doctor/selftest.h"
#include "graph/graph_service.h"
#include "kernel/build/cached_compiler.h"
#include "kernel/ceilings/ceilings_service.h"
#include "kernel/measure/measuring_service.h"
#include "partition/on_device/scenario_service.h"
#include "partition/simulation/partition_plugins.h"
#include "tune/strategy_plugins.h"
#include "worker/discovery.h"
#include "worker/remote/device_service.h"

namespace tutti::cli {

void addWorkerServices(Services& services) {
    addDiscoveryService(services);
    addDeviceService(services);
    addCompilingService(services);
    addMeasuringService(services);
    addCeilingsService(services);
    addStrategyService(services);
    addQuotaService(services);
    addScenarioService(services);
    addGraphService(services);
    capture::addReplayService(services);
    addSelftestService(services);
}

} // namespace tutti::cli
