#include "kernel/build/builder.h"

#include "core/error.h"
#include "core/text.h"
#include "kernel/build/full_disk.h"
#include "kernel/measure/journal.h"
#include "kernel/passing_failure.h"

#include <fmt/format.h>

namespace tutti {
namespace {

constexpr std::uintmax_t cacheLimit = 1024 * mebibyte;
constexpr int usesPerCompiler = 200; // Some compilers leak.

} // namespace

Json toJson(const Compiled& compiled) {
    Json json = toJson(static_cast<const CompileResult&>(compiled));
    json.update({{"timed_out", compiled.timedOut}, {"took", compiled.took}});
    return json;
}

Compiled compiledFromJson(const Json& json) {
    return {compileResultFromJson(json), json.at("timed_out"), json.at("took")};
}

Builder::Builder(unsigned jobs, Path folder, const Path& cacheFolder, Arbiter& arbiter, const RunControl& control,
                 profiling::Profiler* profiler)
    : jobs_(jobs), folder_(std::move(folder)), cache_(cacheFolder), arbiter_(arbiter), control_(control),
      profiler_(profiler) {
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
        cache_.prune(cacheLimit);
    }
}

std::shared_future<Compiled> Builder::submit(Job job) {
    // Variants that differ only in their launch share a compilation, except that OpenCL may compile for a launch.
    const std::pair key(job.device.id,
                        job.spec.language == Language::OpenCl ? Path() : cache_.pathOf(job.device, job.spec));

    const std::scoped_lock lock(mutex_);
    std::erase_if(unfinished_,
                  [](const auto& entry) { return entry.second.wait_for(Nanoseconds()) == std::future_status::ready; });
    if (!key.second.empty() && unfinished_.contains(key)) {
        return unfinished_.at(key);
    }
    const std::string owner = job.kept ? "" : job.device.id;
    const bool urgent = job.urgent;
    profiling::Action action = announce(job);
    Request request(
        [this, job = std::move(job), action = std::move(action)](Compilers& compilers, unsigned number) mutable {
            action.setQueue(number);
            return run(compilers, job, action);
        });
    std::shared_future<Compiled> compiled = unfinished_[key] = request.get_future();
    queue_.emplace(urgent ? queue_.begin() : queue_.end(), owner, std::move(request));
    arrived_.notify_one();
    return compiled;
}

void Builder::abandon(const std::string& device) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(queue_, [&](const auto& entry) { return entry.first == device; });
}

profiling::Action Builder::announce(const Job& job) const {
    if (profiler_ == nullptr || !profiler_->observed()) {
        return {};
    }
    profiling::Action action(profiler_, {.operation = profiling::Operation::Compile, .name = "compile"});
    action.enter(profiling::Schedulable, dumpJson({{"variant", job.name}, {"device", job.device.id}}),
                 std::span(&job.after, job.after != 0 ? 1 : 0));
    return action;
}

Compiled Builder::run(Compilers& compilers, const Job& job, profiling::Action& action) {
    waitOutPause(control_, action);
    action.enter(profiling::Executing);
    const Stopwatch compiling;
    Compiled compiled = compile(compilers, job);
    compiled.took = compiling.elapsed();
    compiled.action = action.id();
    action.enter(compiled.binary ? profiling::Completed : compiled.timedOut ? profiling::Killed : profiling::Failed);
    return compiled;
}

void Builder::work(unsigned number) {
    Compilers compilers;
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, closing_.get_token(), [this] { return !queue_.empty(); }) &&
           !closing_.stop_requested()) {
        Request request = std::move(queue_.front().second);
        queue_.pop_front();
        lock.unlock();
        request(compilers, number);
        lock.lock();
    }
    lock.unlock();
}

Compiled Builder::compile(Compilers& compilers, const Job& job) {
    const auto& [device, spec, sources, limit, name, after, kept, urgent] = job;
    if (auto cached = cache_.find(device, spec); cached && areUnchanged(cached->headers, folder_)) {
        return {std::move(*cached)};
    }
    Compiler& compiler = compilers[device.id];
    for (bool retried = false;;
         retried = true) { // A crash is blamed on the source only if a fresh compiler repeats it.
        try {
            CompileResult result = compileIn(compiler, job);
            if (!result.binary) {
                refuseFullDisk(result.log);
                if (!retried && tellsOfPassingFailure(result.log)) {
                    continue;
                }
            }
            sources->checkUnchanged(); // Or a new text would be cached, and measured, under the old one's hash.
            std::erase_if(result.headers,
                          [this, &job](const auto& header) { return job.sources->holds(folder_ / header.first); });
            cache_.store(device, spec, result);
            stored_ = true;
            return {std::move(result)};
        } catch (const WorkerLost& lost) {
            compiler = {};
            refuseFullDisk(lost.output);
            if (lost.timedOut) {
                return {{.log = "The compiler did not finish within " + formatDuration(limit) + "."}, true};
            }
            if (retried) {
                return {{.log = "The compiler " + lost.cause + ".\n\n" + lost.output}};
            }
        }
    }
}

CompileResult Builder::compileIn(Compiler& compiler, const Job& job) {
    if (!compiler.worker || ++compiler.uses >= usesPerCompiler) {
        compiler = {std::make_unique<Worker>(folder_, closing_.get_token(), Worker::Purpose::Compiling)};
        compiler.worker->setBackground(&arbiter_);
    }
    CompileResult result = compileResultFromJson(compiler.worker->ask(
        {{"do", "compile"}, {"device", toJson(job.device)}, {"kernel", toJson(job.spec)}}, job.limit));
    result.log = abridged(trimmed(result.log), 1 << 15);
    try {
        if (result.binary && !compiler.worker->ask({{"do", "finish"}}, job.limit).at("usable").get<bool>()) {
            compiler = {};
        }
    } catch (const WorkerLost& lost) {
        if (lost.timedOut) {
            throw;
        }
        compiler = {}; // The kernel crashed on dummy data, which proves nothing. Its measurement will tell.
    }
    return result;
}

} // namespace tutti
