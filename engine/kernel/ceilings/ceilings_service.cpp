#include "kernel/ceilings/ceilings_service.h"

#include "core/cache.h"
#include "core/checked_file.h"
#include "core/hash.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "core/text.h"
#include "device/backends.h"
#include "device/built_in.h"
#include "kernel/ceilings/ceiling_kernels.h"
#include "worker/cpu_watch.h"
#include "worker/worker.h"

#include <cmath>
#include <fmt/format.h>
#include <numbers>

namespace tutti {
namespace {

using namespace std::chrono_literals;

struct MeasureCeilings {
    using Reply = Ceilings;
    DeviceInfo device;

    TUTTI_FIELDS(device)
};

/// The entries are `functions`, and then the source's arithmetic kernels.
CompileResult compileCeilings(const DeviceInfo& device, const CeilingSource& source,
                              std::vector<std::string> functions) {
    KernelSpec spec{.language = source.language};
    if (source.language == Language::C) {
        spec.options = {"-ffp-contract=fast"};
    }
    spec.arguments = {{.name = "data", .access = Access::ReadWrite},
                      {.name = "bytes", .type = ElementType::Int64},
                      {.name = "passes", .type = ElementType::Int64}};
    append(functions, listOf(source.kernels, &CeilingKernel::function));
    for (const std::string& function : functions) {
        spec.addStep(function);
    }
    return functions.empty() ? CompileResult() : compileBuiltIn(*makeCompiler(device), spec, source.text);
}

/// Runs the kernels on one buffer.
class CeilingRunner {
public:
    /// A CPU is measured with plain C, whichever back end it is reached by.
    explicit CeilingRunner(const DeviceInfo& measured)
        : measured_(measured), runner_(onCpu() ? hostDevice() : measured), device_(openDevice(runner_)),
          source_(plainCeilingKernels(measured)) {
        // No device has more than a few megabytes of cache for each compute unit.
        const auto wanted =
            std::clamp<std::uint64_t>(measured.limits.computeUnits * 12 * mebibyte, 256 * mebibyte, 4096 * mebibyte);
        bytes_ = wholeTiles(static_cast<double>(std::min(wanted, runner_.memoryBytes / 8)));
        buffer_ = device_->allocate(bytes_);
    }

    Ceilings measure() {
        const std::vector<std::string> moving{"tutti_empty", "tutti_write", "tutti_read", "tutti_copy", "tutti_update"};
        CompileResult plain = compileCeilings(runner_, source_, moving);
        if (!plain.binary && source_.language == Language::OpenCl) {
            std::erase_if(source_.kernels, [](const CeilingKernel& kernel) { return kernel.type == "float64"; });
            plain = compileCeilings(runner_, source_, moving);
        }
        if (!plain.binary) {
            throw Error::failure("the kernels that measure them do not compile:\n" + plain.log);
        }
        module_ = device_->load(*plain.binary);

        Ceilings ceilings;
        for (const Stopwatch warming; warming.elapsed() < 100ms;) { // It also gives the buffer its pages and contents.
            time(Write, bytes_, 1, bytes_ / source_.tileBytes);
        }
        CpuWatch watch;
        watch.begin();
        measureBandwidths(ceilings);
        ceilings.arithmetic = measureArithmetic(moving.size());
        ceilings.disturbed = onCpu() && watch.neighbours() != Neighbours::Quiet;
        std::vector<Nanoseconds> launches(101);
        std::ranges::generate(launches, [this] { return time(Empty, 0, 0, 1, Batching::Allowed); });
        ceilings.launch = quantile(launches, 0.25);

        source_ = tensorCeilingKernels(measured_);
        if (const CompileResult tensor = compileCeilings(runner_, source_, {}); tensor.binary) {
            module_ = device_->load(*tensor.binary); // A compiler that is too old leaves the tensor cores unknown.
            ceilings.tensorCores = measureArithmetic(0);
        }
        return ceilings;
    }

private:
    enum Entry : std::uint8_t { Empty, Write, Read, Copy, Update };

    bool onCpu() const { return measured_.hardware == hostHardware; }

    std::uint64_t wholeTiles(double bytes) const {
        const std::uint64_t pair = 2 * source_.tileBytes;
        return std::max(static_cast<std::uint64_t>(bytes) / pair, std::uint64_t{1}) * pair;
    }

    Nanoseconds time(std::size_t entry, std::uint64_t bytes, std::uint64_t passes, std::size_t blocks,
                     Batching batching = Batching::Never) {
        const KernelCall call{&module_->kernel(entry),
                              {.grid = {blocks, 1, 1}, .block = {std::max<std::size_t>(source_.blockThreads, 1), 1, 1}},
                              {BufferRange{buffer_.get(), 0, bytes_}, scalarArgument(bytes), scalarArgument(passes)}};
        return std::max(device_->queue().measure({&call, 1}, batching), 1ns);
    }

