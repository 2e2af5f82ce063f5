#include "kernel/build/compile_cache.h"

#include "core/cache.h"
#include "core/error.h"
#include "core/hash.h"
#include "worker/message.h"

#include <algorithm>

namespace tutti {

namespace fs = std::filesystem;

constexpr int entryFormat = 3;

Json compilerInputs(const KernelSpec& spec) {
    Json signature = Json::array();
    for (std::size_t place = 0; place < spec.arguments.size(); ++place) {
        const ArgumentSpec& argument = spec.arguments[place];
        signature.push_back({argument.isBuffer() ? "buffer" : traitsOf(argument.type).name,
                             argument.symbol ? argument.name : "", argument.aggregate, argument.cType,
                             spec.valueOf(place).bytes.size()});
    }
    return {nameOf(spec.language), spec.file, spec.sourceHash, spec.name, spec.compilerArguments(), signature};
}

std::optional<Json> readEntry(const Path& file) {
    try {
        const std::string entry = readRawFile(file, 4096 * mebibyte);
        const std::string_view content = std::string_view(entry).substr(std::min<std::size_t>(32, entry.size()));
        return entry.starts_with(contentHash(content)) ? std::optional(Json::from_cbor(content)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void writeEntry(const Path& file, const Json& entry) {
    std::string content;
    Json::to_cbor(entry, content);
    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    AtomicFile saved(file, AtomicFile::Readers::OnlyOwner);
    saved.write(contentHash(content));
    saved.write(content);
    saved.commit(AtomicFile::Sync::No);
}

Path kernelCacheFolder() {
    return cacheFolder("kernels");
}

Path CompileCache::pathOf(const DeviceInfo& device, const KernelSpec& spec) const {
    return folder_ / contentHash(dumpJson({TUTTI_VERSION, entryFormat, device.backend, device.name, device.architecture,
                                           device.driver, device.compiler, compilerInputs(spec)}));
}

std::optional<CompileResult> CompileCache::find(const DeviceInfo& device, const KernelSpec& spec) const {
    const Path path = pathOf(device, spec);
    std::error_code problem;
    fs::last_write_time(path, fs::file_time_type::clock::now(), problem);
    const std::optional<Json> entry = problem == std::errc::no_such_file_or_directory ? std::nullopt : readEntry(path);
    return entry ? std::optional(compileResultFromJson(*entry)) : std::nullopt;
}

void CompileCache::store(const DeviceInfo& device, const KernelSpec& spec, const CompileResult& result) const {
    try {
        if (result.binary && !result.binary->sourceOptions) {
            writeEntry(pathOf(device, spec), toJson(result));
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
