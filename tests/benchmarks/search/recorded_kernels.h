// Spaces that were measured whole on real GPUs. Each file is named KERNEL_GPU.csv, and may be compressed.
#pragma once

#include "store/formats/formats.h"
#include "support/support.h"

#include <algorithm>

namespace tutti::test {

using RecordedKernels = std::map<std::string, std::vector<ResultSet>>;

inline RecordedKernels recordedKernels(const Path& folder) {
    std::vector<Path> files{std::filesystem::directory_iterator(folder), {}};
    std::ranges::sort(files);
    RecordedKernels kernels;
    for (const Path& file : files) {
        const std::string name = file.stem();
        kernels[name.substr(0, name.find('_'))].push_back(std::move(readResults(file).sets.at(0)));
    }
    return kernels;
}

} // namespace tutti::test
