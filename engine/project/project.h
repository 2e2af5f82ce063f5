// A project as its file describes it. Opening one runs none of its code.
#pragma once

#include "core/duration.h"
#include "device/device_info.h"
#include "device/kernel_spec.h"
#include "kernel/plan/data_file.h"
#include "space/space.h"
#include "store/goal.h"

namespace tutti {

/// A LANAI expression, or text with ${expressions} in it, and where the project file has it.
struct ProjectExpression {
    std::string text;
    Location where;
};
using ProjectExpressions = std::vector<ProjectExpression>;

/// A place in another argument.
struct ProjectTarget {
    ProjectExpression name;
    std::optional<ProjectExpression> offset;
};

struct ProjectTensorMap {
    ProjectTarget target;
    ProjectExpressions shape;
    ProjectExpressions strides;
    ProjectExpressions box;
    std::optional<ProjectExpression> swizzle;
    std::optional<ProjectExpression> l2Promotion;
};

/// A number, vector, array or pointer that is passed by value, alone or in a struct.
struct ProjectField {
    ElementType type = ElementType::Float32;
    std::size_t lanes = 1;
    std::size_t count = 1;
    ProjectExpressions values;           ///< One for all its numbers, or one for each. A pointer has none.
    std::optional<ProjectTarget> target; ///< Of a pointer that is not null.

    bool isPointer() const { return values.empty(); }
};

/// A buffer's contents. With neither an expression nor a file, they are random.
struct ProjectData {
    std::optional<ProjectExpression> element; ///< It may use the index, `i`.
    std::optional<ProjectExpression> file;
    NpyOrder order = NpyOrder::Rows;
};

struct ProjectArgument {
    std::string name;
    Location where;
    ElementType type = ElementType::Float32;
    std::size_t lanes = 1;
    Access access = Access::Scalar;
    bool symbol = false;

    std::vector<ProjectField> fields;
    bool isStruct = false;
    std::string cType;

    std::optional<ProjectExpression> length; ///< Else that of the file.
    ProjectExpressions shape;                ///< If the file gives one, the length is its product.
    ProjectData contents;
    ProjectExpression low;
    ProjectExpression high;
    std::uint64_t seed = 0;
    std::optional<ProjectData> expected;
    Tolerance tolerance;
    bool sparse = false;
    bool constant = false;
    bool filled = false; ///< Scratch that has a "fill".
    std::string pattern; ///< That finds it in a program's output.
    /// With Normal, `low` is the mean and `high` the deviation. With `indices`, `high` is how many there are.
    Draw draw = Draw::Uniform;
    bool indices = false;
    std::optional<ProjectExpression> density;
    std::optional<ProjectTensorMap> tensorMap;
    ProjectExpressions pointsInto; ///< The names of the buffers to which this one holds pointers.

    bool isOutput() const { return access == Access::Write || access == Access::ReadWrite; }
};

/// One launch of one function.
struct ProjectStep {
    ProjectExpression function;
    std::optional<ProjectExpressions> arguments; ///< By name. With no list, it takes them in the kernel's order.
    ProjectExpressions block;
    ProjectExpressions extent;
    bool extentInThreads = false;
    std::optional<ProjectExpression> sharedBytes;
    std::optional<ProjectExpression> condition;
    ProjectExpressions cluster;
    bool cooperative = false;
    bool anyBlock = false; ///< This and the next are OpenCL's.
    ProjectExpressions offset;
};

/// The code of an implementation, a reference or a baseline.
struct ProjectFunction {
    Language language = Language::C;
    std::string source;
    std::vector<ProjectStep> steps{1}; ///< There is one unless the file has "steps".
    ProjectExpressions options;        ///< Of a program, the command that builds it.
    /// Names and bodies. If there is no list, each parameter is one unless it is substituted somewhere.
    std::optional<std::vector<std::pair<std::string, ProjectExpression>>> macros;

