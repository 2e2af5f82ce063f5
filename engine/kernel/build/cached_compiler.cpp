#include "kernel/build/cached_compiler.h"

#include "core/cache.h"
#include "core/hash.h"
#include "core/text.h"
#include "device/capabilities.h"
#include "device/diagnostics.h"
#include "kernel/kinds/kinds.h"
#include "kernel/passing_failure.h"

#include <algorithm>
#include <sys/resource.h>

namespace tutti {
namespace {

namespace fs = std::filesystem;

constexpr const char* cacheName = "kernels";
constexpr int usesPerProcess = 200; // Some compilers leak.

struct OpenCompiler {
    DeviceInfo device;

    TUTTI_FIELDS(device)
};

struct CompileVariant {
    using Reply = CompileResult;
    KernelSpec spec;

    TUTTI_FIELDS(spec)
};

/// See Compiler::finishForLaunch(). It is about the variant that was compiled last.
struct FinishForLaunch {
    using Reply = bool;
};

struct ShowAssembly {
    using Reply = std::string;
    KernelSpec spec;

    TUTTI_FIELDS(spec)
};

class CompilingService {
public:
    explicit CompilingService(OpenCompiler request) : device_(std::move(request.device)) {
        setpriority(PRIO_PROCESS, 0, std::min(getpriority(PRIO_PROCESS, 0) + 5, 19)); // Measurements go first.
    }

    CompileResult answer(CompileVariant request) {
        latest_ = std::move(request.spec);
        return compilerFor(latest_).compile(latest_);
    }
    bool answer(const FinishForLaunch& /*request*/) { return compilerFor(latest_).finishForLaunch(latest_); }
    std::string answer(const ShowAssembly& request) { return compilerFor(request.spec).assembly(request.spec); }

private:
    Compiler& compilerFor(const KernelSpec& spec) {
        const ImplementationKind& kind = kindOf(spec);
        std::unique_ptr<Compiler>& compiler = compilers_[&kind];
        if (!compiler) {
            compiler = kind.makeCompiler(device_);
        }
        return *compiler;
    }

    DeviceInfo device_;
    std::map<const ImplementationKind*, std::unique_ptr<Compiler>> compilers_;
    KernelSpec latest_;
};

std::unique_ptr<Worker> startCompiler(const DeviceInfo& device, const Path& folder, const std::stop_token& stop) {
    auto worker = std::make_unique<Worker>(folder, stop, Worker::Purpose::Compiling);
    worker->ask(OpenCompiler{device});
    return worker;
}

/// An entry of the cache is a file, or a folder that Triton fills.
std::uintmax_t bytesUnder(const fs::directory_entry& entry) {
    std::error_code problem;
    if (!entry.is_directory(problem)) {
        const std::uintmax_t size = entry.file_size(problem);
        return problem ? 0 : size;
    }
    std::uintmax_t total = 0;
    for (fs::directory_iterator inner(entry, problem); inner != fs::directory_iterator(); inner.increment(problem)) {
        total += bytesUnder(*inner);
    }
    return total;
}

} // namespace

void addCompilingService(Services& services) {
    services.host<CompilingService, OpenCompiler, CompileVariant, FinishForLaunch, ShowAssembly>();
}

std::string BuildJob::cacheKey() const {
    constexpr int entryFormat = 4;
    return contentHash(
        dumpJson({TUTTI_VERSION, entryFormat, device.backend, device.name, device.architecture, device.driver,
                  kindOf(spec).ownCompiler().value_or(device.compiler), compilerInputs(spec)}));
}

void pruneKernelCache() {
    constexpr std::uintmax_t mostBytes = 1024 * mebibyte;
    struct Entry {
        fs::file_time_type used;
        std::uintmax_t size;
        Path path;
    };
    std::vector<Entry> entries;
    std::error_code problem;
    for (fs::directory_iterator file(cacheFolder(cacheName), problem); file != fs::directory_iterator();
         file.increment(problem)) {
        const Entry entry{file->last_write_time(problem), bytesUnder(*file), file->path()};
        if (!problem) {
            entries.push_back(entry);
        }
    }
    std::ranges::sort(entries, std::greater(), &Entry::used);
    std::uintmax_t total = 0;
    for (const Entry& entry : entries) {
        total += entry.size;
        if (total > mostBytes) {
            fs::remove_all(entry.path, problem);
        }
    }
}

CachedCompiler::CachedCompiler(Options options) : options_(std::move(options)), cache_(cacheFolder(cacheName)) {}

std::optional<Compiled> CachedCompiler::find(const BuildJob& job) const {
    const Path entry = cache_ / job.cacheKey();
    std::error_code problem;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), problem);
    if (problem == std::errc::no_such_file_or_directory) {
        return std::nullopt;
    }
    std::optional<Compiled> cached = readCompiled(entry);
    return cached && areUnchanged(cached->headers, options_.folder) ? std::move(cached) : std::nullopt;
}

