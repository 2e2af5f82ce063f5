// A kernel as plain data: its source, its arguments and its launch.
#pragma once

#include "core/json.h"
#include "device/element_type.h"

#include <array>

namespace tutti {

enum class Language { C, Cpp, OpenCl, Cuda, Hip };

/// "c", "c++", "opencl", "cuda" or "hip".
const char* nameOf(Language language);
std::optional<Language> findLanguage(std::string_view name);

/// Whether kernels in the language are launched over a grid. C and C++ functions are simply called.
inline bool usesGrid(Language language) {
    return language != Language::C && language != Language::Cpp;
}

enum class Access { Scalar, Read, Write, ReadWrite };

/// The initial contents of a buffer: uniform random numbers from `low` to `high`, which may be equal.
struct Fill {
    double low = 0;
    double high = 0;
    std::uint64_t seed = 0;
};

struct ArgumentSpec {
    std::string name;
    ElementType type = ElementType::Float32;
    Access access = Access::Scalar;
    Value value;            ///< Of a scalar.
    std::size_t length = 0; ///< Of a buffer, in elements.
    Fill fill;
    Tolerance tolerance;

    bool isBuffer() const { return access != Access::Scalar; }
    bool isOutput() const { return access == Access::Write || access == Access::ReadWrite; }
    std::size_t bytes() const { return (isBuffer() ? length : 1) * traitsOf(type).size; }
    /// The scalar as the kernel receives it.
    std::vector<std::byte> scalarBytes() const;
};

/// A number or boolean, exactly.
long double exactNumber(const Value& value);

struct Launch {
    std::array<std::size_t, 3> grid{1, 1, 1};  ///< Blocks (work-groups) in each dimension.
    std::array<std::size_t, 3> block{1, 1, 1}; ///< Threads (work-items) in a block.
    std::size_t dimensions = 1;

    /// "grid 32x32, block 256x1".
    std::string describe() const;
};

/// Everything needed to compile one variant. Relative paths start from the working folder.
struct KernelSpec {
    Language language = Language::C;
    std::string file;
    std::string sourceHash; ///< Covers the file and the headers that it includes.
    std::string name;
    std::vector<std::string> options;
    NamedValues defines;
    std::vector<ArgumentSpec> arguments;
    Launch launch;

    /// -DNAME=VALUE for each define, then the options.
    std::vector<std::string> compilerArguments() const;
};

Json toJson(const std::vector<ArgumentSpec>& arguments);
Json toJson(const Launch& launch);
Json toJson(const KernelSpec& spec);
std::vector<ArgumentSpec> argumentsFromJson(const Json& json);
Launch launchFromJson(const Json& json);
KernelSpec kernelSpecFromJson(const Json& json);

} // namespace tutti
