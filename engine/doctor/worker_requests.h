// Hands each of a worker's requests that is not about tuning to the code that answers it.
#pragma once

#include "core/json.h"

namespace tutti {

Json answerWorkerRequest(const Json& request);

} // namespace tutti
