#include "partition/on_device/own_kernels.h"

#include "device/backends.h"
#include "device/built_in.h"
#include "partition/simulation/assessment.h"

#include <bit>

namespace tutti {
namespace {

// The sink is never written, but a compiler cannot know that.
constexpr std::string_view ownSourceForGrids = R"(
KERNEL void stand_in(GLOBAL float* sink, long workgroups, long rounds) {
    float a = THREAD(0, x), b = a + 1, c = a + 2, d = a + 3;
    for (long left = rounds; left > 0; left -= 65536) {
        const int now = left < 65536 ? (int)left : 65536;
        for (int i = 0; i < now; i++) a = a * 0.75f + 1, b = b * 0.75f + 1, c = c * 0.75f + 1, d = d * 0.75f + 1;
    }
    if (a + b + c + d < 0) *sink = a;
}

KERNEL void copy_probe(GLOBAL const float4* from, GLOBAL float4* to) {
    const unsigned long first = BLOCK(0, x) * THREADS(0, x) * 4 + THREAD(0, x);
    float4 held[4];
    for (int i = 0; i < 4; i++) held[i] = from[first + i * THREADS(0, x)];
    for (int i = 0; i < 4; i++) to[first + i * THREADS(0, x)] = held[i];
}

KERNEL void read_probe(GLOBAL const float4* from, GLOBAL float* sink) {
    const unsigned long first = BLOCK(0, x) * 256 * 32 + THREAD(0, x);
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 32; i++) sum += from[first + i * 256].x;
    if (sum < 0) *sink = sum;
})";

constexpr std::string_view ownSourceForHost = R"(
#include <tutti/workgroups.h>
void stand_in(float* sink, long workgroups, long rounds) {
    for_each_workgroup(group, workgroups) {
        float a = group;
        for (long i = 0; i < rounds; i++) a = a * 0.75f + 1;
        if (a < 0) *sink = a;
    }
})";

constexpr std::size_t probeBlock = 256;

} // namespace

std::size_t OwnKernels::copiedBytes(const DeviceInfo& device) {
    return 2 * std::min<std::uint64_t>(std::bit_floor(device.memoryBytes / 32), 512 * mebibyte);
}

Module& OwnKernels::moduleOn(Device& part) {
    if (!code_) {
        KernelSpec spec{.language = findBackend(info_.backend).languages.front()};
        const bool onHost = !usesGrid(spec.language);
        if (onHost) {
            spec.arguments = {{.name = "sink", .access = Access::ReadWrite},
                              {.name = "workgroups", .type = ElementType::Int64},
                              {.name = "rounds", .type = ElementType::Int64}};
        }
        spec.addStep("stand_in");
        if (!onHost) {
            spec.addStep("copy_probe").addStep("read_probe");
        }
        const CompileResult compiled =
            compileBuiltIn(*makeCompiler(info_), spec, onHost ? ownSourceForHost : ownSourceForGrids);
        if (!compiled.binary) {
            throw Error::failure("cannot compile Tutti's own kernels:\n" + compiled.log);
        }
        code_ = *compiled.binary;
        sink_ = device_.allocate(sizeof(float));
    }
    std::unique_ptr<Module>& module = modules_[&part];
    if (!module) {
        module = part.load(*code_);
    }
    return *module;
}

void OwnKernels::leaveParts() {
    std::erase_if(modules_, [this](const auto& entry) { return entry.first != &device_; });
}

KernelCall OwnKernels::probe(Probe probe, Device& part) {
    if (probe == Probe::Empty) {
        return arithmetic({.workgroups = 1}, 0, part);
    }
    Module& module = moduleOn(part);
    // The read has bytes of its own, so that it finds none of them in the cache when it runs beside the copy.
    const std::size_t bytes = copiedBytes(info_);
    if (!streamed_) {
        streamed_ = device_.allocate(2 * bytes);
        device_.queue().fill({streamed_.get(), 0, 2 * bytes}, std::byte{0x3f}).wait();
    }
    const BufferRange all{streamed_.get(), 0, 2 * bytes};
    if (probe == Probe::Copy) {
        return {&module.kernel(1),
                {.grid = {bytes / 2 / 64 / probeBlock, 1, 1}, .block = {probeBlock, 1, 1}},
                {all.part(0, bytes / 2), all.part(bytes / 2, bytes / 2)}};
    }
    return {&module.kernel(2),
            {.grid = {bytes / 512 / probeBlock, 1, 1}, .block = {probeBlock, 1, 1}},
            {all.part(bytes, bytes), BufferRange{sink_.get(), 0, sizeof(float)}}};
}

