// Compiles the CUDA files that NVRTC cannot: those with host code or the host's headers, as applications have.
#pragma once

#include "device/compiler.h"
#include "device/cuda/toolkit.h"

namespace tutti::cuda {

class NvccCompiler {
public:
    /// What is compiled of a file. The whole is also the fall-back, if what the kernels need does not compile alone.
    enum class Extent { Needed, Whole };

    /// Throws if no nvcc suits the device.
    explicit NvccCompiler(DeviceInfo device);

    /// With `ptx`, the code is that.
    CompileResult build(const KernelSpec& spec, bool ptx, Extent extent = Extent::Needed);

private:
    CompileResult run(const KernelSpec& spec, const std::string& input, const std::string& text,
                      const std::vector<std::string>& words) const;
    CompileResult translate(const KernelSpec& spec, const std::string& preprocessed, bool ptx, Extent extent) const;

    DeviceInfo device_;
    Nvcc nvcc_;
    /// By the text and the options. Many parameters of a file change nothing that one of its kernels needs.
    std::map<std::string, CompileResult> done_;
};

} // namespace tutti::cuda
