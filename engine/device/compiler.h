// Turns a kernel's source into something that a device can load.
#pragma once

#include "core/fields.h"
#include "device/dependencies.h"
#include "device/kernel_spec.h"
#include "hardware/occupancy.h"

namespace tutti {

struct Binary {
    std::string code;
    std::vector<std::string> entries; ///< For each step, its function's name in the code, which may be mangled.
    /// Set when `code` is still source, because the driver keeps the compiled form in a cache of its own.
    std::optional<std::string> sourceOptions;
    /// For each of KernelSpec::symbols(), the name in the code of the global to which that argument is copied.
    std::map<std::size_t, std::string> symbols;
    bool isProgram = false;
    std::vector<std::string> buildCommand; ///< Of a program that is still to be built.
    /// An OpenCL binary is built once more when it is loaded. NVIDIA's is PTX, so only then do some options act.
    std::string loadOptions;
    /// From a compiler that decides how its kernels are launched: what it decided, as JSON that only its kind reads.
    std::string launches;

    TUTTI_FIELDS(code, entries, sourceOptions, symbols, isProgram, buildCommand, loadOptions, launches)
};

struct CompileResult {
    std::optional<Binary> binary; ///< Nothing if the source did not compile.
    std::string log;
    std::vector<KernelResources> resources; ///< For each step, if the compiler tells.
    FileHashes headers;                     ///< What it read, if the compiler tells.

    TUTTI_FIELDS(binary, log, resources, headers)
};

/// Vendors' compilers can abort, hang or clash with each other, so sweeps run each in a process of its own.
class Compiler {
public:
    virtual ~Compiler() = default;

    /// Throws only for trouble that is not the source's fault, such as a missing compiler.
    virtual CompileResult compile(const KernelSpec& spec) = 0;

    /// PTX or assembly, for people. Throws if the source does not compile.
    virtual std::string assembly(const KernelSpec& spec) = 0;

    /// Has the driver do now what it would leave to the first launch of the kernel just compiled. That can mean running
    /// the kernel on dummy data. Returns false if it is still running, when the process is of no further use.
    virtual bool finishForLaunch(const KernelSpec& /*spec*/) { return true; }
};

} // namespace tutti
