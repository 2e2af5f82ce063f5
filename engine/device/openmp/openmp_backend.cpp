// The host's cores as one device, whose kernels are functions in shared libraries.
#include "core/error.h"
#include "core/files.h"
#include "core/hash.h"
#include "core/process.h"
#include "device/backends.h"
#include "device/cache_flush.h"
#include "device/division.h"
#include "device/host_memory.h"
#include "device/loaded_code.h"
#include "device/openmp/openmp_compiler.h"
#include "device/openmp/processor.h"

#include <algorithm>
#include <cstring>
#include <fmt/format.h>
#include <numeric>
#include <sched.h>

namespace tutti {
namespace {

struct HostBuffer : Buffer {
    explicit HostBuffer(std::size_t size) : memory(size) {}

    HostMemory memory;
};

std::byte* hostAddressOf(const BufferRange& range) {
    return static_cast<const HostBuffer*>(range.buffer)->memory.data() + range.offset;
}

void bindThreadTo(std::span<const int> cores) {
    cpu_set_t set{};
    for (const int core : cores) {
        CPU_SET(core, &set);
    }
    if (!cores.empty()) {
        sched_setaffinity(0, sizeof set, &set);
    }
}

class HostKernel : public Kernel {
public:
    /// With no cores, OpenMP chooses its threads.
    HostKernel(const LoadedCode& code, const std::string& entry, std::vector<int> cores) : cores_(std::move(cores)) {
        const auto find = [&]<typename Function>(Function*& function, const std::string& name) {
            function = code.find<Function>(name);
        };
        find(entry_, entry);
        if (entry_ == nullptr) {
            throw Error::failure("the compiled kernel lacks its entry, " + entry);
        }
        find(setThreads_, "omp_set_num_threads");
        find(threadNumber_, "omp_get_thread_num");
        find(inParallel_, "GOMP_parallel");
        find(setDispatcher_, "tutti_set_dispatcher");
    }

    Nanoseconds run(std::span<const Argument> arguments) {
        formTeam();
        return call(arguments);
    }

    Nanoseconds call(std::span<const Argument> arguments) const {
        std::vector<void*> addresses(arguments.size());
        std::vector<void*> values(arguments.size());
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (const auto* range = std::get_if<BufferRange>(&arguments[i])) {
                addresses[i] = hostAddressOf(*range);
                values[i] = static_cast<void*>(&addresses[i]);
            } else {
                values[i] = const_cast<std::byte*>(std::get<1>(arguments[i]).data());
            }
        }
        const Stopwatch stopwatch;
        entry_(values.data());
        return std::max(stopwatch.elapsed(), Nanoseconds(1));
    }

    bool runWorkgroups(std::span<const Argument> arguments, const NextWorkgroup& next) override {
        if (setDispatcher_ == nullptr) {
            return false;
        }
        setDispatcher_(
            [](const void* own, long count) -> long { return (*static_cast<const NextWorkgroup*>(own))(count); },
            &next);
        call(arguments);
        setDispatcher_(nullptr, nullptr);
        return true;
    }

private:
    /// Gives this thread's OpenMP team a thread for each core. Unbound ones can land on one core and stay there.
    void formTeam() {
        thread_local std::vector<int> formed;
        if (cores_.empty() || cores_ == formed || setThreads_ == nullptr || inParallel_ == nullptr) {
            return;
        }
        formed = cores_;
        setThreads_(static_cast<int>(cores_.size()));
        inParallel_(
            [](void* own) {
                const auto& kernel = *static_cast<HostKernel*>(own);
                const int number = kernel.threadNumber_();
                bindThreadTo(std::span(kernel.cores_).subspan(number, number > 0 ? 1 : 0));
            },
            this, cores_.size(), 0);
    }

    OpenMpEntry* entry_ = nullptr;
    std::vector<int> cores_;
    int (*threadNumber_)() = nullptr;
    void (*inParallel_)(void (*)(void*), void*, unsigned threads, unsigned flags) = nullptr;
    void (*setThreads_)(int) = nullptr;
    void (*setDispatcher_)(long (*)(const void*, long), const void*) = nullptr;
};

class HostModule : public Module {
public:
    HostModule(const Binary& binary, const std::vector<int>& cores) : code_(binary.code) {
        for (const std::string& entry : binary.entries) {
            kernels_.emplace_back(code_, entry, cores);
        }
    }

    Kernel& kernel(std::size_t entry) override { return kernels_.at(entry); }

    void setSymbol(const std::string& name, std::span<const std::byte> bytes) override {
        unsigned long room = 0;
        void* address = code_.find<OpenMpSymbol>(name)(&room);
        checkSymbolSize("in argument " + std::to_string(std::stoi(name.substr(name.rfind('_') + 1)) + 1), room,
                        bytes.size());
        std::ranges::copy(bytes, static_cast<std::byte*>(address));
    }

private:
    LoadedCode code_;
    std::vector<HostKernel> kernels_;
};

/// It has no state, and the thread that calls it does the work at once.
class HostQueue : public Queue {
public:
    QueueEvent write(const BufferRange& to, const std::byte* from) override {
        std::copy_n(from, to.size, hostAddressOf(to));
        return QueueEvent();
    }
    QueueEvent read(const BufferRange& from, std::byte* to) override {
        std::copy_n(hostAddressOf(from), from.size, to);
        return QueueEvent();
    }
    QueueEvent fill(const BufferRange& range, std::byte value) override {
        std::memset(hostAddressOf(range), std::to_integer<int>(value), range.size);
        return QueueEvent();
    }
    QueueEvent copy(const BufferRange& to, const BufferRange& from) override { return read(from, hostAddressOf(to)); }