KernelCall OwnKernels::arithmetic(const partition::Kernel& kernel, std::int64_t rounds, Device& part) {
    KernelCall call{&moduleOn(part).kernel(0)};
    call.launch.grid[0] = kernel.workgroups;
    // A core runs one workgroup at a time whatever its size, and PoCL would compile again for each size.
    if (info_.type != DeviceType::Cpu) {
        call.launch.block[0] = std::min(kernel.workgroupSize, info_.limits.maxThreadsPerBlock);
        if (findBackend(info_.backend).languages.front() != Language::OpenCl) {
            call.launch.sharedBytes = std::min(kernel.localBytes, info_.limits.maxDynamicSharedBytesPerBlock);
        }
    }
    call.arguments = {BufferRange{sink_.get(), 0, sizeof(float)}, scalarArgument(kernel.workgroups),
                      scalarArgument(rounds)};
    return call;
}

std::int64_t OwnKernels::roundsFor(const partition::Kernel& kernel, Time wanted) {
    const auto timeOf = [this](const partition::Kernel& shape, std::int64_t rounds) {
        const KernelCall call = arithmetic(shape, rounds, device_);
        const Nanoseconds first = device_.queue().launch({&call, 1}).duration();
        return static_cast<double>(std::min(first, device_.queue().launch({&call, 1}).duration()).count());
    };
    // What an empty launch takes is no work of the kernel's.
    const double empty = timeOf({.workgroups = 1}, 0);
    // A CPU's trial has one workgroup too, so there the two could differ only by a wait for a core.
    const double idle = info_.type == DeviceType::Cpu ? empty : timeOf(kernel, 0);
    const double missing = static_cast<double>(wanted) + empty - idle;
    if (missing <= 0) {
        return 0;
    }
    // A trial must be long enough for the timer, but need not be as long as the kernel.
    const double enough = std::clamp(missing / 2, 10e3, 2e6);
    // On a busy CPU, the wait for a core can pass for work. Unlike work, it does not double with the rounds.
    const auto isWork = [&](std::int64_t rounds, double gained) {
        return info_.type != DeviceType::Cpu || std::abs((timeOf(kernel, 2 * rounds) - idle) / gained - 2) < 0.3;
    };
    for (std::int64_t rounds = 16;; rounds *= 4) {
        const double gained = timeOf(kernel, rounds) - idle;
        if ((gained >= enough && isWork(rounds, gained)) || rounds > 1 << 28) {
            return std::llround(std::min(static_cast<double>(rounds) * missing / std::max(gained, 1.0), 1e18));
        }
    }
}

KernelCall OwnKernels::standIn(const partition::Gpu& gpu, const partition::Kernel& kernel, Device& part) {
    if (info_.type == DeviceType::Cpu) { // A core has a workgroup to itself, so one trial serves for all kernels.
        constexpr Time trial = 4'000'000;
        const auto rounds = static_cast<double>(knownRoundsFor({.workgroups = 1}, trial));
        return arithmetic(kernel, std::llround(rounds * static_cast<double>(kernel.work) / trial), part);
    }
    return arithmetic(kernel, knownRoundsFor(kernel, timeAlone(gpu, kernel, gpu.units)), part);
}

std::int64_t OwnKernels::knownRoundsFor(const partition::Kernel& kernel, Time wanted) {
    const std::array key{kernel.workgroups, kernel.workgroupSize, kernel.localBytes, wanted};
    if (!rounds_.contains(key)) {
        rounds_.emplace(key, roundsFor(kernel, wanted));
    }
    return rounds_.at(key);
}

} // namespace tutti
