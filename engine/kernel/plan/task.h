// What to tune on one device at one size: a kernel, its space, and how its variants are launched and judged.
#pragma once

#include "device/launcher.h"
#include "kernel/plan/argument_plan.h"
#include "kernel/source/source_files.h"
#include "store/records.h"

namespace tutti {

/// Launch sizes as expressions. With none, the kernel runs on the host.
struct LaunchFormulas {
    std::vector<Formula> block;
    std::vector<Formula> extent;
    bool extentInThreads = false;     ///< Then it is rounded up to whole blocks.
    std::vector<Formula> sharedBytes; ///< Their sum is the dynamic shared memory.
    std::vector<Formula> cluster;
    bool cooperative = false;
    bool anyBlock = false;
    std::vector<Formula> offset;

    Launch evaluate(const Space& space, const Configuration& configuration) const;
};

/// One launch, before any one configuration is put into it.
struct StepPlan {
    TextTemplate function;
    std::vector<std::size_t> arguments; ///< The places, among the task's arguments, of those that it takes.
    LaunchFormulas launch;
    std::optional<Formula> condition; ///< The step is left out where this is false.
};

/// A kernel or its reference, before any one configuration is put into it.
struct KernelSource {
    Language language = Language::C;
    std::string file;
    std::shared_ptr<const SourceFiles> files;
    std::vector<TextTemplate> options; ///< Of a program, the command that builds it.
    std::vector<std::pair<std::string, Formula>> macros;
    std::vector<StepPlan> steps;
    /// Whether the project lists its steps or their arguments. Otherwise it is one launch that takes them all.
    bool listsSteps = false;
    std::vector<TextTemplate> command; ///< That runs a program.
    ProgramRun program;                ///< Without its command.
    bool launcher = false;
    bool takesStream = false;
    bool torchArrays = false;

    /// The texts of its steps' functions.
    std::vector<std::string> functions() const;
    /// If not, it is passed what the kernel finds in its symbols, as a host function or another file's launcher is.
    bool sharesSymbolsWith(const KernelSource& kernel) const;
    /// What must stay the same for its results to be reused.
    Json identity() const;
};

struct TuningTask {
    std::string project;
    std::string name;
    NamedValues size;
    Space space;
    std::vector<ArgumentPlan> arguments;
    KernelSource kernel;
    /// It runs on the device, unless it is C or C++ and the kernel is not.
    std::optional<KernelSource> reference;
    /// What the winner is compared with. It runs on the device, and is built like the reference.
    std::optional<KernelSource> baseline;
    std::string baselineName;
    std::optional<KernelSource> inputs; ///< A Python function that gives buffers their contents.
    Path folder;                        ///< Where that function's path starts.
    NamedValues defaults;               ///< May leave out parameters.
    Location defaultsAt;
    std::vector<NamedValues> tryFirst; ///< After the default. They may leave out parameters too.
    double flops = 0;
    double bytes = 0;
    std::size_t budget = 0;    ///< 0 for none.
    double budgetFraction = 0; ///< Of the space; 0 for none.
    std::size_t samples = 0;
    bool flushCache = false;
    Nanoseconds runLimit{};
    Nanoseconds compileLimit{};
    std::vector<Warning> warnings;
    Goal goal;
    bool recordError = false;
    /// The project's own metrics. Each formula's locals are `metricInputs`.
    std::vector<std::pair<std::string, Formula>> metrics;
    std::vector<std::string> metricInputs;
    std::vector<std::string> counters;
    /// The configurations to choose from, if that is not all of the space.
    std::optional<std::vector<Configuration>> only;
    std::string deviceId;
    std::uint64_t memoryBytes = UINT64_MAX; ///< Of that device.

    /// Throws if the configuration has no valid launch.
    KernelSpec variant(const Configuration& configuration) const { return build(kernel, configuration); }
    std::optional<KernelSpec> variantIfAny(const Configuration& configuration) const;
    KernelSpec build(const KernelSource& source, const Configuration& configuration) const;
    /// The kernel, and the reference, the baseline and the inputs if it has them.
    std::vector<const KernelSource*> sources() const;
    /// Sets the project's own metrics. One that lacks an input, or is not finite, is left out.
    void deriveMetrics(const Experiment& experiment, Result& result) const;
    /// Whether there is anything to check the outputs against.
    bool verifies() const;
    Against verifiesAgainst() const;
    /// Whether the reference is the kernel itself, in its default configuration.
    bool referenceIsDefault() const;
    bool referenceOnHost() const;

    /// The default, whether or not it is valid.
    std::optional<Configuration> defaultConfiguration() const;
    /// What a reference is built with: the default unless a condition removes it, and else the first valid one.
    Configuration baseConfiguration(const std::stop_token& stop) const;
};

/// Refuses arguments that a device cannot hold, with the copies that restore and verify them.
void checkMemory(std::span<const ArgumentSpec> specs, const std::string& deviceId, std::uint64_t memoryBytes,
                 const Location& where = {});

/// It has no block where the compiler chooses that.
VariantRecord recordOf(const KernelSpec& spec);
/// Adds what the compiler chose, as ImplementationKind::launchesOf() gives it.
void noteLaunches(VariantRecord& record, std::span<const Launch> launches);
/// Whether a stored record is of the variant that recordOf() gives as `planned`.
bool isRecordOf(VariantRecord stored, const VariantRecord& planned);
/// The spec with those launches, if there are any.
KernelSpec withLaunches(KernelSpec spec, std::span<const Launch> launches);

/// Sets the result's resources and occupancy, from what the compiler said of each step and what its launch adds. With
/// several steps, each resource is the most that any uses, and the occupancy is the lowest.
void noteResources(Result& result, std::span<const KernelResources> compiled, const KernelSpec& spec,
                   const DeviceInfo& device);
/// Likewise for a launcher, from the kernel that took most of its time.
void noteResources(Result& result, const KernelResources& compiled, const SeenKernel& seen, const DeviceInfo& device);

} // namespace tutti
