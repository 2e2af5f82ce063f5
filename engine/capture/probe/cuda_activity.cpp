// Turns CUPTI's activity records into the log's.
#include "capture/probe/cuda_api.h"
#include "core/lists.h"

#include <atomic>

namespace tutti::probe {
namespace {

using Kind = Activity::Kind;

constexpr std::size_t bufferWords = 1 << 17;
std::atomic<int> buffersLent = 0;
std::atomic<int> buffersReturned = 0;

/// Frameworks make these calls by the thousand, and they take no time.
bool isNoise(std::string_view call) {
    return isAnyOf(call, {"cudaGetDevice",
                          "cudaSetDevice",
                          "cudaGetLastError",
                          "cudaPeekAtLastError",
                          "cudaGetDeviceCount",
                          "cudaStreamIsCapturing",
                          "cudaStreamGetCaptureInfo",
                          "cudaDeviceGetAttribute",
                          "cudaFuncGetAttributes",
                          "cudaFuncSetAttribute",
                          "cudaThreadExchangeStreamCaptureMode",
                          "cuCtxGetCurrent",
                          "cuCtxSetCurrent",
                          "cuCtxGetDevice",
                          "cuCtxPushCurrent",
                          "cuCtxPopCurrent",
                          "cuDevicePrimaryCtxGetState",
                          "cuDeviceGetAttribute",
                          "cuDeviceGetCount",
                          "cuGetProcAddress",
                          "cuPointerGetAttribute",
                          "cuPointerGetAttributes",
                          "cuKernelGetAttribute",
                          "cuKernelSetAttribute",
                          "cuKernelGetName",
                          "cuKernelGetFunction",
                          "cuFuncGetAttribute",
                          "cuFuncSetAttribute",
                          "cuStreamIsCapturing",
                          "cuStreamGetCaptureInfo",
                          "cuTensorMapEncodeTiled"}) ||
           call.find("Occupancy") != std::string_view::npos;
}

/// Without endings such as _v2 and _ptsz. Those that are noise are empty.
struct CallNames {
    static std::vector<std::string_view> in(cupti::Domain domain) {
        return listOf(lasting<Cupti>().namesIn(domain), [](std::string_view name) {
            name = name.substr(0, name.find('_'));
            return isNoise(name) ? std::string_view() : name;
        });
    }

