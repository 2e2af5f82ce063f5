// Contexts from separate splits may share SMs. So the GPU is split once, into its smallest groups, and each part takes
// a run of those.
#include "device/cuda/green_contexts.h"

#include "core/error.h"

#include <fmt/format.h>

namespace tutti::cuda {
namespace {

using gpu::Handle;

class GreenContexts : public gpu::Parts {
public:
    GreenContexts(const gpu::Driver& driver, const SharedLibrary& library, int ordinal,
                  std::span<const std::int64_t> counts)
        : driver_(driver) {
        library.bindOptional(createStream_, "cuGreenCtxStreamCreate");
        if (createStream_ == nullptr) {
            throw Error::failure("dividing an NVIDIA GPU needs a driver for CUDA 12.5 or later");
        }
        library.bind(deviceResource_, "cuDeviceGetDevResource");
        library.bind(split_, "cuDevSmResourceSplitByCount");
        library.bind(describe_, "cuDevResourceGenerateDesc");
        library.bind(create_, "cuGreenCtxCreate");
        library.bind(destroy_, "cuGreenCtxDestroy");
        library.bind(contextResource_, "cuGreenCtxGetDevResource");

        std::vector<Resource> groups = smallestGroups(ordinal);
        const std::int64_t size = groups.at(0).smCount;
        std::size_t used = 0;
        for (const std::int64_t count : counts) {
            const auto taken = static_cast<std::size_t>((count + size - 1) / size);
            if (used + taken > groups.size()) {
                throw Error::badInput(fmt::format("the driver has {} groups of {} SMs, too few for parts of {}",
                                                  groups.size(), size, fmt::join(counts, " + ")));
            }
            add(std::span(groups).subspan(used, taken), ordinal);
            used += taken;
        }
    }

    Handle makeStream(std::size_t part, int priority) override {
        Handle stream = nullptr;
        driver_.check(createStream_(&stream, contexts_.at(part).get(), gpu::Driver::independentStream, priority),
                      "make a stream in a green context");
        return stream;
    }

private:
    std::vector<Resource> smallestGroups(int ordinal) const {
        Resource whole{};
        driver_.check(deviceResource_(ordinal, &whole, smResource), "read the GPU's SMs");
        unsigned count = 0;
        driver_.check(split_(nullptr, &count, &whole, nullptr, ignoreCoscheduling, 2), "split the GPU");
        std::vector<Resource> groups(count);
        driver_.check(split_(groups.data(), &count, &whole, nullptr, ignoreCoscheduling, 2), "split the GPU");
        groups.resize(count);
        return groups;
    }

    void add(std::span<Resource> groups, int ordinal) {
        Handle description = nullptr;
        Handle context = nullptr;
        driver_.check(describe_(&description, groups.data(), groups.size()), "describe a green context");
        driver_.check(create_(&context, description, ordinal, greenDefaultStream), "make a green context");
        contexts_.emplace_back(context, destroy_);
        Resource own{};
        driver_.check(contextResource_(context, &own, smResource), "read a green context's SMs");
        granted.push_back(own.smCount);
    }

    const gpu::Driver& driver_;
    std::vector<std::unique_ptr<void, int (*)(Handle)>> contexts_;
    int (*deviceResource_)(int, Resource*, int) = nullptr;
    int (*split_)(Resource*, unsigned*, const Resource*, Resource*, unsigned flags, unsigned least) = nullptr;
    int (*describe_)(Handle*, Resource*, unsigned) = nullptr;
    int (*create_)(Handle*, Handle description, int, unsigned flags) = nullptr;
    int (*destroy_)(Handle) = nullptr;
    int (*contextResource_)(Handle, Resource*, int) = nullptr;
    int (*createStream_)(Handle*, Handle context, unsigned flags, int priority) = nullptr;
};

} // namespace

std::unique_ptr<gpu::Parts> makeGreenContexts(const gpu::Driver& driver, const SharedLibrary& library, int ordinal,
                                              std::span<const std::int64_t> counts) {
    return std::make_unique<GreenContexts>(driver, library, ordinal, counts);
}

} // namespace tutti::cuda
