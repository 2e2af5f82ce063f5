// Makes a draft's arguments from a function's parameters, and from what the host passes for them.
#pragma once

#include "tune/init/draft/draft.h"

namespace tutti::evidence {

/// The formulas are left in terms of the host's variables. The draft's template arguments must be known.
void makeSlots(Draft& draft, const SeenCall& call);

} // namespace tutti::evidence
