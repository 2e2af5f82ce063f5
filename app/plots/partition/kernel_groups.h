// Which of a scenario's kernels share a colour and an entry in a legend.
#pragma once

#include "partition/model/scenario.h"

namespace tutti {

/// While there are colours enough, each kernel is a group. Beyond that, those that differ only in a suffix such as
/// " f=3" or " #2" are one, and the last group takes in those with the least work.
struct KernelGroups {
    static constexpr std::size_t most = 8;

    static KernelGroups of(const partition::Scenario& scenario);
    bool areShared() const { return names.size() < byKernel.size(); }

    std::vector<std::string> names; ///< Such as "blur (12)".
    std::vector<std::size_t> byKernel;
};

} // namespace tutti
