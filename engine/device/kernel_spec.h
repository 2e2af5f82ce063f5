// A kernel as plain data: its source, its arguments and its launch.
#pragma once

#include "core/fields.h"
#include "core/json.h"
#include "device/element_type.h"

#include <array>
#include <map>

namespace tutti {

/// A Program is anything that commands build and run. Python is a plain function, as a reference or a baseline.
enum class Language { C, Cpp, OpenCl, Cuda, Hip, Program, Triton, Python };

/// "c", "c++", "opencl", "cuda", "hip", "program", "triton" or "python".
const char* nameOf(Language language);
std::optional<Language> findLanguage(std::string_view name);
/// By the file's ending.
std::optional<Language> languageOfFile(const std::string& file);
/// Likewise for a file of compiled code: NVIDIA's .cubin, or what an OpenCL driver has built, as .clbin.
std::optional<Language> languageOfCompiledCode(const std::string& file);

/// Whether kernels in the language are launched over a grid. The others run on the host.
inline bool usesGrid(Language language) {
    return language == Language::OpenCl || language == Language::Cuda || language == Language::Hip ||
           language == Language::Triton;
}

inline bool isWrittenInPython(Language language) {
    return language == Language::Triton || language == Language::Python;
}

/// A Scalar is anything passed by value. Local is OpenCL's local memory, of which only the size is passed. Scratch is a
/// buffer of working memory, which is never verified.
enum class Access { Scalar, Read, Write, ReadWrite, Local, Scratch };

/// How random numbers are drawn. Normal ones have `low` and `high` one deviation from their mean. The last three are of
/// indices: none twice until all have been used, in rising order, and rising from exactly `low` to exactly `high`.
enum class Draw { Uniform, Normal, Distinct, Sorted, Offsets };

/// The contents of a buffer: a file's bytes, or else random numbers from `low` to `high`, which may be equal.
struct Fill {
    double low = 0;
    double high = 0;
    std::uint64_t seed = 0;
    std::string file;
    std::string hash;  ///< Of the file, whose path means nothing to a later run.
    double factor = 1; ///< By which the numbers are then multiplied.
    /// Above 1, only about one random number in this many is kept, and the rest are zero. The two ends are kept too.
    std::size_t thinning = 1;
    double outermost = 0; ///< The first and the last number, if it is thinned.
    Draw draw = Draw::Uniform;
    double density = 1; ///< The share of the numbers that are drawn. The rest are zero.

