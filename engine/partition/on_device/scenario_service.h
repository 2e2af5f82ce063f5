// A scenario's real kernels on a device, in the worker that runs them.
#pragma once

#include "core/json.h"

namespace tutti {

/// Answers "rig" requests, which DeviceSession sends.
Json answerRigRequest(const Json& request);

} // namespace tutti
