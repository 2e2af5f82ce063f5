// What the interpreter saw: the host's calls and launches, and what a kernel touches.
#pragma once

#include "tune/init/interpreter/datum.h"

#include <array>

namespace tutti::evidence {

using Triple = std::array<Poly, 3>;

struct LaunchShape {
    Triple grid{1, 1, 1};
    Triple block{1, 1, 1};
    Poly sharedBytes;
    std::optional<Triple> cluster;
    bool cooperative = false;
};

/// A call or a launch in the host's code.
struct SeenCall {
    const Routine* routine = nullptr;
    std::vector<Datum> templateArguments;
    std::vector<Datum> arguments;
    std::optional<LaunchShape> shape;
    std::vector<Poly> conditions;             ///< The assertions on the way to it.
    std::vector<Poly> branches;               ///< What the host tested on the way to it.
    std::vector<const Routine*> callers;      ///< The outermost first.
    std::map<const Region*, Contents> memory; ///< As it was then.
    std::map<std::string, Datum> globals;     ///< Those that had been set, or had their memory used.
};

struct Touch {
    enum class Kind : std::uint8_t { Read, Write, Atomic };

    Kind kind = Kind::Read;
    const Region* region = nullptr;
    Poly offset; ///< In bytes, like the next.
    Poly bytes;
    std::optional<NumberKind> number;
    std::vector<Poly> path;   ///< The conditions under which it happens.
    std::vector<Atom*> turns; ///< Of the loops round it.
};

/// A kernel's run.
struct SeenRun {
    const Routine* routine = nullptr;
    LaunchShape shape;
    std::array<Atom*, 3> block{};  ///< blockIdx.
    std::array<Atom*, 3> thread{}; ///< threadIdx.
    std::array<bool, 3> usesAxis{};
    std::array<bool, 3> readsThread{};
    std::array<bool, 3> readsBlockSize{};
    std::optional<Poly> mostThreads;
    std::vector<Poly> requiredBlock;
    std::vector<Poly> requiredCluster;
    bool syncsGrid = false;
    bool usesWarps = false;
    bool readsClock = false;
};

struct Observations {
    std::vector<SeenCall> calls;
    std::vector<SeenRun> runs;
    std::vector<Touch> touches;
    std::vector<Poly> requirements; ///< Assertions on constants.
    std::vector<Atom*> macros;      ///< Those whose values were read.
    std::vector<Atom*> undefined;   ///< Those of them that nothing defines.
    std::set<std::string> globals;  ///< Those that were read.
    std::set<const Routine*> routines;
    std::set<std::string> unknownCalls; ///< Of functions that were passed an argument's memory.
    std::set<int> escaped;              ///< Arguments that went where the interpreter cannot follow.
    std::set<int> writtenUnseen;        ///< Those of them that are written there.
    std::set<int> offsets;              ///< Arguments that hold both ends of a loop.
    std::vector<Poly> divisors;
    std::vector<const Region*> shared;
    std::uint64_t wantPositive = 0;                             ///< The regions whose roots or logarithms are taken.
    std::set<std::pair<std::uint64_t, std::uint64_t>> compared; ///< Regions whose contents the host compares.
    /// The variable on which a switch on the way to the target depends, and the value that leads there.
    std::optional<std::pair<std::string, std::int64_t>> selector;
    bool complete = true;
};

} // namespace tutti::evidence
