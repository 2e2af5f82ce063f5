#include "kernel/build/builder.h"

#include "device/capabilities.h"
#include "kernel/measure/journal.h"

#include <fmt/format.h>

namespace tutti {
namespace {

/// A context takes up to half a gibibyte of a GPU's memory, and the compilers may have an eighth of that memory.
unsigned jobsThatFit(const DeviceInfo& device, unsigned jobs) {
    if (!capabilitiesOf(device).compilesOnGpu) {
        return jobs;
    }
    return std::max<std::uint64_t>(std::min<std::uint64_t>(device.memoryBytes / 8 / (512 * mebibyte), jobs), 1);
}

} // namespace

Builder::Builder(unsigned jobs, Path folder, Arbiter& arbiter, const RunControl& control, profiling::Profiler* profiler)
    : jobs_(jobs), folder_(std::move(folder)), arbiter_(arbiter), control_(control), profiler_(profiler) {
    for (unsigned i = 0; i < jobs; ++i) {
        if (profiler != nullptr) {
            profiler->nameQueue(profiling::host, i, fmt::format("Compile job {}", i + 1));
        }
        threads_.emplace_back([this, i] { work(i); });
    }
}

Builder::~Builder() {
    closing_.request_stop();
    threads_.clear();
    if (stored_) {
        pruneKernelCache();
    }
}

std::shared_future<Compiled> Builder::submit(BuildJob job, const Placing& placing) {
    // Variants that differ only in their launch share a compilation, except that OpenCL may compile for a launch.
    const std::pair key(job.device.id, job.spec.language == Language::OpenCl ? std::string() : job.cacheKey());

    const std::scoped_lock lock(mutex_);
    std::erase_if(unfinished_,
                  [](const auto& entry) { return entry.second.wait_for(Nanoseconds()) == std::future_status::ready; });
    if (!key.second.empty() && unfinished_.contains(key)) {
        return unfinished_.at(key);
    }
    const std::string owner = placing.kept ? "" : job.device.id;
    const unsigned jobs = jobsThatFit(job.device, jobs_);
    profiling::Action action = announce(job, placing);
    Request request(
        [this, job = std::move(job), action = std::move(action)](CachedCompiler& compiler, unsigned number) mutable {
            action.setQueue(number);
            return run(compiler, job, action);
        });
    std::shared_future<Compiled> compiled = unfinished_[key] = request.get_future();
    queue_.insert(placing.urgent ? queue_.begin() : queue_.end(), {owner, jobs, std::move(request)});
    arrived_.notify_all();
    return compiled;
}

std::size_t Builder::idleJobs() {
    const std::scoped_lock lock(mutex_);
    return jobs_ - std::min<std::size_t>(jobs_, working_ + queue_.size());
}

void Builder::abandon(const std::string& device) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(queue_, [&](const auto& entry) { return entry.owner == device; });
}

std::shared_ptr<void> Builder::spareCores() {
    const auto release = [](Builder* builder) {
        const std::scoped_lock lock(builder->mutex_);
        --builder->sparing_;
        builder->arrived_.notify_all();
    };
    const std::scoped_lock lock(mutex_);
    ++sparing_;
    return {this, release};
}

profiling::Action Builder::announce(const BuildJob& job, const Placing& placing) const {
    if (profiler_ == nullptr || !profiler_->observed()) {
        return {};
    }
    profiling::Action action(profiler_, {.operation = profiling::Operation::Compile, .name = "compile"});
    action.enter(profiling::Schedulable, dumpJson({{"variant", placing.name}, {"device", job.device.id}}),
                 std::span(&placing.after, placing.after != 0 ? 1 : 0));
    return action;
}

Compiled Builder::run(CachedCompiler& compiler, const BuildJob& job, profiling::Action& action) {
    waitOutPause(control_, action);
    action.enter(profiling::Executing);
    const Stopwatch compiling;
    std::optional<Compiled> cached = compiler.find(job);
    if (!cached) {
        stored_ = true;
    }
    Compiled compiled = cached ? std::move(*cached) : compiler.compile(job);
    compiled.took = compiling.elapsed();
    compiled.action = action.id();
    action.enter(compiled.binary ? profiling::Completed : compiled.timedOut ? profiling::Killed : profiling::Failed);
    return compiled;
}

void Builder::work(unsigned number) {
    CachedCompiler compiler({folder_, closing_.get_token(), &arbiter_});
    std::unique_lock lock(mutex_);
    const auto next = [&] {
        const bool rests = sparing_ > 0 && number >= jobs_ - jobs_ / 4;
        return std::ranges::find_if(queue_, [&](const Waiting& one) { return !rests && number < one.jobs; });
    };
    while (arrived_.wait(lock, closing_.get_token(), [&] { return next() != queue_.end(); }) &&
           !closing_.stop_requested()) {
        const auto taken = next();
        Request request = std::move(taken->request);
        queue_.erase(taken);
        ++working_;
        lock.unlock();
        request(compiler, number);
        lock.lock();
        --working_;
    }
    lock.unlock();
}

} // namespace tutti
