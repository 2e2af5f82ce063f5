// Seeded graphs of kernels, copies and host functions over overlapping parts of a few buffers. Wherever the runtime
// puts their tasks, it must leave what plain loops leave. The tests run them, and so does `tutti selftest`.
#pragma once

#include "doctor/selftest.h"
#include "runtime/core.h"

namespace tutti {

class RandomGraphs {
public:
    static constexpr std::size_t buffers = 6;
    static constexpr std::size_t bufferBytes = 1024;

    explicit RandomGraphs(tasks::Core& core);

    /// Throws an Error that names the seed, the policy and the first wrong element.
    void check(std::uint64_t seed, const std::string& policy);
    /// Likewise for a graph of kernels alone, which is submitted several times.
    void checkRepeated(std::uint64_t seed, const std::string& policy);
    /// $TUTTI_RANDOM_GRAPHS, if that is set.
    static std::uint64_t howMany(std::uint64_t usual);

private:
    tasks::Core& core_;
    TemporaryFolder sources_;
    runtime::Kernel mix_;
    runtime::Kernel count_;
};

/// The device beside the host, with room for all buffers and with room for half.
SelftestCases runtimeCases(const DeviceInfo& device);

} // namespace tutti
