// Compile jobs that run ahead of measurement, each in a worker process, first come first served.
#pragma once

#include "core/run_control.h"
#include "kernel/build/compile_cache.h"
#include "kernel/source/source_files.h"
#include "worker/worker.h"

#include <atomic>
#include <deque>
#include <future>
#include <memory>
#include <thread>
#include <tutti/profiling.hpp>

namespace tutti {

struct Compiled : CompileResult {
    bool timedOut = false;
    Nanoseconds took{};
    std::uint64_t action = 0; ///< In profiling events.
};

Json toJson(const Compiled& compiled);
Compiled compiledFromJson(const Json& json);

class Builder {
public:
    struct Job {
        DeviceInfo device;
        KernelSpec spec;
        std::shared_ptr<const SourceFiles> sources;
        Nanoseconds limit;
        /// For profiling events: what is compiled, and the action after which it was wanted.
        std::string name;
        std::uint64_t after = 0;
        bool kept = false;   ///< abandon() leaves it.
        bool urgent = false; ///< It goes ahead of those that wait.
    };

    Builder(unsigned jobs, Path folder, const Path& cacheFolder, Arbiter& arbiter, const RunControl& control,
            profiling::Profiler* profiler = nullptr);
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;
    /// Abandons whatever has not been compiled.
    ~Builder();

    unsigned jobs() const { return jobs_; }
    /// Enough variants for the jobs to stay busy while one slow compilation holds up the head of the queue.
    std::size_t lookahead() const { return std::max(16U, 8 * jobs_); }
    std::shared_future<Compiled> submit(Job job);
    /// Drops a device's jobs that have not begun.
    void abandon(const std::string& device);

private:
    /// One job's compilers, by device. Two vendors' compilers in one process can abort it.
    struct Compiler {
        std::unique_ptr<Worker> worker;
        int uses = 0;
    };
    using Compilers = std::map<std::string, Compiler>;
    using Request = std::packaged_task<Compiled(Compilers&, unsigned)>;

    void work(unsigned number);
    profiling::Action announce(const Job& job) const;
    Compiled run(Compilers& compilers, const Job& job, profiling::Action& action);
    Compiled compile(Compilers& compilers, const Job& job);
    CompileResult compileIn(Compiler& compiler, const Job& job);

    unsigned jobs_;
    Path folder_;
    CompileCache cache_;
    Arbiter& arbiter_;
    const RunControl& control_;
    profiling::Profiler* profiler_;
    std::stop_source closing_;
    std::mutex mutex_;
    std::condition_variable_any arrived_;
    std::deque<std::pair<std::string, Request>> queue_;                               ///< Each with its device.
    std::map<std::pair<std::string, Path>, std::shared_future<Compiled>> unfinished_; ///< By device and cache entry.
    std::atomic<bool> stored_ = false;
    std::vector<std::jthread> threads_;
};

} // namespace tutti
