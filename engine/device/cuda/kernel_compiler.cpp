#include "device/cuda/kernel_compiler.h"

#include "core/error.h"
#include "core/pattern.h"
#include "core/text.h"
#include "device/cuda/nvcc_compiler.h"
#include "device/cuda/nvrtc_compiler.h"
#include "device/diagnostics.h"
#include "device/source_text.h"

#include <fmt/format.h>
#include <set>

namespace tutti::cuda {
namespace {

using Mode = NvrtcCompiler::Mode;

bool tellsOf(const CompileResult& result, std::initializer_list<const char*> signs) {
    return !result.binary &&
           std::ranges::any_of(signs, [&](const char* sign) { return result.log.find(sign) != std::string::npos; });
}

/// Whether the variant is at fault whatever compiles it.
bool isRefusedByAll(const CompileResult& result) {
    return tellsOf(result, {"static assertion failed", "ptxas"}) &&
           !tellsOf(result, {"is undefined", "has no member", "JIT mode", "Unresolved extern"});
}

class KernelCompiler : public Compiler {
public:
    explicit KernelCompiler(const DeviceInfo& device) : device_(device), nvrtc_(device) {}

    CompileResult compile(const KernelSpec& spec) override { return build(spec, false); }

    std::string assembly(const KernelSpec& spec) override {
        const CompileResult result = build(spec, true);
        return result.binary ? trimmed(result.binary->code) : throw Error::failure(result.log);
    }

private:
    CompileResult build(const KernelSpec& spec, bool ptx) {
        const std::string source = join({spec.file, spec.sourceHash, shellLine(spec.options)}, "\n");
        if (nvcc_ && needNvcc_.contains(source)) {
            return nvcc_->build(spec, ptx);
        }
        CompileResult result = byNvrtc(spec, source, ptx);
        if (result.binary || spec.language != Language::Cuda || !mayNeedNvcc(spec, result)) {
            return result;
        }
        try {
            if (!nvcc_) {
                nvcc_.emplace(device_);
            }
        } catch (const Error& error) {
            result.log += adviceOnToolkitHeader(result.log);
            result.log += "\n\nHost code and the host's headers need nvcc: " + error.cause();
            return result;
        }
        result = nvcc_->build(spec, ptx);
        if (result.binary) {
            needNvcc_.insert(source);
        }
        return result;
    }

    /// Goes on to a more tolerant mode while the log suggests it, and starts the source's next variant there.
    CompileResult byNvrtc(const KernelSpec& spec, const std::string& source, bool ptx) {
        if (!modes_.contains(source)) { // The toolkit's headers need what the minimal mode lacks.
            modes_[source] = readSource(spec).find("#include <") == std::string::npos ? Mode::Minimal : Mode::Usual;
        }
        Mode mode = modes_[source];
        CompileResult result = nvrtc_.build(spec, mode, ptx);
        if (mode == Mode::Minimal && !result.binary && !isRefusedByAll(result)) {
            mode = Mode::Usual;
            result = nvrtc_.build(spec, mode, ptx);
        }
        if (mode == Mode::Usual && tellsOf(result, {"is undefined", "JIT mode", "has no member", "device-int128"}) &&
            !tellsOf(result, {"open source file", "explicitly marked as a __host__", "<<<"})) {
            CompileResult tolerant = nvrtc_.build(spec, Mode::AsNvcc, ptx);
            if (tolerant.binary || isRefusedByAll(tolerant)) {
                mode = Mode::AsNvcc;
                result = std::move(tolerant);
            }
        }
        if (result.binary) {
            modes_[source] = mode;
        }
        static const Pattern oldGpu(R"(nvrtc: warning: Architectures prior to .*\n?)"); // The user has no choice in it.
        result.log = oldGpu.replace(result.log, [](const Pattern::Match& /*match*/) { return ""; });
        return result;
    }

    /// A stand-in for a standard header lacks much, so nvcc has the last word on a source that uses one.
    bool mayNeedNvcc(const KernelSpec& spec, const CompileResult& failed) {
        if (isRefusedByAll(failed)) {
            return false;
        }
        return tellsOf(failed, {"open source file", "JIT mode", "is undefined", "has no member", "nvrtc: error"}) ||
               tellsOf(nvrtc_.build(spec, Mode::Bare, true), {"open source file"});
    }

    /// Python's package of NVRTC brings no headers.
    std::string adviceOnToolkitHeader(const std::string& log) const {
        const std::string header = missingHeaderIn(log);
        if (std::ranges::none_of(std::array{"cuda", "cub/", "thrust/", "nv/", "crt/", "cooperative_groups", "mma.h"},
                                 [&](const char* start) { return header.starts_with(start); })) {
            return {};
        }
        const int major = nvrtc_.toolkit().version.first;
        const std::string wheels =
            major >= 13 ? "nvidia-cuda-runtime nvidia-cuda-cccl nvidia-cuda-crt"
                        : fmt::format("nvidia-cuda-runtime-cu{0} nvidia-cuda-cccl-cu{0} nvidia-cuda-nvcc-cu{0}", major);
        return fmt::format("\n\nThe toolkit's headers come with `pip install {}` or `conda install -c conda-forge "
                           "cuda-cudart-dev cuda-cccl cuda-crt`.",
                           wheels);
    }

    DeviceInfo device_;
    NvrtcCompiler nvrtc_;
    std::optional<NvccCompiler> nvcc_;
    std::map<std::string, Mode> modes_; ///< By source and options.
    std::set<std::string> needNvcc_;    ///< Likewise.
};

} // namespace

std::unique_ptr<Compiler> makeKernelCompiler(const DeviceInfo& device) {
    return std::make_unique<KernelCompiler>(device);
}

} // namespace tutti::cuda
