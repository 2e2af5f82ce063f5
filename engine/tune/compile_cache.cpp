#include "tune/compile_cache.h"

#include "core/error.h"
#include "core/hash.h"
#include "tune/message.h"

#include <algorithm>

namespace tutti {

namespace fs = std::filesystem;

constexpr int entryFormat = 2;

Path CompileCache::pathOf(const DeviceInfo& device, const KernelSpec& spec) const {
    // Sizes and launches do not reach the compiler, so other problem sizes share the entry.
    Json signature = Json::array();
    for (std::size_t place = 0; place < spec.arguments.size(); ++place) {
        const ArgumentSpec& argument = spec.arguments[place];
        signature.push_back({argument.isBuffer() ? "buffer" : traitsOf(argument.type).name,
                             argument.symbol ? argument.name : "", argument.aggregate, argument.cType,
                             spec.valueOf(place).bytes.size()});
    }
    return folder_ / contentHash(dumpJson({TUTTI_VERSION, entryFormat, device.backend, device.name, device.architecture,
                                           device.driver, device.compiler, nameOf(spec.language), spec.file,
                                           spec.sourceHash, spec.name, spec.compilerArguments(), signature}));
}

std::optional<CompileResult> CompileCache::find(const DeviceInfo& device, const KernelSpec& spec) const {
    const Path path = pathOf(device, spec);
    std::error_code problem;
    fs::last_write_time(path, fs::file_time_type::clock::now(), problem);
    if (problem == std::errc::no_such_file_or_directory) {
        return std::nullopt;
    }
    try {
        // An entry is its content's hash and then the content, since a power cut can leave one damaged.
        const std::string entry = readFile(path, 1024 * mebibyte);
        const std::string_view content = std::string_view(entry).substr(std::min<std::size_t>(32, entry.size()));
        if (entry.starts_with(contentHash(content))) {
            return compileResultFromJson(Json::from_cbor(content));
        }
        return std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void CompileCache::store(const DeviceInfo& device, const KernelSpec& spec, const CompileResult& result) const {
    if (!result.binary || result.binary->sourceOptions) {
        return;
    }
    std::string content;
    Json::to_cbor(toJson(result), content);
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    try {
        AtomicFile file(pathOf(device, spec));
        file.write(contentHash(content));
        file.write(content);
        file.commit(AtomicFile::Sync::No);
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
