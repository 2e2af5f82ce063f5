// All that `tutti worker` can be asked.
#pragma once

#include "worker/services.h"

namespace tutti::cli {

void addWorkerServices(Services& services);

} // namespace tutti::cli
