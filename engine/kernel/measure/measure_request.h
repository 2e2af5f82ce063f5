// What a device is asked to do, as plain data that can travel to another machine.
#pragma once

#include "kernel/build/builder.h"

namespace tutti {

/// A variant, and its code if that was compiled beforehand.
struct VariantSource {
    KernelSpec spec;
    std::optional<Compiled> staged;
};

/// All that the configurations of one task have in common.
struct MeasureSetup {
    std::vector<ArgumentSpec> arguments;
    std::optional<VariantSource> reference;
    /// Of a reference that runs on the host, the places of the arguments that it takes.
    std::optional<std::vector<std::size_t>> hostTakes;
    bool referenceIsDefault = false;
    std::size_t samples = 0;
    bool flushCache = false;
    bool recordError = false;
    Nanoseconds runLimit{};
    Nanoseconds compileLimit{};
    std::vector<std::string> counters;
    std::vector<std::string> features; ///< What staged code needs of the host's processor.

    /// These do not travel.
    std::string file;
    std::shared_ptr<const SourceFiles> files;
    std::shared_ptr<const SourceFiles> referenceFiles;
};

/// One configuration to measure.
struct MeasureRequest : VariantSource {
    std::size_t ticket = 0;
    std::string name;         ///< In profiling events.
    bool count = false;       ///< Whether to collect the counters.
    bool final = false;       ///< It will be asked for again, and compared closely with others.
    std::size_t round = 0;    ///< Of a final. Like devices still differ a little, so each round stays on one.
    bool otherCaches = false; ///< It is also timed with the caches in the other state.
    bool probe = false;       ///< It only tells how fast the device is now. So it goes first, and takes few samples.
};

Json toJson(const MeasureSetup& assignment);
MeasureSetup measureSetupFromJson(const Json& json);
Json toJson(const MeasureRequest& order);
MeasureRequest measureRequestFromJson(const Json& json);

} // namespace tutti
