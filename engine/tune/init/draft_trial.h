// Compiles a draft and, with a device, runs it. What that shows mends the draft, or casts doubt on it.
#pragma once

#include "tune/init/draft/draft.h"

namespace tutti::evidence {

/// With a `preset`, or with no device, CUDA and HIP are only compiled.
ProposalTrial tryDraft(Draft& draft, const std::string& preset, const RunControl& control);

} // namespace tutti::evidence
