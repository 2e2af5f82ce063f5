// The source text with which Tutti calls a function of the user's on the host.
//
// It is an ordinary call, so the compiler checks the number of arguments and converts each scalar to the declared type.
// Every name in it begins with tutti_, to stay clear of the parameters' macros.
#pragma once

#include "device/kernel_spec.h"

namespace tutti {

/// Both read `void** tutti_arguments`, which points at each of the step's arguments but the symbols.
struct HostCall {
    std::string preparation; ///< Statements.
    std::string expression;
};

/// What the calls need to have been declared.
const char* hostCallPrelude(Language language);
HostCall hostCallOf(const KernelSpec& spec, const KernelStep& step);

} // namespace tutti
