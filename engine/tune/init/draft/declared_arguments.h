// What a finished draft has found out about each argument of a real launch.
#pragma once

#include "tune/init/draft/known_call.h"

namespace tutti::evidence {

/// `size` has the sizes that the project names, and gains any that a formula here needs.
std::vector<DeclaredArgument> declaredArguments(Draft& draft, const KnownLaunch& launch, const KnownCall& call,
                                                NamedValues& size);

} // namespace tutti::evidence