    QueueEvent launch(std::span<const KernelCall> calls) override {
        Nanoseconds time{};
        for (const KernelCall& call : calls) {
            time += static_cast<HostKernel*>(call.kernel)->run(call.arguments);
        }
        return QueueEvent(time);
    }

    bool leaveCaches(const BufferRange& range) override { return flushFromCaches({hostAddressOf(range), range.size}); }
};

class HostDevice : public Device {
public:
    /// With no cores, it is the whole processor.
    explicit HostDevice(std::vector<int> cores = {}) : cores_(std::move(cores)) {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return std::make_unique<HostBuffer>(bytes); }
    std::unique_ptr<Module> load(const Binary& binary) override { return std::make_unique<HostModule>(binary, cores_); }
    Queue& queue() override { return queue_; }
    std::unique_ptr<Queue> openQueue() override { return std::make_unique<HostQueue>(); }
    bool usable() override { return true; }
    std::uintptr_t addressOf(const BufferRange& range) override {
        return reinterpret_cast<std::uintptr_t>(hostAddressOf(range));
    }
    std::unique_ptr<Division> divide(std::span<const std::int64_t> counts) override;

    void confine() override { bindThreadTo(cores_); }

private:
    std::vector<int> cores_;
    HostQueue queue_;
};

class CoreSets : public Division {
public:
    explicit CoreSets(std::span<const std::int64_t> counts) : Division({counts.begin(), counts.end()}) {}

    // OMP_NUM_THREADS can give the device more units than cores, which then take turns.
    std::unique_ptr<Device> open(std::size_t part, int /*priority*/) override {
        std::vector<int> cores;
        if (!granted.empty() && !usable_.empty()) {
            const std::int64_t first = std::reduce(granted.data(), &granted.at(part));
            for (std::int64_t unit = first; unit < first + granted[part]; ++unit) {
                cores.push_back(usable_[unit % usable_.size()]);
            }
        }
        return std::make_unique<HostDevice>(cores);
    }

private:
    std::vector<int> usable_ = usableCoreNumbers();
};

std::unique_ptr<Division> HostDevice::divide(std::span<const std::int64_t> counts) {
    return std::make_unique<CoreSets>(counts);
}

/// The settings that change how the OpenMP runtime behaves, and so the times.
std::string runtimeSettings() {
    std::string text = "OpenMP";
    for (const char* name : {"OMP_NUM_THREADS", "OMP_PROC_BIND", "OMP_PLACES", "OMP_SCHEDULE", "OMP_WAIT_POLICY"}) {
        if (const auto value = environmentVariable(name)) {
            text += fmt::format(" {}={}", name, *value);
        }
    }
    return text;
}

class OpenMpBackend : public Backend {
public:
    std::vector<DeviceInfo> list() const override {
        auto facts = processorFacts();
        const std::string features = facts["flags"] + facts["Features"] + " ";
        const long requested = std::strtol(environmentVariable("OMP_NUM_THREADS").value_or("0").c_str(), nullptr, 10);
        const std::int64_t threads = requested > 0 ? requested : usableCores();
        const auto has = [&](const char* feature) { return features.find(feature) != std::string::npos; };
        return {{.type = DeviceType::Cpu,
                 .name = facts["model name"].empty() ? processorFamily() : facts["model name"],
                 // -march=native follows the features, and the model for its tuning.
                 .architecture = fmt::format("{}-{:.8}", processorFamily(),
                                             contentHash(features + facts["cpu family"] + facts["model"])),
                 .driver = runtimeSettings(),
                 .hardware = hostHardware,
                 .memoryBytes = hostMemoryBytes(),
                 .limits = {.computeUnits = threads,
                            .vectorBytes = has(" avx512f ") ? 64
                                           : has(" avx ")   ? 32
                                                            : 16,
                            .maxThreadsPerBlock = threads,
                            .maxThreadsDimX = threads,
                            .maxThreadsDimY = threads,
                            .maxThreadsDimZ = threads}}};
    }

    Capabilities capabilities(const DeviceInfo& /*device*/) const override {
        return {.callsHostFunctions = true,
                .codeFits = Capabilities::CodeFits::SameFeatures,
                .partsName = "sets of cores",
                .unitsVariable = "OMP_NUM_THREADS",
                .pipeTicksPerMillisecond = 1};
    }

    std::unique_ptr<Device> open(std::size_t /*index*/) const override { return std::make_unique<HostDevice>(); }

    std::string compilerOf(const DeviceInfo& device) const override {
        const std::string target = targetOption(device);
        return OpenMpCompiler::version() + (target == nativeTarget ? "" : "; " + target);
    }

    std::unique_ptr<Compiler> compiler(const DeviceInfo& device) const override {
        return std::make_unique<OpenMpCompiler>(targetOption(device));
    }
};

} // namespace

const Backend& openMpBackend() {
    static const OpenMpBackend backend;
    return backend;
}

} // namespace tutti
