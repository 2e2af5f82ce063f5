// Which of a kernel's integers decide what it does, and are not merely data that it computes with.
#pragma once

#include "tune/init/syntax/program.h"

namespace tutti::evidence {

/// The names that may reach a condition, a loop, an address, or a function whose code could do any of those with them.
/// It errs on the side of too many: it goes by names alone, in any order and any scope.
std::set<std::string> steeringNames(SourceProgram& program, const Routine& kernel);

} // namespace tutti::evidence
