#include "kernel/build/cached_compiler.h"

#include "core/text.h"
#include "device/capabilities.h"
#include "kernel/build/full_disk.h"
#include "kernel/kinds/kinds.h"
#include "kernel/passing_failure.h"

#include <sys/resource.h>

namespace tutti {
namespace {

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
        const ImplementationKind& kind = kindOf(spec.language);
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

} // namespace

void addCompilingService(Services& services) {
    services.host<CompilingService, OpenCompiler, CompileVariant, FinishForLaunch, ShowAssembly>();
}

std::optional<Compiled> CachedCompiler::find(const BuildJob& job) const {
    std::optional<Compiled> cached = cache_.find(job.device, job.spec);
    return cached && areUnchanged(cached->headers, options_.folder) ? std::move(cached) : std::nullopt;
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
            }
            job.sources->checkUnchanged(); // Or a new text would be cached, and measured, under the old one's hash.
            std::erase_if(compiled.headers,
                          [&](const auto& header) { return job.sources->holds(options_.folder / header.first); });
            cache_.store(job.device, job.spec, compiled);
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
        return kindOf(job.spec.language).makeCompiler(job.device)->compile(job.spec);
    }
    CompilerProcess& process = processes_[job.device.id];
    if (!process.worker || ++process.uses >= usesPerProcess) {
        process = {startCompiler(job.device, options_.folder, options_.stop)};
        process.worker->setBackground(options_.arbiter);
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
