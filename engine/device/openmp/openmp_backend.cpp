// The host's cores as one device, whose kernels are functions in shared libraries.
#include "core/files.h"
#include "core/hash.h"
#include "core/process.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/cache_flush.h"
#include "device/host_memory.h"
#include "device/openmp/openmp_compiler.h"
#include "device/program.h"

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <fmt/format.h>
#include <fstream>
#include <sys/utsname.h>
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

class HostKernel : public Kernel {
public:
    explicit HostKernel(const Binary& binary) {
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
    }

    Nanoseconds run(const Launch& /*launch*/, std::span<const Argument> arguments) override {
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

    void setSymbol(const std::string& name, std::span<const std::byte> bytes) override {
        unsigned long room = 0;
        void* address = reinterpret_cast<OpenMpSymbol*>(dlsym(library_.get(), name.c_str()))(&room);
        checkSymbolSize("in argument " + std::to_string(std::stoi(name.substr(name.rfind('_') + 1)) + 1), room,
                        bytes.size());
        std::ranges::copy(bytes, static_cast<std::byte*>(address));
    }

private:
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
};

class HostDevice : public Device {
public:
    std::unique_ptr<Buffer> allocate(std::size_t bytes) override { return std::make_unique<HostBuffer>(bytes); }
    std::unique_ptr<Kernel> load(const Binary& binary) override {
        return binary.isProgram ? loadProgram(binary) : std::make_unique<HostKernel>(binary);
    }
    bool usable() override { return true; }
};

/// The first processor's entries in /proc/cpuinfo.
std::map<std::string, std::string> processorFacts() {
    std::map<std::string, std::string> facts;
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line) && !line.empty();) {
        const std::size_t colon = line.find(':');
        facts[trimmed(line.substr(0, colon))] = trimmed(line.substr(colon + 1));
    }
    return facts;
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
        utsname system{};
        uname(&system);
        const long requested = std::strtol(environmentVariable("OMP_NUM_THREADS").value_or("0").c_str(), nullptr, 10);
        const std::int64_t threads = requested > 0 ? requested : usableCores();
        const auto has = [&](const char* feature) { return features.find(feature) != std::string::npos; };
        return {{.type = DeviceType::Cpu,
                 .name = facts["model name"].empty() ? system.machine : facts["model name"],
                 // -march=native follows the features, and the model for its tuning.
                 .architecture = fmt::format("{}-{:.8}", system.machine,
                                             contentHash(features + facts["cpu family"] + facts["model"])),
                 .driver = runtimeSettings(),
                 .compiler = OpenMpCompiler::version(),
                 .hardware = hostHardware,
                 .memoryBytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)),
                 .limits = {.computeUnits = threads,
                            .vectorBytes = has(" avx512f ") ? 64
                                           : has(" avx ")   ? 32
                                                            : 16,
                            .maxThreadsPerBlock = threads,
                            .maxThreadsDimX = threads,
                            .maxThreadsDimY = threads,
                            .maxThreadsDimZ = threads}}};
    }

    std::unique_ptr<Device> open(std::size_t /*index*/) const override { return std::make_unique<HostDevice>(); }

    std::unique_ptr<Compiler> compiler(const DeviceInfo& /*device*/) const override {
        return std::make_unique<OpenMpCompiler>();
    }
};

} // namespace

const Backend& openMpBackend() {
    static const OpenMpBackend backend;
    return backend;
}

} // namespace tutti
