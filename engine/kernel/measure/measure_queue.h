// Where configurations are built and measured: on a device here, or on several alike elsewhere.
//
// What a queue is given is plain data, which can travel to another machine. So no project file is read twice.
#pragma once

#include "kernel/build/stored_code.h"
#include "kernel/ceilings/ceilings_service.h"
#include "kernel/measure/measuring_service.h"
#include "kernel/plan/loaded_arguments.h"

namespace tutti {

/// A variant to build, or its code if that was compiled beforehand.
struct VariantSource {
    KernelSpec spec;
    std::optional<Compiled> staged;

    TUTTI_FIELDS(spec, staged)
};

/// All that the configurations of one task have in common.
struct MeasureSetup {
    std::vector<ArgumentSpec> arguments;
    std::optional<VariantSource> reference;
    bool referenceOnHost = false;
    bool referenceIsDefault = false;
    MeasureOptions options;
    Nanoseconds compileLimit{};
    std::vector<std::string> counters;
    std::vector<std::string> features; ///< What staged code needs of the host's processor.
    std::optional<Language> compiled;  ///< The language of the variants, unless they are staged.

    TUTTI_FIELDS(arguments, reference, referenceOnHost, referenceIsDefault, options, compileLimit, counters, features,
                 compiled)
};

/// What a queue finds out as a task begins.
struct TaskFacts {
    MissingCounters missing;
    std::optional<std::string> compiler; ///< Of the variants, unless that is the device's own.

    TUTTI_FIELDS(missing, compiler)
};

/// The files on this machine to which a setup refers.
struct MeasureFiles {
    std::string source; ///< As the kernel's spec names it.
    std::shared_ptr<const SourceFiles> sources;
    std::shared_ptr<const SourceFiles> referenceSources;
    SharedData data;
    std::string baselineSource; ///< These two are empty if the task has no baseline.
    std::shared_ptr<const SourceFiles> baselineSources;
};

/// One configuration to measure.
struct MeasureRequest {
    VariantSource variant;
    std::string name;         ///< In profiling events.
    bool count = false;       ///< Whether to collect the counters.
    bool final = false;       ///< It will be asked for again, and compared closely with others.
    bool otherCaches = false; ///< It is also timed with the caches in the other state.
    bool probe = false;       ///< It only tells how fast the device is now. So it goes first, and takes few samples.
    bool baseline = false;    ///< It is the task's baseline, and no configuration.
    bool suspect = false;     ///< Its time beat the device's limit, so it is also timed with fresh buffers.
    std::vector<std::string> moreCounters; ///< For this request alone.

    /// These stay on this machine.
    std::size_t ticket = 0;
    std::size_t round = 0; ///< Of a final. Like devices still differ a little, so each round stays on one.
    SharedData data;       ///< Of the buffers whose contents depend on the configuration.

    template <typename Archive>
    void serialize(Archive& archive) {
        archive(variant, name, count, final, otherCaches, probe, baseline, suspect, moreCounters);
    }
};

class MeasureQueue {
public:
    struct Done {
        std::size_t ticket = 0;
        Measurement measurement;
    };

    virtual ~MeasureQueue() = default;

    virtual const DeviceInfo& device() const = 0;
    virtual const JournalRelay& events() const = 0;
    /// How many requests it measures at once.
    virtual std::size_t width() const { return 1; }
    /// How many requests it should have in hand, to stay busy.
    virtual std::size_t lookahead() const = 0;

    /// How many variants buildAhead() could take now, in no request's way. Nothing if it never can.
    virtual std::optional<std::size_t> roomToBuildAhead() const { return std::nullopt; }
    /// Compiles a variant that a request of this name may soon ask for.
    virtual void buildAhead(const std::string& /*name*/, const KernelSpec& /*spec*/) {}

    /// No request may be out. Throws if they cannot be measured.
    virtual Ceilings ceilings(Remeasure remeasure) = 0;

    /// Comes before the requests of each task.
    virtual TaskFacts begin(const MeasureSetup& setup, const MeasureFiles& files) = 0;
    virtual void submit(MeasureRequest request) = 0;
    /// Waits for any one of the requests.
    virtual Done next() = 0;
    /// Drops the requests, and returns those that were done already.
    virtual std::vector<Done> abandon() = 0;
};

} // namespace tutti
