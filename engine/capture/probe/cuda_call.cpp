#include "capture/probe/cuda_call.h"

#include "core/error.h"
#include "core/lists.h"

namespace tutti::probe {
namespace {

template <typename To, typename From>
std::array<To, 3> converted(const std::array<From, 3>& sizes) {
    return {static_cast<To>(sizes[0]), static_cast<To>(sizes[1]), static_cast<To>(sizes[2])};
}

/// cuBLAS passes all parameters in one buffer.
const std::byte* packedParametersIn(void** extra) {
    for (; extra != nullptr && *extra != nullptr; extra += 2) {
        if (reinterpret_cast<std::uintptr_t>(extra[0]) == cupti::parameterBufferKey) {
            return static_cast<const std::byte*>(extra[1]);
        }
    }
    throw Error::failure("the launch has no parameters, though the kernel takes some");
}

} // namespace

CudaCall::CudaCall(const cupti::Call& call)
    : cooperative_(std::string_view(call.function).starts_with("cuLaunchCooperativeKernel")) {
    if (std::string_view(call.function).starts_with("cuLaunchKernelEx")) {
        configured_ = static_cast<cupti::ConfiguredLaunch*>(call.parameters);
        stream_ = configured_->configuration->stream;
    } else {
        plain_ = static_cast<cupti::PlainLaunch*>(call.parameters);
        stream_ = plain_->stream;
    }
    if (stream_ == nullptr && std::string_view(call.function).ends_with("_ptsz")) {
        stream_ = reinterpret_cast<Handle>(cupti::perThreadStream);
    }
}

std::span<const cuda::LaunchAttribute> CudaCall::attributes() const {
    if (configured_ == nullptr) {
        return {};
    }
    return {configured_->configuration->attributes, configured_->configuration->attributeCount};
}

Launch CudaCall::launch() const {
    const cuda::LaunchConfiguration given =
        plain_ != nullptr ? cuda::LaunchConfiguration{plain_->grid, plain_->block, plain_->sharedBytes}
                          : *configured_->configuration;
    Launch launch{.grid = converted<std::size_t>(given.grid),
                  .block = converted<std::size_t>(given.block),
                  .sharedBytes = given.sharedBytes,
                  .cooperative = cooperative_};
    for (const cuda::LaunchAttribute& attribute : attributes()) {
        if (attribute.which == cuda::clusterAttribute && attribute.value[0] > 0) {
            launch.cluster = converted<std::size_t>(attribute.value);
        } else if (attribute.which == cuda::cooperativeAttribute) {
            launch.cooperative = attribute.value[0] != 0;
        }
    }
    for (std::size_t axis = 1; axis < 3; ++axis) {
        if (launch.grid[axis] * launch.block[axis] > 1) {
            launch.dimensions = axis + 1;
        }
    }
    return launch;
}

std::vector<Parameter> CudaCall::parametersOf(const LoadedKernel& kernel) const {
    void** separate = plain_ != nullptr ? plain_->parameters : configured_->parameters;
    std::vector<Parameter> parameters;
    for (const auto& [offset, bytes] : kernel.parameters) {
        const std::byte* start =
            separate != nullptr ? static_cast<const std::byte*>(separate[parameters.size()])
                                : packedParametersIn(plain_ != nullptr ? plain_->extra : configured_->extra) + offset;
        parameters.push_back({Bytes(start, start + bytes)});
    }
    return parameters;
}

void CudaCall::redirect(Handle function, const Launch& launch, std::vector<Bytes> parameters) {
    values_ = std::move(parameters);
    pointers_ = listOf<void*>(values_, [](Bytes& value) { return value.data(); });
    if (plain_ != nullptr) {
        plain_->function = function;
        plain_->grid = converted<unsigned>(launch.grid);
        plain_->block = converted<unsigned>(launch.block);
        plain_->sharedBytes = launch.sharedBytes;
        plain_->parameters = pointers_.data();
        if (!cooperative_) {
            plain_->extra = nullptr;
        }
        return;
    }
    attributes_ = thoseWhere(attributes(), [](const auto& one) { return one.which != cuda::clusterAttribute; });
    if (launch.blocksPerCluster() > 1) {
        attributes_.push_back({cuda::clusterAttribute, converted<unsigned>(launch.cluster)});
    }
    configuration_ = {converted<unsigned>(launch.grid),
                      converted<unsigned>(launch.block),
                      static_cast<unsigned>(launch.sharedBytes),
                      configured_->configuration->stream,
                      attributes_.data(),
                      static_cast<unsigned>(attributes_.size())};
    *configured_ = {&configuration_, function, pointers_.data(), nullptr};
}

} // namespace tutti::probe
