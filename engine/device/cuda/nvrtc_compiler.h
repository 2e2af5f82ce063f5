// NVRTC, with what sources written for nvcc expect: its options, the standard headers and CCCL.
#pragma once

#include "device/cuda/toolkit.h"
#include "device/gpu/runtime_compiler.h"

namespace tutti::cuda {

class NvrtcCompiler {
public:
    /// What NVRTC is given, from the quickest to the most tolerant.
    enum class Mode {
        Minimal, ///< Without its built-in textures and device runtime, which take a tenth of a small kernel's time.
        Usual,
        AsNvcc, ///< With the headers that nvcc includes unasked, and functions that are not marked __device__.
        Bare    ///< Without the stand-ins for standard headers, which shows whether the source uses any.
    };

    explicit NvrtcCompiler(const DeviceInfo& device);

    /// With `ptx`, the code is that.
    CompileResult build(const KernelSpec& spec, Mode mode, bool ptx);

    const Nvrtc& toolkit() const { return nvrtc_; }

private:
    std::vector<std::string> optionsFor(const KernelSpec& spec, Mode mode) const;
    bool precompile(KernelSpec spec, const std::string& opening);

    Nvrtc nvrtc_;
    std::string architecture_;
    Path standIns_;
    gpu::RuntimeCompiler usual_;
    gpu::RuntimeCompiler bare_;
    std::string precompiledKey_; ///< What the precompiled header was made from.
    FileDescriptor precompiled_; ///< The file has no name, so that a worker which is killed leaves nothing behind.
};

} // namespace tutti::cuda