    /// Work for each nanosecond, in the best of some runs. Whatever else happens on the machine can only slow a run.
    template <typename Run>
    static double bestRate(double work, int runs, Run run) {
        Nanoseconds shortest = Nanoseconds::max();
        for (int i = 0; i < runs; ++i) {
            shortest = std::min(shortest, run());
        }
        return work / static_cast<double>(shortest.count());
    }

    double bandwidth(Entry entry, std::uint64_t bytes, int runs) {
        // A run must be long beside its launch.
        const std::uint64_t least = onCpu() ? 64 * mebibyte * measured_.limits.computeUnits : bytes_;
        const std::uint64_t passes = std::max<std::uint64_t>(least / bytes, 1);
        const std::size_t blocks = passes * bytes / source_.tileBytes / (entry == Copy ? 2 : 1);
        return bestRate(static_cast<double>(passes * bytes * (entry == Update ? 2 : 1)), runs,
                        [&] { return time(entry, bytes, passes, blocks); });
    }

    void measureBandwidths(Ceilings& ceilings) {
        const double smallest = static_cast<double>(measured_.limits.computeUnits) * (onCpu() ? 16'384 : 32'768);
        for (int step = 0; smallest * std::pow(std::numbers::sqrt2, step) < static_cast<double>(bytes_) / 2; ++step) {
            const std::uint64_t bytes = wholeTiles(smallest * std::pow(std::numbers::sqrt2, step));
            ceilings.bandwidths[bytes] = std::max(bandwidth(Read, bytes, 4), bandwidth(Update, bytes, 4));
        }
        for (const Entry entry : {Read, Write, Copy, Update}) {
            ceilings.bandwidths[bytes_] = std::max(ceilings.bandwidths[bytes_], bandwidth(entry, bytes_, 6));
        }
    }

    std::map<std::string, double> measureArithmetic(std::size_t firstEntry) {
        const std::size_t blocks = onCpu() ? 1 : 16 * measured_.limits.computeUnits;
        std::map<std::string, double> rates;
        for (std::size_t place = 0; place < source_.kernels.size(); ++place) {
            const CeilingKernel& kernel = source_.kernels[place];
            std::uint64_t passes = 4;
            const auto run = [&] { return time(firstEntry + place, bytes_, passes, blocks); };
            while (std::min(run(), run()) < 2ms && passes < (1U << 28)) {
                passes *= 2;
            }
            rates[kernel.type] = bestRate(kernel.operations * static_cast<double>(passes * blocks), 10, run);
        }
        return rates;
    }

    DeviceInfo measured_;
    DeviceInfo runner_;
    std::unique_ptr<Device> device_;
    CeilingSource source_;
    std::uint64_t bytes_ = 0;
    std::unique_ptr<Buffer> buffer_;
    std::unique_ptr<Module> module_;
};

/// Machines that share a home folder have a file each.
Path cacheFileFor(const DeviceInfo& device) {
    const std::string named = environmentVariable(ceilingsVariable).value_or("off");
    const std::string key = dumpJson({hostName(), device.hardware, device.backend, device.name, device.architecture,
                                      device.driver, device.limits.computeUnits, device.memoryBytes, usableCores(),
                                      plainCeilingKernels(device).text, tensorCeilingKernels(device).text});
    return (named == "off" ? cacheFolder("ceilings") : Path(named)) / contentHash(key);
}

} // namespace

Ceilings measuredCeilings(const DeviceInfo& device, Remeasure remeasure, Arbiter& arbiter,
                          const std::stop_token& stop) {
    const Path file = cacheFileFor(device);
    std::optional<Ceilings> known;
    if (const std::optional<std::string> text = readCheckedFile(file)) {
        known = ceilingsFromJson(Json::parse(*text));
    }
    if (known && !known->disturbed && remeasure == Remeasure::IfMissing) {
        return *known;
    }
    Ceilings ceilings;
    try {
        const TemporaryFolder folder;
        Worker worker(folder.path(), stop);
        const Arbiter::Turn turn(arbiter, device.hardware, stop);
        const Arbiter::Quiet quiet(arbiter, device.hardware);
        ceilings = worker.ask(MeasureCeilings{device});
    } catch (const WorkerLost& lost) {
        throw Error::failure(trimmed(fmt::format("the worker that measures them {}\n{}", lost.cause, lost.output)));
    }
    if (known) {
        ceilings.raiseTo(*known);
    }
    try {
        writeCheckedFile(file, dumpJson(toJson(ceilings)));
    } catch (const std::exception&) {
        return ceilings; // The cache would only have saved time.
    }
    return ceilings;
}

void addCeilingsService(Services& services) {
    services.on<MeasureCeilings>(
        [](const MeasureCeilings& request) { return CeilingRunner(request.device).measure(); });
}

} // namespace tutti