    std::vector<std::string_view> driver = in(cupti::Driver);
    std::vector<std::string_view> runtime = in(cupti::Runtime);
};

std::string cudaDevice(std::uint32_t ordinal) {
    return "cuda:" + std::to_string(ordinal);
}

Activity spanOf(Kind kind, std::uint64_t start, std::uint64_t end, std::uint64_t queue, std::uint64_t correlation) {
    return {kind, static_cast<Time>(start), static_cast<Time>(end), queue, correlation};
}

void logRecord(const cupti::KernelRecord& record) {
    const cuda::KernelActivity& head = record.head;
    const auto& [device, context, stream] = head.deviceContextAndStream;
    Activity kernel = spanOf(Kind::Kernel, head.start, head.end, stream, head.localMemoryAndCorrelation[2]);
    std::ranges::copy(head.grid, kernel.grid.begin());
    std::ranges::copy(head.block, kernel.block.begin());
    kernel.registers = head.registers;
    kernel.sharedBytes = head.staticSharedBytes + head.dynamicSharedBytes;
    kernel.localBytes = head.localMemoryAndCorrelation[0];
    kernel.graph = record.graph;
    if (head.end != 0) { // It has none if it was still running when the program ended.
        logActivity(kernel, head.name != nullptr ? head.name : "", cudaDevice(device));
    }
}

void logRecord(const cupti::CopyRecord& record, std::uint32_t correlation) {
    using enum profiling::CopyKind;
    // CUPTI counts arrays apart from other memory of the device.
    constexpr std::array directions{DeviceToDevice, HostToDevice,   DeviceToHost,   HostToDevice,   DeviceToHost,
                                    DeviceToDevice, DeviceToDevice, DeviceToDevice, DeviceToDevice, HostToHost};
    const bool fills = record.kind == cupti::Fill;
    Activity copy = spanOf(fills ? Kind::Fill : Kind::Copy, record.start, record.end, record.stream, correlation);
    copy.bytes = record.bytes;
    if (!fills && record.direction < directions.size()) {
        copy.direction = directions[record.direction];
    }
    if (record.end != 0) {
        logActivity(copy, {}, cudaDevice(record.device));
    }
}

void logRecord(const cupti::CallRecord& record) {
    const CallNames& all = lasting<CallNames>();
    const std::vector<std::string_view>& names = record.kind == cupti::DriverCall ? all.driver : all.runtime;
    if (record.function < names.size() && !names[record.function].empty() && record.end != 0) {
        logActivity(spanOf(Kind::Call, record.start, record.end, record.thread, record.correlation),
                    names[record.function]);
    }
}

void logRecord(const cupti::MarkerRecord& record) {
    Kind kind = Kind::Mark;
    if ((record.flags & cupti::MarkerRecord::starts) != 0) {
        kind = Kind::RangeStart;
    } else if ((record.flags & cupti::MarkerRecord::ends) != 0) {
        kind = Kind::RangeEnd;
    }
    logActivity(spanOf(kind, record.time, record.time, record.thread, record.id),
                record.name != nullptr ? record.name : "");
}

void logRecord(const cupti::MemoryRecord& record) {
    const Kind kind = record.operation == cupti::MemoryRecord::allocates ? Kind::Allocate : Kind::Free;
    Activity change = spanOf(kind, record.time, record.time, 0, record.correlation);
    change.bytes = record.bytes;
    if (record.memoryKind <= cupti::MemoryRecord::pinned) {
        change.memory = MemoryKind::Host;
    } else if (record.memoryKind == cupti::MemoryRecord::managed) {
        change.memory = MemoryKind::Managed;
    }
    logActivity(change, {}, change.memory == MemoryKind::Host ? "" : cudaDevice(record.device));
}

template <typename Record>
const Record& as(const cupti::RecordKind* record) {
    return *reinterpret_cast<const Record*>(record);
}

void logRecord(const cupti::RecordKind* record) {
    switch (*record) {
    case cupti::Kernel:
        return logRecord(as<cupti::KernelRecord>(record));
    case cupti::Copy:
    case cupti::Fill:
        return logRecord(as<cupti::CopyRecord>(record), as<cupti::CopyRecord>(record).correlation);
    case cupti::PeerCopy:
        return logRecord(as<cupti::CopyRecord>(record), as<cupti::PeerCopyRecord>(record).correlation);
    case cupti::DriverCall:
    case cupti::RuntimeCall:
        return logRecord(as<cupti::CallRecord>(record));
    case cupti::Marker:
        return logRecord(as<cupti::MarkerRecord>(record));
    case cupti::Memory:
        return logRecord(as<cupti::MemoryRecord>(record));
    }
}

void lendBuffer(std::uint64_t** buffer, std::size_t* bytes, std::size_t* mostRecords) {
    *buffer = new (std::nothrow) std::uint64_t[bufferWords];
    *bytes = bufferWords * sizeof(std::uint64_t);
    *mostRecords = 0;
    ++buffersLent;
}

void takeBuffer(void* /*context*/, std::uint32_t /*stream*/, std::uint64_t* buffer, std::size_t /*bytes*/,
                std::size_t used) {
    const std::unique_ptr<std::uint64_t[]> owner(buffer);
    ++buffersReturned;
    guarded([&] {
        for (const cupti::RecordKind* record = nullptr; lasting<Cupti>().nextRecord(buffer, used, &record) == 0;) {
            logRecord(record);
        }
    });
}

void collectFromCupti(bool isLast) {
    const int lent = buffersLent;
    const int returned = buffersReturned;
    lasting<Cupti>().flush(isLast ? cupti::forcedFlush : 0);
    if (isLast && lent > returned && buffersReturned == returned) {
        logProblem("another profiler within the program, such as PyTorch's, took CUPTI over, so later work is missing");
    }
}

void leaveOutNoise(int (*enable)(std::uint32_t, std::uint8_t), const std::vector<std::string_view>& names) {
    for (std::uint32_t id = 1; enable != nullptr && id < names.size(); ++id) {
        if (names[id].empty()) {
            enable(id, 0);
        }
    }
}

void enableRecords() {
    const Cupti& api = lasting<Cupti>();
    api.check(api.setClock([] { return static_cast<std::uint64_t>(now()); }));
    api.check(api.setThreadIds(cupti::systemThreadIds));
    api.check(api.setBuffers(lendBuffer, takeBuffer));
    api.check(api.enableRecords(cupti::Kernel));
    if (order()->job != Order::Job::Record) {
        return;
    }
    for (const cupti::RecordKind kind : {cupti::Copy, cupti::PeerCopy, cupti::Fill, cupti::DriverCall,
                                         cupti::RuntimeCall, cupti::Marker, cupti::Memory}) {
        api.check(api.enableRecords(kind));
    }
    leaveOutNoise(api.enableDriverCall, lasting<CallNames>().driver);
    leaveOutNoise(api.enableRuntimeCall, lasting<CallNames>().runtime);
}

} // namespace

void startCudaActivity() {
    if (static std::atomic<bool> enabled = false; !enabled.exchange(true)) {
        enableRecords();
    }
    collectRegularly(collectFromCupti);
}

} // namespace tutti::probe
