// Compiles C and C++ kernels into shared libraries with the system's compiler.
#pragma once

#include "device/compiler.h"

namespace tutti {

/// What each library exports: a function that calls the kernel with a pointer to each argument's value.
using OpenMpEntry = void(void** arguments);

class OpenMpCompiler : public Compiler {
public:
    CompileResult compile(const KernelSpec& spec) override;

    /// The versions of $CC and $CXX, or of cc and c++. Throws if there is neither.
    static std::string version();
};

} // namespace tutti
