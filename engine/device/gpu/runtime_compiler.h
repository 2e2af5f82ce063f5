// NVRTC and hiprtc, whose interfaces differ only in their prefix. Neither needs a GPU.
#pragma once

#include "core/shared_library.h"
#include "device/compiler.h"

namespace tutti::gpu {

class RuntimeCompiler : public Compiler {
public:
    struct Dialect {
        std::string prefix;  ///< "nvrtc" or "hiprtc".
        std::string product; ///< What its functions call the compiled code: "CUBIN" or "Code".
        std::vector<std::string> options;
        std::string hipRuntimeHeader; ///< The text that #include <hip/hip_runtime.h> brings in.
        std::vector<std::string> hipOptions;
    };

    RuntimeCompiler(const SharedLibrary& library, Dialect dialect);

    CompileResult compile(const KernelSpec& spec) override;
    std::string assembly(const KernelSpec& spec) override;
    /// Compiles this text in place of the spec's source. With `ptx`, the code is that.
    CompileResult build(const KernelSpec& spec, const std::string& source, bool ptx) const;

    /// Major and minor.
    static std::pair<int, int> version(const SharedLibrary& library, const std::string& prefix);
    /// The same, with the library's build. A wheel's library has only the major version in its name, and a patch
    /// release shows only in its size.
    static std::string describeVersion(const SharedLibrary& library, const std::string& prefix);

private:
    using Program = void*;

    std::string fetch(Program program, int (*size)(Program, std::size_t*), int (*content)(Program, char*)) const;

    Dialect dialect_;
    int (*create_)(Program*, const char* source, const char* name, int headers, const char* const* texts,
                   const char* const* names) = nullptr;
    int (*destroy_)(Program*) = nullptr;
    int (*addName_)(Program, const char*) = nullptr;
    int (*compile_)(Program, int, const char* const*) = nullptr;
    int (*logSize_)(Program, std::size_t*) = nullptr;
    int (*log_)(Program, char*) = nullptr;
    int (*codeSize_)(Program, std::size_t*) = nullptr;
    int (*code_)(Program, char*) = nullptr;
    int (*ptxSize_)(Program, std::size_t*) = nullptr;
    int (*ptx_)(Program, char*) = nullptr;
    int (*loweredName_)(Program, const char*, const char**) = nullptr;
    const char* (*errorText_)(int) = nullptr;
};

} // namespace tutti::gpu