void CachedCompiler::store(const BuildJob& job, const Compiled& compiled) const {
    try {
        if (compiled.binary && !compiled.binary->sourceOptions) {
            writeCompiled(cache_ / job.cacheKey(), compiled);
        }
    } catch (const Error&) {
        return;
    }
}

Compiled CachedCompiler::compile(const BuildJob& job) {
    // A crash is blamed on the source only if a fresh compiler repeats it.
    for (bool retried = false;; retried = true) {
        try {
            Compiled compiled{compileOnce(job)};
            compiled.log = abridged(trimmed(compiled.log), 1 << 15);
            if (!compiled.binary) {
                refuseFullDisk(compiled.log);
                if (!retried && tellsOfPassingFailure(compiled.log)) {
                    continue;
                }
                compiled.log = trimmed(compiled.log + "\n\n" + adviceOnMissingHeader(compiled.log));
            }
            job.sources->checkUnchanged(); // Or a new text would be cached, and measured, under the old one's hash.
            std::erase_if(compiled.headers,
                          [&](const auto& header) { return job.sources->holds(options_.folder / header.first); });
            store(job, compiled);
            return compiled;
        } catch (const WorkerLost& lost) {
            processes_.erase(job.device.id);
            refuseFullDisk(lost.output);
            if (lost.timedOut) {
                return {{.log = "The compiler did not finish within " + formatDuration(job.limit) + "."}, true};
            }
            if (retried) {
                return {{.log = "The compiler " + lost.cause + ".\n\n" + lost.output}};
            }
        }
    }
}

CompileResult CachedCompiler::compileOnce(const BuildJob& job) {
    if (options_.inProcess && !capabilitiesOf(job.device).compilesApart) {
        return kindOf(job.spec).makeCompiler(job.device)->compile(job.spec);
    }
    CompilerProcess& process = processes_[job.device.id];
    if (!process.worker || ++process.uses >= usesPerProcess) {
        process = {startCompiler(job.device, options_.folder, options_.stop)};
        process.worker->setBackground(options_.arbiter,
                                      capabilitiesOf(job.device).compilesOnGpu ? job.device.hardware : "");
    }
    CompileResult result = process.worker->ask(CompileVariant{job.spec}, job.limit);
    try {
        if (result.binary && !process.worker->ask(FinishForLaunch(), job.limit)) {
            process = {};
        }
    } catch (const WorkerLost& lost) {
        if (lost.timedOut) {
            throw;
        }
        process = {}; // The kernel crashed on dummy data, which proves nothing. Its measurement will tell.
    }
    return result;
}

std::string assemblyOf(const BuildJob& job, const Path& folder, const std::stop_token& stop) try {
    return startCompiler(job.device, folder, stop)->ask(ShowAssembly{job.spec}, job.limit);
} catch (const WorkerLost& lost) {
    throw Error::failure("the compiler " + lost.cause + "\n" + lost.output);
}

} // namespace tutti
