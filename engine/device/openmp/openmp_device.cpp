#include "device/openmp/openmp_device.h"

#include "core/files.h"
#include "device/cache_flush.h"
#include "device/division.h"
#include "device/host_memory.h"
#include "device/openmp/openmp_compiler.h"
#include "device/program.h"

#include <algorithm>
#include <dlfcn.h>
#include <fmt/format.h>
#include <numeric>
#include <sched.h>
#include <unistd.h>

namespace tutti {
namespace {

class HostBuffer : public Buffer {
public:
    explicit HostBuffer(std::size_t size) : memory_(size) {}

    std::byte* at(std::size_t offset) const { return memory_.data() + offset; }

    void write(std::size_t offset, std::span<const std::byte> bytes) override { std::ranges::copy(bytes, at(offset)); }
    void read(std::size_t offset, std::span<std::byte> bytes) const override {
        std::copy_n(at(offset), bytes.size(), bytes.data());
    }
    void fill(std::size_t offset, std::size_t size, std::byte value) override { std::fill_n(at(offset), size, value); }
    void copy(std::size_t offset, const Buffer& source, std::size_t sourceOffset, std::size_t size) override {
        source.read(sourceOffset, {at(offset), size});
    }
    bool leaveCaches(std::size_t size) override { return flushFromCaches({at(0), size}); }

private:
    HostMemory memory_;
};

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
    HostKernel(const Binary& binary, std::vector<int> cores) : cores_(std::move(cores)) {
        // The loader knows a library by its path, and may keep one after dlclose(), so no path is used twice.
        const TemporaryFolder folder;
        const MemoryFile memory(binary.code);
        const Path path = folder.path() / "kernel.so";
        std::filesystem::create_symlink(memory.path(), path);
        library_.reset(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
        entry_ = library_ ? reinterpret_cast<OpenMpEntry*>(dlsym(library_.get(), binary.entry.c_str())) : nullptr;
        if (entry_ == nullptr) {
            throw Error::failure(fmt::format("cannot load the compiled kernel: {}", dlerror()));
        }
        keepRuntimeLoaded();
        find(setThreads_, "omp_set_num_threads");
        find(threadNumber_, "omp_get_thread_num");
        find(inParallel_, "GOMP_parallel");
        find(setDispatcher_, "tutti_set_dispatcher");
    }

    Nanoseconds run(const Launch& /*launch*/, std::span<const Argument> arguments) override {
        formTeam();
        return call(arguments);
    }

    Nanoseconds call(std::span<const Argument> arguments) const {
        std::vector<void*> addresses(arguments.size());
        std::vector<void*> values(arguments.size());
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (const auto* range = std::get_if<BufferRange>(&arguments[i])) {
                addresses[i] = static_cast<HostBuffer*>(range->buffer)->at(range->offset);
                values[i] = static_cast<void*>(&addresses[i]);
            } else {
                values[i] = const_cast<std::byte*>(std::get<1>(arguments[i]).data());
            }
        }
        const Stopwatch stopwatch;
        entry_(values.data());
        return std::max(stopwatch.elapsed(), Nanoseconds(1));
    }

    bool runWorkgroups(std::span<const Argument> arguments, NextWorkgroup next) override {
        if (setDispatcher_ == nullptr) {
            return false;
        }
        setDispatcher_([](void* own, long count) -> long { return (*static_cast<NextWorkgroup*>(own))(count); }, &next);
        call(arguments);
        setDispatcher_(nullptr, nullptr);
        return true;
    }

    void setSymbol(const std::string& name, std::span<const std::byte> bytes) override {
        unsigned long room = 0;
        void* address = reinterpret_cast<OpenMpSymbol*>(dlsym(library_.get(), name.c_str()))(&room);
        checkSymbolSize("in argument " + std::to_string(std::stoi(name.substr(name.rfind('_') + 1)) + 1), room,
                        bytes.size());
        std::ranges::copy(bytes, static_cast<std::byte*>(address));
    }

private:
    template <typename Function>
    void find(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(dlsym(library_.get(), name));
    }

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

    /// The OpenMP runtime's threads outlive the kernel, so its code must too.
    void keepRuntimeLoaded() const {
        Dl_info runtime{};
        const void* symbol = dlsym(library_.get(), "omp_get_max_threads");
        if (symbol != nullptr && dladdr(symbol, &runtime) != 0) {
            dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
        }
    }

    std::unique_ptr<void, int (*)(void*)> library_{nullptr, dlclose};
    OpenMpEntry* entry_ = nullptr;
    std::vector<int> cores_;
    int (*threadNumber_)() = nullptr;
    void (*inParallel_)(void (*)(void*), void*, unsigned threads, unsigned flags) = nullptr;
    void (*setThreads_)(int) = nullptr;
    void (*setDispatcher_)(long (*)(void*, long), void*) = nullptr;
};

class HostDevice : public Device {
public:
    /// With no cores, it is the whole processor.
    explicit HostDevice(std::vector<int> cores = {}) : cores_(std::move(cores)) {}

    std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return std::make_unique<HostBuffer>(bytes); }
    std::unique_ptr<Kernel> load(const Binary& binary) override {
        return binary.isProgram ? loadProgram(binary) : std::make_unique<HostKernel>(binary, cores_);
    }
    bool usable() override { return true; }
    std::unique_ptr<Division> divide(std::span<const std::int64_t> counts) override;

    void confine() override { bindThreadTo(cores_); }

private:
    std::vector<int> cores_;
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

} // namespace

std::unique_ptr<Device> makeHostDevice() {
    return std::make_unique<HostDevice>();
}

} // namespace tutti
