#include "kernel/build/compile_cache.h"

#include "core/cache.h"
#include "core/error.h"
#include "core/hash.h"

#include <algorithm>

namespace tutti {

namespace fs = std::filesystem;

constexpr int entryFormat = 3;

Path kernelCacheFolder() {
    return cacheFolder("kernels");
}

Path CompileCache::pathOf(const DeviceInfo& device, const KernelSpec& spec) const {
    return folder_ / contentHash(dumpJson({TUTTI_VERSION, entryFormat, device.backend, device.name, device.architecture,
                                           device.driver, device.compiler, compilerInputs(spec)}));
}

std::optional<Compiled> CompileCache::find(const DeviceInfo& device, const KernelSpec& spec) const {
    const Path path = pathOf(device, spec);
    std::error_code problem;
    fs::last_write_time(path, fs::file_time_type::clock::now(), problem);
    return problem == std::errc::no_such_file_or_directory ? std::nullopt : readCompiled(path);
}

void CompileCache::store(const DeviceInfo& device, const KernelSpec& spec, const Compiled& result) const {
    try {
        if (result.binary && !result.binary->sourceOptions) {
            writeCompiled(pathOf(device, spec), result);
        }
    } catch (const Error&) {
        return;
    }
}

void CompileCache::prune(std::uintmax_t mostBytes) const {
    struct Entry {
        fs::file_time_type used;
        std::uintmax_t size;
        Path path;
    };
    std::vector<Entry> entries;
    std::error_code problem;
    for (fs::directory_iterator file(folder_, problem); file != fs::directory_iterator(); file.increment(problem)) {
        const Entry entry{file->last_write_time(problem), file->file_size(problem), file->path()};
        if (!problem) {
            entries.push_back(entry);
        }
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uintmax_t total = 0;
    for (const Entry& entry : entries) {
        total += entry.size;
        if (total > mostBytes) {
            fs::remove(entry.path, problem);
        }
    }
}

} // namespace tutti
