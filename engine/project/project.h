// A project as its file describes it. Opening one runs none of its code.
#pragma once

#include "core/duration.h"
#include "core/error.h"
#include "core/files.h"
#include "device/device_info.h"
#include "device/kernel_spec.h"

namespace tutti {

/// A LANAI expression, and where the project file has it.
struct ProjectExpression {
    std::string text;
    Location where;
};

struct ProjectArgument {
    std::string name;
    ElementType type = ElementType::Float32;
    Access access = Access::Scalar;
    ProjectExpression amount; ///< A scalar's value or a buffer's length.
    ProjectExpression low;    ///< The range that a buffer is filled from.
    ProjectExpression high;
    std::uint64_t seed = 0;
    Tolerance tolerance;
};

struct ProjectFunction {
    std::string source;
    std::string name;
    std::vector<std::string> options;
    std::vector<ProjectExpression> block;
    std::vector<ProjectExpression> extent;
    bool extentInThreads = false;
};

/// A kernel in one language.
struct Implementation {
    Language language = Language::C;
    std::string deviceType; ///< Empty for any.
    ProjectFunction function;
    std::optional<ProjectFunction> reference;
    std::string space;
    NamedValues size;
    NamedValues defaults;
    Location defaultsAt;
    std::size_t budget = 0;
};

struct ProjectKernel {
    std::string name;
    Location where;
    std::vector<ProjectArgument> arguments;
    std::optional<ProjectExpression> flops;
    std::optional<ProjectExpression> bytes;
    std::size_t samples = 0;
    Nanoseconds runLimit{};
    Nanoseconds compileLimit{};
    std::vector<Implementation> implementations;

    /// The first in the back end's best language that suits the device's type, or null.
    const Implementation* implementationFor(const DeviceInfo& device) const;
};

struct Project {
    static constexpr int formatVersion = 1;

    Path file;
    std::string name;
    std::string description;
    std::vector<ProjectKernel> kernels;

    /// From a project file, or a folder that holds one.
    static Project load(const Path& path);

    Path folder() const { return file.has_parent_path() ? file.parent_path() : "."; }
    Path database() const { return folder() / "results.sqlite"; }
    /// By name; the first if the name is empty.
    const ProjectKernel& kernel(const std::string& wanted) const;
};

/// The database that `path` stands for: itself, or that of the project which it is.
Path databaseFor(const Path& path);
/// Whether `path` is a folder or JSON, rather than a database. Not for a database that this process has open:
/// closing any descriptor of a file drops the process's locks on it.
bool looksLikeProject(const Path& path);

} // namespace tutti
