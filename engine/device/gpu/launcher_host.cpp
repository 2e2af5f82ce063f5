#include "device/gpu/launcher_host.h"

#include "core/error.h"
#include "core/lists.h"
#include "device/gpu/gpu_device.h"
#include "device/launch_limits.h"
#include "device/loaded_code.h"

#include <fmt/format.h>
#include <utility>

namespace tutti::gpu {
namespace {

std::vector<void*> pointersTo(std::vector<Bytes>& values) {
    return listOf<void*>(values, [](Bytes& value) { return value.data(); });
}

} // namespace

class LauncherHost::Loaded : public Launcher {
public:
    Loaded(LauncherHost& host, const Binary& binary)
        : host_(host), code_(binary.code), entry_(code_.find<LauncherEntry>(binary.entries.at(0))),
          symbolsEntry_(code_.find<SymbolsEntry>(binary.entries.at(1))) {
        if (entry_ == nullptr || symbolsEntry_ == nullptr) {
            throw Error::failure("the compiled launcher lacks its entry");
        }
    }

    void setSymbols(std::vector<Bytes> values) override {
        if (const char* error = values.empty() ? nullptr : symbolsEntry_(pointersTo(values).data())) {
            throw Error::failure(fmt::format("cannot write to the launcher's symbols: {}", error));
        }
    }

    Nanoseconds run(std::span<const Argument> arguments) override {
        host_.waitUntilIdle();
        return call(arguments);
    }

    void enqueue(std::span<const Argument> arguments) override { check(start(arguments)); }

    LauncherCall measure(std::span<const Argument> arguments) override {
        ActivityLog* log = host_.log();
        if (log == nullptr) {
            LauncherCall timed{run(arguments)};
            timed.kernels = listOf(shapes_, [](const Launch& launch) { return SeenKernel{.launch = launch}; });
            timed.note = "It was timed by the host's clock, which adds its host code and about 10 µs, because " +
                         host_.whyUnwatched_ + ".";
            return timed;
        }
        host_.waitUntilIdle();
        log->begin();
        try {
            host_.closeGate(gated_ ? launches_ : 0);
            call(arguments);
        } catch (...) {
            log->end();
            throw;
        }
        std::vector<Activity> work = log->end();
        const Nanoseconds opened = takeGates(work);
        if (work.empty()) {
            throw Error::failure("the launcher launched nothing on the GPU");
        }
        const Nanoseconds start = std::ranges::min(work, {}, &Activity::start).start;
        if (start.count() == 0) {
            throw Error::failure("CUPTI ran out of memory for the launcher's times");
        }
        // A gate that holds back only some of its streams would lengthen the span.
        gated_ = gated_ && start >= opened;
        launches_ = work.size();
        return callOf(std::move(work));
    }

private:
    /// Removes them, and returns when the last one ended.
    static Nanoseconds takeGates(std::vector<Activity>& work) {
        Nanoseconds opened{};
        std::erase_if(work, [&](const Activity& activity) {
            const bool isGate = activity.kernel && activity.kernel->name == gateKernel;
            opened = isGate ? std::max(opened, activity.end) : opened;
            return isGate;
        });
        return opened;
    }

    /// Throws through the launcher, whose own check of the error would not name the limit, and might end the process.
    static void watch(void* watcher, const unsigned long* sizes) {
        Loaded& loaded = *static_cast<Loaded*>(watcher);
        const Launch& launch = loaded.shapes_.emplace_back(
            Launch{{sizes[0], sizes[1], sizes[2]}, {sizes[3], sizes[4], sizes[5]}, 3, sizes[6]});
        if (const auto passed = limitPassedBy(launch, {}, loaded.host_.device_)) {
            throw Error::failure(
                fmt::format("the launcher cannot launch a kernel with {}: {}", launch.describe(), *passed));
        }
    }