    ProjectExpressions run;
    std::vector<std::string> inputs;
    std::string metric;
    ProjectExpression metricUnit;
    bool launcher = false;    ///< Its one step's function is a host function, which launches what it likes.
    bool takesStream = false; ///< The launcher is passed a stream after its arguments.
    ProjectExpressions libraries;
    bool torchArrays = false;

    const ProjectExpression& name() const { return steps.front().function; }
};

/// A kernel in one language.
struct Implementation {
    bool allows(DeviceType type) const { return deviceType.empty() || deviceType == nameOf(type); }

    std::string name;       ///< Among a graph's variants. Empty for its source's.
    std::string deviceType; ///< Empty for any.
    ProjectFunction function;
    std::optional<ProjectFunction> reference;
    std::optional<ProjectFunction> baseline;
    std::string baselineName;
    std::string space;                   ///< The file that holds it. With no parameters, the project's.
    std::optional<SpaceOutline> outline; ///< Unless that is LANAI.
    std::vector<NamedValues> sizes{{}};
    NamedValues defaults;
    Location defaultsAt;
    std::vector<NamedValues> tryFirst;
    std::size_t budget = 200;  ///< 0 for none.
    double budgetFraction = 0; ///< Of the space; 0 for none.
    /// A graph does without it where it cannot be built, and a sweep takes it only if there is no other.
    bool optional = false;
};

struct ProjectKernel {
    std::string name;
    Location where;
    std::vector<ProjectArgument> arguments;
    std::optional<ProjectFunction> inputs; ///< A Python function that gives buffers their contents.
    std::optional<ProjectExpression> flops;
    std::optional<ProjectExpression> bytes;
    std::size_t samples = 7;
    bool flushCache = false;
    Nanoseconds runLimit = std::chrono::seconds(10);
    Nanoseconds compileLimit = std::chrono::seconds(60);
    std::optional<Nanoseconds> timeLimit;
    std::vector<std::string> recorded; ///< "error", and outputs.
    std::vector<std::string> counters;
    std::vector<std::pair<std::string, ProjectExpression>> metrics;
    Goal goal;
    std::vector<Implementation> implementations;
    /// Why it cannot be tuned, although its space can be explored. A T1 file need not have a kernel at all.
    std::optional<Error> obstacle;

    /// The first in the back end's best language that suits the device's type, or null.
    const Implementation* implementationFor(const DeviceInfo& device) const;

    /// Adds a counter, unless it is there.
    void count(const std::string& counter);
    /// Adds the counters that the goal names, and makes the goal name their columns.
    void countForGoal();
};

struct GraphSpec;

struct Project {
    static constexpr int formatVersion = 1;
    static constexpr std::size_t maxFileBytes = 16 * mebibyte;

    Path file;
    bool isT1 = false;
    bool isIris = false;
    std::string name;
    std::string description;
    std::vector<ProjectKernel> kernels;
    std::vector<Path> recorded; ///< Files of results that belong to it, beside its database.
    std::shared_ptr<const GraphSpec> graph;
    std::string text; ///< What it was read from. Of an IRIS graph, the project that stands for it.
    std::vector<Warning> warnings;

    /// From a project file, a folder that holds one, a T1 file or an IRIS graph.
    static Project load(const Path& path);
    /// As if `file` held the text.
    static Project parse(const std::string& text, const Path& file);

    Path folder() const { return file.has_parent_path() ? file.parent_path() : "."; }
    /// T1 files often share a folder, so each has its own.
    Path database() const { return folder() / (isT1 ? file.stem().string() + ".results.sqlite" : "results.sqlite"); }
    /// By name; the first if the name is empty.
    const ProjectKernel& kernel(const std::string& wanted) const;
};

/// Refuses a path that is not a regular file. `where` is the place that names it.
void requireFile(const Path& file, const Location& where);

/// The JSON Schema of project files.
std::string_view projectSchema();

/// The database that `path` stands for: itself, or that of the project which it is.
Path databaseFor(const Path& path);

} // namespace tutti
