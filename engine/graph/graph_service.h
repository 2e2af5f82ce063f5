// The worker's side of a graph's runs. Users' kernels and plugins run here, and never in the program that asked.
#pragma once

#include "core/json.h"

namespace tutti {

/// Answers a request for serveAsWorker().
Json answerGraphRequest(const Json& request);

} // namespace tutti
