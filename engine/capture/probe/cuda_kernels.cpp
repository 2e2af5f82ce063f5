#include "capture/probe/cuda_kernels.h"

#include "capture/probe/watching.h"
#include "core/error.h"
#include "core/hash.h"
#include "device/cuda/cubin.h"
#include "device/elf_file.h"

#include <ranges>

namespace tutti::probe {

void CudaKernels::noteLoaded(std::string_view cubin) {
    if (matters(ElfFile(cubin).section(".strtab").value_or(""))) {
        const std::scoped_lock lock(mutex_);
        cubins_.push_back(std::make_shared<const std::string>(cubin));
    }
}

void CudaKernels::forgetHandles() {
    const std::scoped_lock lock(mutex_);
    kernels_.clear();
}

void CudaKernels::noteEncoded(const cupti::MapEncoding& call) {
    constexpr std::size_t mostKept = 1 << 14; // Some programs encode their maps anew for every launch.
    EncodedMap map{.type = call.type,
                   .address = call.address,
                   .interleave = call.interleave,
                   .swizzle = call.swizzle,
                   .promotion = call.promotion,
                   .fill = call.fill};
    map.shape.assign(call.shape, call.shape + call.rank);
    map.strides.assign(call.strides, call.strides + call.rank - 1);
    map.box.assign(call.box, call.box + call.rank);
    map.steps.assign(call.steps, call.steps + call.rank);
    const Bytes bytes(call.map, call.map + TensorMap::bytes);
    const std::scoped_lock lock(mutex_);
    if (maps_.insert_or_assign(bytes, std::move(map)).second) {
        oldestMaps_.push_back(bytes);
    }
    if (oldestMaps_.size() > mostKept) {
        maps_.erase(oldestMaps_.front());
        oldestMaps_.pop_front();
    }
}

std::optional<EncodedMap> CudaKernels::mapIn(const Bytes& parameter) {
    if (parameter.size() != TensorMap::bytes) {
        return std::nullopt;
    }
    const std::scoped_lock lock(mutex_);
    const auto found = maps_.find(parameter);
    return found != maps_.end() ? std::optional(found->second) : std::nullopt;
}

/// Code is loaded just before its first use, so of several kernels with one symbol, a new handle is the latest's.
std::shared_ptr<const std::string> CudaKernels::cubinWith(const std::string& symbol) {
    const std::scoped_lock lock(mutex_);
    for (const std::shared_ptr<const std::string>& cubin : std::views::reverse(cubins_)) {
        if (ElfFile(*cubin).section(".text." + symbol)) {
            return cubin;
        }
    }
    throw Error::failure("CUPTI did not show the kernel's code");
}

LoadedKernel CudaKernels::describe(Handle handle, const std::string& symbol) {
    const CudaDriver& driver = lasting<CudaDriver>();
    if (driver.parameterInfo == nullptr) {
        throw Error::failure("only a driver for CUDA 12.4 or later tells a kernel's parameters");
    }
    Handle function = handle;
    Handle module = nullptr;
    if (driver.moduleOfFunction(&module, function) != 0) { // The runtime passes a kernel, which has no context yet.
        driver.check(driver.functionOfKernel(&function, handle), "find the kernel");
        driver.check(driver.moduleOfFunction(&module, function), "find the kernel's module");
    }
    LoadedKernel kernel;
    std::size_t offset = 0;
    for (std::size_t bytes = 0; driver.parameterInfo(function, kernel.parameters.size(), &offset, &bytes) == 0;) {
        kernel.parameters.emplace_back(offset, bytes);
    }
    int ordinal = 0;
    std::array<char, 256> name{};
    driver.check(driver.currentDevice(&ordinal), "find the device");
    driver.check(driver.deviceName(name.data(), name.size() - 1, ordinal), "name the device");
    kernel.device = "cuda:" + std::to_string(ordinal);
    kernel.deviceName = name.data();

    const std::shared_ptr<const std::string> cubin = cubinWith(symbol);
    kernel.code = contentHash(symbol + std::string(ElfFile(*cubin).section(".text." + symbol).value()));
    saveCode(kernel.code, {*cubin});
    for (const cuda::Variable& variable : cuda::variablesIn(*cubin)) {
        LoadedVariable loaded{.name = variable.name, .isConstant = variable.isConstant};
        if (driver.findVariable(&loaded.address, &loaded.bytes, module, variable.symbol.c_str()) == 0) {
            kernel.variables.push_back(loaded);
        }
    }
    return kernel;
}

std::shared_ptr<const LoadedKernel> CudaKernels::find(Handle context, Handle handle, const std::string& symbol) {
    if (const std::scoped_lock lock(mutex_); kernels_.contains({context, handle})) {
        return kernels_.at({context, handle});
    }
    auto kernel = std::make_shared<const LoadedKernel>(describe(handle, symbol));
    const std::scoped_lock lock(mutex_);
    return kernels_[{context, handle}] = std::move(kernel);
}

} // namespace tutti::probe
