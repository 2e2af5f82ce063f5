// Compiles C and C++ kernels into shared libraries with the system's compiler.
#pragma once

#include "core/process.h"
#include "device/compiler.h"
#include "device/openmp/processor.h"

namespace tutti {

/// What each library exports: a function that calls the kernel with a pointer to each argument's value.
using OpenMpEntry = void(void** arguments);
/// And for each symbol, a function that gives its address and size.
using OpenMpSymbol = void*(unsigned long* size);

class OpenMpCompiler : public Compiler {
public:
    /// `target` is the option that names the processor.
    explicit OpenMpCompiler(std::string target) : target_(std::move(target)) {}

    CompileResult compile(const KernelSpec& spec) override;
    std::string assembly(const KernelSpec& spec) override;

    /// The compiler, with the options that shape the code.
    static Command command(Language language, const std::string& target = nativeTarget);

    /// The versions of $CC and $CXX, or of cc and c++. Throws if there is neither.
    static std::string version();

private:
    std::string target_;
};

} // namespace tutti