    /// Returns the text of its error, or null.
    const char* start(std::span<const Argument> arguments) {
        std::vector<Bytes> values = listOf(arguments, [](const Argument& argument) {
            const auto* range = std::get_if<BufferRange>(&argument);
            return std::get<Bytes>(range != nullptr ? scalarArgument(addressOf(*range)) : argument);
        });
        std::vector<void*> pointers = pointersTo(values);
        shapes_.clear();
        const char* error = entry_(pointers.data(), watch, this);
        host_.driver_.activate(host_.ordinal_); // It may have chosen another device.
        return error;
    }

    void check(const char* error) const {
        if (error != nullptr) {
            throw Error::failure(fmt::format("the launcher failed: {}{}", error, hintOnLaunch()));
        }
    }

    Nanoseconds call(std::span<const Argument> arguments) {
        const Stopwatch stopwatch;
        const char* error = start(arguments);
        host_.waitUntilIdle();
        check(error);
        return stopwatch.elapsed();
    }

    std::string hintOnLaunch() const {
        if (shapes_.empty()) {
            return {};
        }
        const Launch& launch = shapes_.back();
        const DeviceLimits& limits = host_.device_.limits;
        std::string hint = ". Its last launch had " + launch.describe();
        if (std::cmp_greater(launch.sharedBytes, limits.maxSharedBytesPerBlock)) {
            return hint +
                   fmt::format(". For more than {} bytes, it must raise the kernel's limit with cudaFuncSetAttribute",
                               limits.maxSharedBytesPerBlock);
        }
        if (const std::size_t each = limits.maxRegistersPerBlock / std::max<std::size_t>(launch.threadsPerBlock(), 1);
            std::cmp_less(each, limits.maxRegistersPerThread)) {
            hint +=
                fmt::format(", which leaves a thread {} of a block's {} registers", each, limits.maxRegistersPerBlock);
        }
        return hint;
    }

    LauncherHost& host_;
    LoadedCode code_;
    LauncherEntry* entry_;
    SymbolsEntry* symbolsEntry_;
    std::vector<Launch> shapes_; ///< Of the latest call's <<<...>>>.
    std::size_t launches_ = 1;   ///< With the copies and fills, in the latest sample.
    bool gated_ = true;
};

LauncherHost::LauncherHost(const Driver& driver, int ordinal)
    : driver_(driver), ordinal_(ordinal), device_(driver.describeDevices().at(ordinal)) {}

std::unique_ptr<Launcher> LauncherHost::load(const Binary& binary) {
    return std::make_unique<Loaded>(*this, binary);
}

ActivityLog* LauncherHost::log() {
    if (!log_) {
        try {
            ActivityLog& opened = driver_.activityLog();
            opened.begin();
            opened.end();
            log_ = &opened;
        } catch (const Error& error) {
            log_ = nullptr;
            whyUnwatched_ = error.cause();
        }
    }
    return *log_;
}

void LauncherHost::closeGate(std::size_t launches) {
    constexpr std::size_t launchesPerGate = 2; // A launch that is watched takes the host longer.
    constexpr std::size_t mostGates = 200;
    if (launches == 0) {
        return;
    }
    if (gate_ == nullptr) {
        gateModule_ = driver_.load(driver_.timerCode(ordinal_));
        gateOpened_ = driver_.makeEvent(0);
        driver_.check(driver_.findFunction(&gate_, gateModule_.get(), gateKernel), "find the timer's kernel");
    }
    std::array<void*, 1> noArguments{};
    for (std::size_t gates = std::min(launches / launchesPerGate + 2, mostGates); gates > 0; --gates) {
        driver_.check(driver_.launch(gate_, 1, 1, 1, 1, 1, 1, 0, nullptr, noArguments.data(), nullptr),
                      "start the timer");
    }
    driver_.check(driver_.recordEvent(gateOpened_.get(), nullptr), "start the timer");
    driver_.holdAllUntil(gateOpened_.get());
}

} // namespace tutti::gpu
