// Reads a kernel's source beside a launch that a program really made. The launch gives the values, and the source gives
// the names, the types, and what can be tuned.
#pragma once

#include "device/kernel_spec.h"
#include "kernel/source/number_kind.h"
#include "tune/init/proposal.h"

namespace tutti {

namespace evidence {
struct Sources;
}

struct KnownArgument {
    Bytes bytes;
    std::size_t localBytes = 0;
    std::map<std::size_t, std::uint64_t> room; ///< By a pointer's position, the bytes from there to its memory's end.
    std::string symbol;                        ///< A variable's name. Variables follow the parameters.
};

struct KnownLaunch {
    std::string function; ///< Its symbol.
    Launch launch;
    std::vector<KnownArgument> arguments;
};

/// What a pointer points at.
struct DeclaredMemory {
    std::optional<ElementType> type;    ///< Nothing if it is unknown, or mixed.
    std::optional<std::uint64_t> reach; ///< In bytes, if all that the kernel touches could be followed.
    bool mayBeWritten = true;
    bool mayHoldPointers = true;
    std::size_t stride = 8;                       ///< The size of an element that holds pointers,
    std::map<std::size_t, ElementType> heldTypes; ///< and by their positions in it, what they point at.
};

/// Numbers or a pointer, at one place in an argument.
struct DeclaredPart {
    std::string name;
    std::size_t position = 0;
    NumberKind number;
    std::size_t count = 1;
    std::optional<DeclaredMemory> memory; ///< Of a pointer.
    std::string formula;                  ///< In LANAI, if the value follows from sizes or parameters.
    /// It may decide which elements are touched or which branches are taken, so a winner holds for this value alone.
    bool steers = true;
};

struct DeclaredArgument {
    std::string name;
    std::vector<DeclaredPart> parts; ///< None if its layout is unknown.
    bool isStruct = false;
    bool isUsed = true;
    std::optional<ElementType> arrayType;                  ///< Of local memory, or of a variable that is an array.
    std::string localLength;                               ///< In LANAI, if it follows the parameters.
    std::vector<std::pair<std::string, std::int64_t>> box; ///< A tensor map's formulas and values, the outermost first.
};

/// The parts of a project that come from the source.
struct LaunchReading {
    std::vector<DeclaredArgument> arguments; ///< One for each of the launch's.
    Json implementation;
    NamedValues size;
    Json extraArguments = Json::array();      ///< Those that the compiled kernel does not take.
    std::map<std::string, std::string> files; ///< What the implementation names in the project's folder, by name.
    std::vector<std::string> notes;
};

class LaunchReader {
public:
    /// The request's folder is the project's. Its function is not looked at.
    explicit LaunchReader(const ProposalRequest& request);
    LaunchReader(const LaunchReader&) = delete;
    LaunchReader& operator=(const LaunchReader&) = delete;
    ~LaunchReader();

    /// Refuses a launch whose kernel the source lacks.
    LaunchReading read(const KnownLaunch& launch);

private:
    Path folder_;
    std::unique_ptr<evidence::Sources> sources_;
};

} // namespace tutti
