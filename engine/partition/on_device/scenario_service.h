// A scenario's real kernels on a device, in the worker that runs them.
#pragma once

#include "core/json.h"

namespace tutti {

/// Answers "runtime_" requests, which DeviceSession sends.
Json answerScenarioRequest(const Json& request);

} // namespace tutti
