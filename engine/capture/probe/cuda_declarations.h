// The numbers and structs that the probe takes from CUPTI's headers and cuda.h, which Tutti is built without. A struct
// has the members with which every version from CUDA 12 on begins. A test checks them against the headers.
#pragma once

#include "device/cuda/cuda_constants.h"
#include "device/cuda/cupti_log.h"

namespace tutti::probe::cupti {

enum RecordKind : std::int32_t {
    Copy = 1,
    Fill = 2,
    DriverCall = 4,
    RuntimeCall = 5,
    Kernel = 10,
    Marker = 12,
    PeerCopy = 22,
    Memory = 49,
};

enum Domain : std::int32_t { Driver = 1, Runtime = 2, Resource = 3 };

constexpr std::uint32_t moduleLoaded = 6;
constexpr std::uint32_t moduleUnloading = 7;
constexpr int forcedFlush = 1;
constexpr int systemThreadIds = 1;
constexpr int severalSubscribersError = 39;

struct KernelRecord {
    cuda::KernelActivity head;
    std::array<std::uint64_t, 5> timesAndNode;
    std::uint32_t sharedLimit;
    std::uint32_t graph;
};

/// A fill's has its value in place of the direction.
struct CopyRecord {
    std::int32_t kind;
    std::uint8_t direction;
    std::array<std::uint8_t, 3> memoryKindsAndFlags;
    std::uint64_t bytes;
    std::uint64_t start;
    std::uint64_t end;
    std::uint32_t device;
    std::uint32_t context;
    std::uint32_t stream;
    std::uint32_t correlation;
};

struct PeerCopyRecord {
    CopyRecord head; ///< It has the source device in place of the correlation.
    std::array<std::uint32_t, 3> contextsAndDestination;
    std::uint32_t correlation;
};

struct CallRecord {
    std::int32_t kind;
    std::uint32_t function;
    std::uint64_t start;
    std::uint64_t end;
    std::uint32_t process;
    std::uint32_t thread;
    std::uint32_t correlation;
};

struct MarkerRecord {
    static constexpr std::uint32_t starts = 2;
    static constexpr std::uint32_t ends = 4;

    std::int32_t kind;
    std::uint32_t flags;
    std::uint64_t time;
    std::uint32_t id;
    std::uint32_t objectKind;
    std::uint32_t process;
    std::uint32_t thread;
    std::array<std::uint32_t, 2> unused;
    const char* name;
};

struct MemoryRecord {
    static constexpr std::int32_t allocates = 1;
    static constexpr std::int32_t pinned = 2;
    static constexpr std::int32_t managed = 5;

    std::int32_t kind;
    std::int32_t operation;
    std::int32_t memoryKind;
    std::uint32_t correlation;
    std::uint64_t address;
    std::uint64_t bytes;
    std::uint64_t time;
    std::uint64_t programCounter;
    std::uint32_t process;
    std::uint32_t device;
};

/// What a callback is told when a function is entered or left.
struct Call {
    std::int32_t isLeaving;
    const char* function;
    void* parameters;
    const int* result;
    const char* symbol;
    gpu::Handle context;
    std::uint32_t contextNumber;
    std::uint64_t* own;
    std::uint32_t correlation;
};

struct Module {
    std::uint32_t number;
    std::size_t bytes;
    const char* cubin;
};

struct ResourceEvent {
    gpu::Handle context;
    gpu::Handle stream;
    const Module* module;
};

/// The parameters of cuLaunchKernel. Those of cuLaunchCooperativeKernel end before `extra`.
struct PlainLaunch {
    gpu::Handle function;
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned sharedBytes;
    gpu::Handle stream;
    void** parameters;
    void** extra;
};

/// Those of cuLaunchKernelEx.
struct ConfiguredLaunch {
    const cuda::LaunchConfiguration* configuration;
    gpu::Handle function;
    void** parameters;
    void** extra;
};

/// Those of cuTensorMapEncodeTiled.
struct MapEncoding {
    const std::byte* map;
    std::int32_t type;
    std::uint32_t rank;
    std::uint64_t address;
    const std::uint64_t* shape;
    const std::uint64_t* strides;
    const std::uint32_t* box;
    const std::uint32_t* steps;
    std::int32_t interleave;
    std::int32_t swizzle;
    std::int32_t promotion;
    std::int32_t fill;
};

/// Attributes of a pointer, and of a function.
enum PointerAttribute : std::int32_t { MemoryType = 2, IsManaged = 8, RangeStart = 11, RangeSize = 12, Pool = 17 };
enum FunctionAttribute : std::int32_t { Registers = 4, RequiredClusterWidth = 11 };
constexpr unsigned hostMemory = 1;
constexpr std::uintptr_t perThreadStream = 2;
constexpr std::uintptr_t parameterBufferKey = 1; ///< In a launch's `extra`.

} // namespace tutti::probe::cupti
