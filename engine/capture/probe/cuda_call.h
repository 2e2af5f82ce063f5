// One call that launches a CUDA kernel, whichever of the driver's three functions it is.
#pragma once

#include "capture/probe/cuda_kernels.h"

namespace tutti::probe {

class CudaCall {
public:
    /// The call must be in progress for as long as this is used.
    explicit CudaCall(const cupti::Call& call);

    Handle function() const { return plain_ != nullptr ? plain_->function : configured_->function; }
    Handle stream() const { return stream_; }
    Launch launch() const;
    std::vector<Parameter> parametersOf(const LoadedKernel& kernel) const;
    bool canGiveCluster() const { return configured_ != nullptr; }

    /// Has the driver launch this instead. CUPTI declares the parameters const, so Tutti checks what really ran.
    void redirect(Handle function, const Launch& launch, std::vector<Bytes> parameters);

private:
    std::span<const cuda::LaunchAttribute> attributes() const;

    cupti::PlainLaunch* plain_ = nullptr;
    cupti::ConfiguredLaunch* configured_ = nullptr;
    bool cooperative_;
    Handle stream_;

    std::vector<Bytes> values_; ///< These are what a redirected call refers to.
    std::vector<void*> pointers_;
    std::vector<cuda::LaunchAttribute> attributes_;
    cuda::LaunchConfiguration configuration_{};
};

} // namespace tutti::probe
