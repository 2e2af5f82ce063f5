// Compile jobs that run ahead of measurement, each in a worker process, first come first served.
#pragma once

#include "core/run_control.h"
#include "kernel/build/cached_compiler.h"

#include <atomic>
#include <deque>
#include <future>
#include <thread>
#include <tutti/profiling.hpp>

namespace tutti {

class Builder {
public:
    /// How a job stands among the others.
    struct Placing {
        /// For profiling events: what is compiled, and the action after which it was wanted.
        std::string name;
        std::uint64_t after = 0;
        bool kept = false;   ///< abandon() leaves it.
        bool urgent = false; ///< It goes ahead of those that wait.
    };

    Builder(unsigned jobs, Path folder, Arbiter& arbiter, const RunControl& control,
            profiling::Profiler* profiler = nullptr);
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;
    /// Abandons whatever has not been compiled.
    ~Builder();

    /// A measure queue works with the same folder, arbiter, control and profiler as its builder.
    const Path& folder() const { return folder_; }
    Arbiter& arbiter() const { return arbiter_; }
    const RunControl& control() const { return control_; }
    profiling::Profiler* profiler() const { return profiler_; }

    unsigned jobs() const { return jobs_; }
    /// Enough variants for the jobs to stay busy while one slow compilation holds up the head of the queue.
    std::size_t lookahead() const { return std::max(16U, 8 * jobs_); }
    /// How many jobs have nothing to do.
    std::size_t idleJobs();
    std::shared_future<Compiled> submit(BuildJob job, const Placing& placing);
    std::shared_future<Compiled> submit(BuildJob job) { return submit(std::move(job), {}); }
    /// Drops a device's jobs that have not begun.
    void abandon(const std::string& device);
    /// While the result lives, a quarter of the jobs take no work, which leaves cores to something more pressing.
    [[nodiscard]] std::shared_ptr<void> spareCores();

private:
    using Request = std::packaged_task<Compiled(CachedCompiler&, unsigned)>;

    struct Waiting {
        std::string owner; ///< The device whose abandon() drops it.
        unsigned jobs = 0; ///< Only this many of the jobs, from the first, may take it.
        Request request;
    };

    void work(unsigned number);
    profiling::Action announce(const BuildJob& job, const Placing& placing) const;
    Compiled run(CachedCompiler& compiler, const BuildJob& job, profiling::Action& action);

    unsigned jobs_;
    Path folder_;
    Arbiter& arbiter_;
    const RunControl& control_;
    profiling::Profiler* profiler_;
    std::stop_source closing_;
    std::mutex mutex_;
    std::condition_variable_any arrived_;
    std::deque<Waiting> queue_;
    unsigned working_ = 0;
    unsigned sparing_ = 0; ///< How many results of spareCores() live.
    /// These are by device and cache key.
    std::map<std::pair<std::string, std::string>, std::shared_future<Compiled>> unfinished_;
    std::atomic<bool> stored_ = false;
    std::vector<std::jthread> threads_;
};

} // namespace tutti
