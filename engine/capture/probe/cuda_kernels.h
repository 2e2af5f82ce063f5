// What the probe knows of a CUDA program's kernels: their code, their parameters, and the tensor maps made for them.
#pragma once

#include "capture/probe/cuda_api.h"

#include <deque>
#include <mutex>

namespace tutti::probe {

/// A __constant__ or __device__ variable in a kernel's module.
struct LoadedVariable {
    std::string name;
    Address address = 0;
    std::size_t bytes = 0;
    bool isConstant = false;
};

struct LoadedKernel {
    std::string code; ///< Its hash.
    std::string device;
    std::string deviceName;
    std::vector<std::pair<std::size_t, std::size_t>> parameters; ///< Their offsets and sizes.
    std::vector<LoadedVariable> variables;
};

/// Any thread may use it. It holds no lock while it calls the driver, which may call back.
class CudaKernels {
public:
    void noteLoaded(std::string_view cubin);
    void forgetHandles();
    void noteEncoded(const cupti::MapEncoding& call);

    /// `handle` is a function's or a kernel's, and its context is the current one.
    std::shared_ptr<const LoadedKernel> find(Handle context, Handle handle, const std::string& symbol);
    std::optional<EncodedMap> mapIn(const Bytes& parameter);

private:
    std::shared_ptr<const std::string> cubinWith(const std::string& symbol);
    LoadedKernel describe(Handle handle, const std::string& symbol);

    std::mutex mutex_;
    std::vector<std::shared_ptr<const std::string>> cubins_; ///< Those that may hold a kernel that matters.
    std::map<std::pair<Handle, Handle>, std::shared_ptr<const LoadedKernel>> kernels_;
    std::map<Bytes, EncodedMap> maps_;
    std::deque<Bytes> oldestMaps_;
};

} // namespace tutti::probe
