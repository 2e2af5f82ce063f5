// A project in the making, with formulas in place of text. Each step below adds what one kind of evidence tells.
#pragma once

#include "core/json.h"
#include "tune/init/interpreter/interpreter.h"
#include "tune/init/sources.h"

namespace tutti::evidence {

/// One argument, or one field of a struct.
struct Slot {
    enum class Kind : std::uint8_t { Number, Buffer, Local, Null, Struct, Map, PointerToMap };

    Kind kind = Kind::Number;
    std::string name;
    DataType type;
    NumberKind number;
    Datum value;                    ///< Of a number.
    std::vector<std::size_t> parts; ///< The fields, or what a map or a pointer leads to.
    bool isField = false;
    const Global* symbol = nullptr;
    TensorMapShape map;

    const Region* source = nullptr; ///< The host's memory. This and the rest describe a buffer.
    std::optional<Poly> allocatedBytes;
    Contents contents;
    Poly length;
    Poly lead;                 ///< The elements that lie before the one that is pointed at. The length leaves them out.
    std::optional<Poly> reach; ///< In bytes: the end of what the default configuration touches.

    Access access = Access::Read;
    std::string arrangement; ///< Of indices. It is empty if the buffer holds none.
    bool positive = false;
    bool wide = false; ///< Its integers have random high bits too.
    bool zeroed = false;
    bool scattered = false; ///< Data decide where it is written.
    bool sparse = false;

    Poly elementBytes(Language language) const;
};

struct Tunable {
    Atom* atom = nullptr;
    std::vector<std::int64_t> values;
    bool isBool = false;
    bool isSwitch = false;
    bool launchOnly = false;
    int axis = -1; ///< Of the block, if the grid may have to be made to follow it.
};

struct Draft {
    enum class Kind : std::uint8_t { Kernel, Launcher, HostFunction };

    Draft(Sources& files, const Routine& function);

    Sources& sources;
    const Routine& routine;
    Kind kind = Kind::Kernel;
    Algebra algebra;
    std::unique_ptr<Interpreter> host;

    std::vector<Datum> templateArguments;
    std::deque<Slot> slots;
    std::vector<std::size_t> passed; ///< The slots that are the function's parameters.
    std::optional<LaunchShape> shape;
    bool launchWasRead = false;
    std::vector<Atom*> sizes;
    std::vector<Tunable> tunables;
    std::vector<Atom*> macros;      ///< The sizes and parameters that the compiler must be given.
    std::vector<Poly> requirements; ///< Of a valid configuration.
    std::vector<Poly> branches;     ///< What the host tests on its way to this launch, which guessed sizes should pass.
    std::optional<Poly> mostThreads;
    Poly staticSharedBytes;
    std::vector<std::string> options;
    std::vector<std::string> libraries;
    Json reference; ///< Null for the default configuration.
    std::optional<LaunchShape> referenceShape;
    bool guessesIntegers = false; ///< Sizes or others.
    bool accumulates = false;
    bool wrapped = false;
    std::size_t launches = 0;

    std::vector<std::string> notes;
    std::vector<std::string> guesses;
    std::string doubt;  ///< Why its results must not be called verified.
    std::string unseen; ///< Likewise, unless a run shows that all is well.

    Language language() const { return sources.language; }
    /// The name, or one like it that LANAI allows and that nothing else has.
    std::string freshName(std::string name) const;
    Atom* addSize(const std::string& name, std::int64_t value, bool guessed);
    Atom* addParameter(const std::string& name, std::int64_t value);
    /// Makes a symbol that exists one of the sizes or one of the parameters.
    void adopt(Atom* symbol, Role role);
    /// Applies a change to every formula.
    void change(const std::function<Poly(const Poly&)>& changed);
    /// With constants, and perhaps the parameters, as their values.
    Poly folded(const Poly& poly, bool parametersToo = false);
};

/// A run of the draft in the interpreter, with the values that its symbols have now.
class DryRun {
public:
    explicit DryRun(Draft& draft);

    const Observations& seen() const { return interpreter_.seen; }
    /// The touches of one argument.
    std::vector<const Touch*> touchesOf(std::size_t slot) const;
    /// In bytes, the end of what the touches reach, unless one of them has no end.
    std::optional<Poly> reachOf(const std::vector<const Touch*>& touches, std::vector<Poly>* assumed = nullptr) const;
    /// The same for dynamic shared memory.
    std::optional<Poly> sharedReach() const;

private:
    Datum argumentFor(std::size_t place);

    Draft& draft_;
    Interpreter interpreter_;
    std::map<std::size_t, Region*> regions_;
};

/// call_site.cpp: where the host launches or calls the function. The call lives as long as the draft's interpreter.
SeenCall findCall(Draft& draft);
bool hasSteadyShape(const SeenCall& call);
/// call_site.cpp: the arguments and the launch, from the host's code as far as there is any.
void readCallSite(Draft& draft);
/// tunables.cpp: which macros and arguments are parameters or sizes.
void findTunables(Draft& draft);
/// derived_launch.cpp: what the host's code does not tell of the launch, from how the kernel indexes.
void deriveLaunch(Draft& draft);
/// derived_launch.cpp: formulas for the parts of a real launch that are still plain numbers.
void explainLaunch(Draft& draft);
/// strides.cpp: the integers that are no sizes.
void settleStrides(Draft& draft);
/// strides.cpp: the buffers whose numbers are used as indices, and what they may hold.
void settleIndices(Draft& draft);
/// sizes.cpp: sizes that are worth timing.
void chooseSizes(Draft& draft);
/// buffers.cpp: lengths, access and contents.
void describeBuffers(Draft& draft);
/// launch_checks.cpp: the doubts that the buffers and the launch together give cause for.
void checkLaunch(Draft& draft, const DryRun& dry);
/// values.cpp: the parameters' values and the conditions.
void chooseValues(Draft& draft);
/// rendering.cpp: the project as it would stand in the folder.
Proposal render(Draft& draft, const Path& folder);

/// All the steps but the last.
std::unique_ptr<Draft> makeDraft(Sources& sources, const Routine& routine);

/// The guessed sizes that no index, condition or launch uses.
std::vector<Atom*> unusedSizes(const Draft& draft, const Observations& seen);
/// The product of the sizes in a formula of one term, or nothing.
std::optional<Poly> sizesIn(const Poly& coefficient);
bool hasRole(const Poly& poly, Role role);
bool hasGuessedSize(const Poly& poly);
/// Whether a size may grow with the problem, unlike a radius or a padding.
bool mayGrow(const Atom& size);

} // namespace tutti::evidence
