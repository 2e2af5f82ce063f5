// What Tutti and its probe tell each other.
//
// The probe is a library that CUDA's driver and OpenCL's loader bring into a user's program. It reads its Order from
// the file that a variable names. Each process appends to a log of its own: a length of 8 bytes, a LogBatch, and so on.
#pragma once

#include "capture/probe/launch_pattern.h"
#include "core/duration.h"
#include "device/compiler.h"

#include <tutti/profiling.hpp>

namespace tutti::probe {

constexpr const char* orderVariable = "TUTTI_PROBE_ORDER";
constexpr const char* logEnding = ".log";
/// After ProgramLaunch::code, the name of the file with that KernelCode.
constexpr const char* codeEnding = ".code";
constexpr std::size_t mostActivities = 20'000'000;

/// What the source tells of a pointer among a kernel's parameters.
struct PointerHint {
    std::size_t parameter = 0;
    std::size_t position = 0;
    std::optional<std::uint64_t> reach; ///< The kernel touches only this many bytes from there on.
    bool leadsToPointers = true;

    TUTTI_FIELDS(parameter, position, reach, leadsToPointers)
};

/// A launch whose memory is to be saved.
struct WantedLaunch {
    LaunchPattern pattern;
    std::size_t skipped = 0; ///< The launches of a process that match before it.
    std::vector<PointerHint> hints;
    std::string folder; ///< The first process that comes to the launch makes this.

    TUTTI_FIELDS(pattern, skipped, hints, folder)
};

/// Memory that was saved, in the files NUMBER.before and, if the launch changed it, NUMBER.after.
struct SavedRegion {
    Allocation memory;
    std::size_t lead = 0; ///< The files begin with this many zeros, so that the memory keeps its alignment.
    bool changed = false;
    bool holdsPointers = false;
    std::optional<Address> reachedFrom; ///< Unless a parameter points into it: a place that does.

    TUTTI_FIELDS(memory, lead, changed, holdsPointers, reachedFrom)
};

/// It is in the file savedLaunchName, once all else in its folder is complete.
struct SavedLaunch {
    ProgramLaunch launch; ///< The variables follow its parameters.
    std::vector<SavedRegion> regions;
    std::vector<std::string> changedVariables;

    TUTTI_FIELDS(launch, regions, changedVariables)
};
constexpr const char* savedLaunchName = "launch";

/// How one of a winner's parameters is made from those of the program's launch.
struct ParameterRecipe {
    struct Piece {
        std::size_t position = 0;
        std::size_t parameter = 0;
        std::size_t from = 0;
        std::size_t bytes = 0;
        std::int64_t shift = 0; ///< It is added to an address.

        TUTTI_FIELDS(position, parameter, from, bytes, shift)
    };

    Bytes bytes; ///< The pieces are copied over these.
    std::size_t localBytes = 0;
    std::vector<Piece> pieces;
    /// If the one piece is a tensor map: its new box, swizzle and promotion.
    std::optional<EncodedMap> map;

    Bytes bytesFor(const std::vector<Parameter>& given) const;

    TUTTI_FIELDS(bytes, localBytes, pieces, map)
};

/// A winner, and the launches whose place it takes.
struct Swap {
    LaunchPattern pattern;
    Binary binary;
    Launch launch;
    std::vector<ParameterRecipe> parameters;
    std::map<std::string, std::string> symbols; ///< Each variable's symbol in the binary, by its name in the source.

    TUTTI_FIELDS(pattern, binary, launch, parameters, symbols)
};

struct Order {
    enum class Job : std::uint8_t {
        Record,  ///< Log everything.
        Survey,  ///< Time all kernels, and log the arguments of some.
        Save,    ///< Save the memory of the wanted launches.
        Compare, ///< Time all kernels, and log which launches a swap would take.
        Swap     ///< The same, and make the swaps.
    };

    Job job = Job::Record;
    std::string kernel; ///< The launches that matter are those whose symbols hold this.
    std::vector<WantedLaunch> wanted;
    std::uint64_t mostBytes = 0; ///< Of one wanted launch.
    std::vector<probe::Swap> swaps;
    std::string folder; ///< For the logs.
    std::string cupti;
    std::string whyNoCupti;

    TUTTI_FIELDS(job, kernel, wanted, mostBytes, swaps, folder, cupti, whyNoCupti)
};

/// Something that took time, or happened at a time. It has only the members that its kind has a use for.
struct Activity {
    enum class Kind : std::uint8_t { Call, RangeStart, RangeEnd, Mark, Kernel, Copy, Fill, Allocate, Free };

    Kind kind = Kind::Call;
    Time start = 0; ///< On CLOCK_MONOTONIC.
    Time end = 0;
    std::uint64_t queue = 0;       ///< A thread, a stream or an OpenCL queue.
    std::uint64_t correlation = 0; ///< It joins a call to the work that it began, and a range's two ends.
    std::uint64_t bytes = 0;
    profiling::CopyKind direction = profiling::CopyKind::DeviceToDevice;
    MemoryKind memory = MemoryKind::Device;
    std::array<std::uint64_t, 3> grid{};
    std::array<std::uint64_t, 3> block{}; ///< Zeros if the driver chose it.
    std::uint32_t registers = 0;
    std::uint64_t sharedBytes = 0;
    std::uint32_t localBytes = 0; ///< Of each thread.
    std::uint32_t graph = 0;
    std::uint32_t name = 0; ///< This and the next are numbers of the log's names.
    std::uint32_t device = 0;

    TUTTI_FIELDS(kind, start, end, queue, correlation, bytes, direction, memory, grid, block, registers, sharedBytes,
                 localBytes, graph, name, device)
};

struct LoggedLaunch {
    ProgramLaunch made;              ///< Only a survey has its parameters.
    bool isTrial = false;            ///< Triton's own tuner made it.
    std::optional<std::size_t> swap; ///< The one that matches. With none, the obstacle says why.
    std::uint32_t registers = 0;     ///< Of the winner, if that took its place in CUDA.

    TUTTI_FIELDS(made, isTrial, swap, registers)
};

struct LogBatch {
    std::vector<std::string> names; ///< They are numbered through the whole log. The first is the program's.
    std::vector<Activity> activities;
    std::vector<LoggedLaunch> launches;
    std::vector<std::string> problems;

    TUTTI_FIELDS(names, activities, launches, problems)
};

} // namespace tutti::probe
