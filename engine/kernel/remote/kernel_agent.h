// The requests with which an agent builds and measures kernels, and the role that answers them.
//
// SetFolder comes before any request that has paths. Sources and data come before the requests that name them.
#pragma once

#include "kernel/measure/measure_queue.h"
#include "worker/remote/agent_connection.h"

namespace tutti {

struct SetFolder {
    struct Reply {
        bool inPlace = false;
        unsigned compileJobs = 0;

        TUTTI_FIELDS(inPlace, compileJobs)
    };

    Path folder;               ///< From which relative paths start.
    bool mayBeInPlace = false; ///< The agent uses that very folder if it can see it, and is then sent only hashes.
    unsigned compileJobs = 0;  ///< 0 is one for each of its cores.

    TUTTI_FIELDS(folder, mayBeInPlace, compileJobs)
};

struct SupplySources {
    struct File {
        Path path;
        std::string content; ///< Or its hash.
        bool executable = false;

        TUTTI_FIELDS(path, content, executable)
    };

    std::vector<File> files;

    TUTTI_FIELDS(files)
};

/// Appends to the contents of a buffer.
struct SupplyData {
    std::string hash;
    std::string bytes;

    TUTTI_FIELDS(hash, bytes)
};

struct DropData {
    std::string hash;

    TUTTI_FIELDS(hash)
};

/// It starts as it arrives.
struct BuildVariant {
    using Reply = Compiled;
    DeviceInfo device;
    KernelSpec spec;
    Nanoseconds limit{};

    TUTTI_FIELDS(device, spec, limit)
};

/// Gives the channel a measure queue, to which the next four go.
struct OpenMeasureQueue {
    struct Reply {
        DeviceInfo device;
        std::size_t lookahead = 0;

        TUTTI_FIELDS(device, lookahead)
    };

    std::string device;
    CompilerIs compiler = CompilerIs::Needed;

    TUTTI_FIELDS(device, compiler)
};

struct AskCeilings {
    using Reply = Ceilings;
    Remeasure remeasure = Remeasure::IfMissing;

    TUTTI_FIELDS(remeasure)
};

struct BeginTask {
    using Reply = TaskFacts;
    MeasureSetup setup;

    TUTTI_FIELDS(setup)
};

/// Its variant starts to build as it arrives.
struct MeasureVariant {
    using Reply = Measurement;
    MeasureRequest request;

    TUTTI_FIELDS(request)
};

/// Drops the builds that have not begun, as it arrives.
struct AbandonBuilds {};

/// It also surveys its machine, and relays requests to a device's worker.
std::unique_ptr<AgentRole> makeKernelAgent();

} // namespace tutti