    TUTTI_FIELDS(low, high, seed, file, hash, factor, thinning, outermost, draw, density)
};

using Bytes = std::vector<std::byte>;

inline std::string_view asText(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// A place in another argument. If that is passed by value, it is a place in a copy of it on the device.
struct Target {
    std::size_t argument = 0;
    std::size_t offset = 0; ///< In bytes.

    TUTTI_FIELDS(argument, offset)
};

/// How the copy engine of Hopper and later GPUs sees a buffer. The lists have the outermost dimension first.
struct TensorMap {
    static constexpr std::size_t bytes = 128;

    Target target;
    ElementType type = ElementType::Float32;
    std::vector<std::size_t> shape;
    std::vector<std::size_t> strides; ///< In bytes, of all dimensions but the last.
    std::vector<std::size_t> box;
    std::size_t swizzle = 0; ///< These two are in bytes.
    std::size_t l2Promotion = 0;

    TUTTI_FIELDS(target, type, shape, strides, box, swizzle, l2Promotion)
};

/// What one configuration passes for a scalar or for local memory.
struct PassedValue {
    Bytes bytes;
    std::size_t localBytes = 0;
    /// For people. A buffer that varies has this too, and two configurations with the same text share its contents.
    std::string text;
    /// The addresses that go into `bytes` once the buffers exist, by their positions there.
    std::map<std::size_t, Target> pointers;
    std::optional<TensorMap> tensorMap; ///< Likewise, it then takes the place of `bytes`.

    TUTTI_FIELDS(bytes, localBytes, text, pointers, tensorMap)
};

/// What the reference has shown of an argument of a kernel that adds up very many terms. See kernel/verify/long_sums.h.
struct LongSum {
    std::size_t thinning = 1; ///< Of an input: Fill::thinning in the second set of inputs.
    double loss = 0;          ///< Of an output: the share of it that the reference's own rounding may have lost.
    double chance = 0;        ///< Of an output: how far other random terms would move it.

    TUTTI_FIELDS(thinning, loss, chance)
};

struct ArgumentSpec {
    std::string name;
    ElementType type = ElementType::Float32; ///< Of a vector, its lanes' type.
    Access access = Access::Scalar;
    PassedValue value;
    bool aggregate = false; ///< A vector or struct by value.
    std::string cType;      ///< An aggregate's type in C, where it cannot be deduced.
    bool symbol = false;    ///< It is copied to the global of its name, where the language has such.
    std::size_t length = 0; ///< Of a buffer, in numbers.
    Fill fill;
    std::optional<Fill> expected; ///< The right answer, if it is given as data.
    Tolerance tolerance;
    bool recorded = false; ///< An output whose first number is kept as a metric, and is not verified.
    bool sparse = false;   ///< An output that is meant to be mostly zero, unwritten, unchanged or not finite.
    bool constant = false; ///< An input that keeps its contents in the second set of inputs.
    /// The right answer for the second set, if the host has computed it.
    std::optional<Fill> secondExpected;
    LongSum longSum;
    bool varies = false;            ///< Its value, or its length or contents, depend on the configuration.
    bool filled = false;            ///< Scratch that starts each launch with its fill.
    bool pointer = false;           ///< It is passed by value, and is null or points into another argument.
    std::vector<std::size_t> shape; ///< Of a buffer that has one, in numbers, with the outermost dimension first.
    /// Unless this is 0, a graph's tasks give it differing values, or differing offsets in bytes. All are multiples of
    /// this. It matters to a compiler that specialises on arguments.
    std::size_t multipleOf = 0;
    /// The places of the buffers to which this one holds pointers. See kernel/verify/stored_pointers.h.
    std::vector<std::size_t> pointsInto;

    bool isBuffer() const { return access != Access::Scalar && access != Access::Local; }
    /// Whether a kernel finds poison in it, and no contents.
    bool isPoisoned() const { return access == Access::Write || (access == Access::Scratch && !filled); }
    bool isInput() const { return access == Access::Read || access == Access::ReadWrite; }
    bool isOutput() const { return access == Access::Write || access == Access::ReadWrite; }
    bool isVerified() const { return isOutput() && !recorded; }
    std::size_t bytes() const { return isBuffer() ? length * traitsOf(type).size : value.bytes.size(); }

    TUTTI_FIELDS(name, type, access, value, aggregate, cType, symbol, length, fill, expected, tolerance, recorded,
                 sparse, constant, secondExpected, longSum, varies, filled, pointer, shape, multipleOf, pointsInto)
};

/// A number or boolean, exactly.
long double exactNumber(const Value& value);

/// How a program is run, and what is read from its output.
struct ProgramRun {
    std::vector<std::string> command;
    std::string metric;  ///< A regular expression that captures a number. Without one, the wall time counts.
    double seconds = 1;  ///< What a metric of 1 stands for.
    bool isRate = false; ///< The time is then `seconds` over the metric.
    std::vector<std::string> patterns; ///< Likewise, for each argument.

    TUTTI_FIELDS(command, metric, seconds, isRate, patterns)
};

struct Launch {
    std::array<std::size_t, 3> grid{1, 1, 1};    ///< Blocks (work-groups) in each dimension.
    std::array<std::size_t, 3> block{1, 1, 1};   ///< Threads (work-items) in a block.
    std::size_t dimensions = 1;                  ///< 0 for what runs on the host.
    std::size_t sharedBytes = 0;                 ///< Dynamic shared memory.
    std::array<std::size_t, 3> offset{};         ///< Of the first work-item, in OpenCL.
    bool anyBlock = false;                       ///< OpenCL's driver may divide the work-items as it likes.
    std::array<std::size_t, 3> cluster{1, 1, 1}; ///< Blocks in a cluster.
    bool cooperative = false;          ///< All its blocks are resident at once, so that they can wait for each other.
    bool compilerChoosesBlock = false; ///< And the shared memory. Neither is known yet.

    bool operator==(const Launch&) const = default;

    std::size_t threadsPerBlock() const { return block[0] * block[1] * block[2]; }
    std::size_t blocksPerCluster() const { return cluster[0] * cluster[1] * cluster[2]; }
    /// "grid 32x32, block 256x1", and whatever else it has.
    std::string describe() const;

    TUTTI_FIELDS(grid, block, dimensions, sharedBytes, offset, anyBlock, cluster, cooperative, compilerChoosesBlock)
};

/// One launch of one function. Most kernels have a single step.
struct KernelStep {
    std::string function;
    /// The places in KernelSpec::arguments of what it is passed. The first step also lists every symbol.
    std::vector<std::size_t> arguments;
    Launch launch;

    TUTTI_FIELDS(function, arguments, launch)
};

/// Everything needed to compile and launch one variant. Relative paths start from the working folder.
struct KernelSpec {
    Language language = Language::C;
    std::string file;
    std::string sourceHash;           ///< Covers the file and the headers that it includes.
    std::vector<std::string> options; ///< Of a program, the whole command that builds it.
    NamedValues defines;
    std::vector<ArgumentSpec> arguments;
    std::vector<KernelStep> steps; ///< They run in order, and are timed and verified as one.
    ProgramRun program;
    /// Its one step is a host function in CUDA or HIP, which is passed device pointers and launches what it likes.
    bool launcher = false;
    /// The launcher is passed a stream after its arguments, and keeps all its work on that.
    bool takesStream = false;
    bool torchArrays = false; ///< A Python function is passed PyTorch's tensors on the device, and not NumPy's arrays.

    /// The place of every argument.
    std::vector<std::size_t> allPlaces() const;
    /// Adds a step that is passed every argument.
    KernelSpec& addStep(std::string function, Launch launch = {});
    /// The function of the first step, by which messages name the variant.
    const std::string& name() const { return steps.at(0).function; }
    /// The names of the arguments that are symbols, by their positions among the first step's arguments.
    std::map<std::size_t, std::string> symbols() const;
    /// -DNAME=VALUE for each define, or in Triton NAME=VALUE, and then the options.
    std::vector<std::string> compilerArguments() const;
    /// The launches, the arguments that depend on the configuration, and a program's command. Results store this text,
    /// and are measured again when it changes.
    std::string describeLaunch() const;

    TUTTI_FIELDS(language, file, sourceHash, options, defines, arguments, steps, program, launcher, takesStream,
                 torchArrays)
};

} // namespace tutti
