// A kernel as plain data: its source, its arguments and its launch.
#pragma once

#include "core/json.h"
#include "device/element_type.h"

#include <array>
#include <map>

namespace tutti {

/// A Program is anything that commands build and run.
enum class Language { C, Cpp, OpenCl, Cuda, Hip, Program };

/// "c", "c++", "opencl", "cuda", "hip" or "program".
const char* nameOf(Language language);
std::optional<Language> findLanguage(std::string_view name);
/// By the file's ending.
std::optional<Language> languageOfFile(const std::string& file);

/// Whether kernels in the language are launched over a grid. The others run on the host.
inline bool usesGrid(Language language) {
    return language == Language::OpenCl || language == Language::Cuda || language == Language::Hip;
}

/// A Scalar is anything passed by value. Local is OpenCL's local memory, of which only the size is passed.
enum class Access { Scalar, Read, Write, ReadWrite, Local };

/// The contents of a buffer: a file's bytes, or else uniform random numbers from `low` to `high`, which may be equal.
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
};

using Bytes = std::vector<std::byte>;

/// What one launch passes for a scalar or for local memory.
struct PassedValue {
    Bytes bytes;
    std::size_t localBytes = 0;
    std::string text; ///< For people.
};

/// What the reference has shown of an argument of a kernel that adds up very many terms. See kernel/verify/long_sums.h.
struct LongSum {
    std::size_t thinning = 1; ///< Of an input: Fill::thinning in the second set of inputs.
    double loss = 0;          ///< Of an output: the share of it that the reference's own rounding may have lost.
    double chance = 0;        ///< Of an output: how far other random terms would move it.
};

Json toJson(const LongSum& sum);
LongSum longSumFromJson(const Json& json);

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

    bool isBuffer() const { return access != Access::Scalar && access != Access::Local; }
    bool isOutput() const { return access == Access::Write || access == Access::ReadWrite; }
    bool isVerified() const { return isOutput() && !recorded; }
    std::size_t bytes() const { return isBuffer() ? length * traitsOf(type).size : value.bytes.size(); }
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
};

struct Launch {
    std::array<std::size_t, 3> grid{1, 1, 1};  ///< Blocks (work-groups) in each dimension.
    std::array<std::size_t, 3> block{1, 1, 1}; ///< Threads (work-items) in a block.
    std::size_t dimensions = 1;                ///< 0 for what runs on the host.
    std::size_t sharedBytes = 0;               ///< Dynamic shared memory.
    std::map<std::size_t, PassedValue> values; ///< By place, the arguments that depend on parameters.
    ProgramRun program;
    std::array<std::size_t, 3> offset{}; ///< Of the first work-item, in OpenCL.
    bool anyBlock = false;               ///< OpenCL's driver may divide the work-items as it likes.

    std::size_t threadsPerBlock() const { return block[0] * block[1] * block[2]; }
    /// "grid 32x32, block 256x1", and whatever else it sets.
    std::string describe() const;
};

/// Everything needed to compile one variant. Relative paths start from the working folder.
struct KernelSpec {
    Language language = Language::C;
    std::string file;
    std::string sourceHash; ///< Covers the file and the headers that it includes.
    std::string name;
    std::vector<std::string> options; ///< Of a program, the whole command that builds it.
    NamedValues defines;
    std::vector<ArgumentSpec> arguments;
    Launch launch;

    /// -DNAME=VALUE for each define, then the options.
    std::vector<std::string> compilerArguments() const;
    const PassedValue& valueOf(std::size_t argument) const;
};

Json toJson(const std::vector<ArgumentSpec>& arguments);
Json toJson(const Launch& launch);
Json toJson(const KernelSpec& spec);
std::vector<ArgumentSpec> argumentsFromJson(const Json& json);
Launch launchFromJson(const Json& json);
KernelSpec kernelSpecFromJson(const Json& json);

} // namespace tutti
