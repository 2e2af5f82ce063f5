// Tutti's own kernels, which are written once for all back ends.
#pragma once

#include "device/compiler.h"

#include <string_view>

namespace tutti {

/// Compiles one of Tutti's own kernels, written in kernels/dialect.inc's macros.
CompileResult compileBuiltIn(Compiler& compiler, KernelSpec spec, std::string_view source);

} // namespace tutti
