// Builds one variant after another, by way of the cache. Every variant that Tutti compiles is built here.
//
// Several programs can share the cache. It only saves time, so a cache that cannot be read or written is no error.
#pragma once

#include "device/device_info.h"
#include "kernel/build/stored_code.h"
#include "kernel/source/source_files.h"
#include "worker/worker.h"

namespace tutti {

struct BuildJob {
    DeviceInfo device;
    KernelSpec spec;
    std::shared_ptr<const SourceFiles> sources;
    Nanoseconds limit = patientLimit;

    /// The hash of all that goes into the code. It is the same for two variants that compile alike.
    std::string cacheKey() const;
};

/// Removes the entries that were used longest ago, until the cache is within its limit.
void pruneKernelCache();

/// For one thread at a time.
class CachedCompiler {
public:
    struct Options {
        Path folder; ///< Where relative paths start.
        std::stop_token stop;
        Arbiter* arbiter = nullptr; ///< If there is one, its quiet periods suspend the compilers.
        /// Compiles in this process wherever that is safe, for a program that may have no `tutti` to start. The time
        /// limit then does not hold.
        bool inProcess = false;
    };

    explicit CachedCompiler(Options options);

    /// What the cache has for the job, unless a header has changed since.
    std::optional<Compiled> find(const BuildJob& job) const;
    /// Compiles it, and adds it to the cache. A source that fails or crashes its compiler is an answer, not an Error.
    Compiled compile(const BuildJob& job);

private:
    struct CompilerProcess {
        std::unique_ptr<Worker> worker;
        int uses = 0;
    };

    CompileResult compileOnce(const BuildJob& job);
    void store(const BuildJob& job, const Compiled& compiled) const;

    Options options_;
    Path cache_;
    std::map<std::string, CompilerProcess> processes_; ///< By device. Two vendors' compilers can abort one process.
};

/// PTX or assembly, for people. It is compiled in a worker.
std::string assemblyOf(const BuildJob& job, const Path& folder, const std::stop_token& stop);

void addCompilingService(Services& services);

} // namespace tutti
