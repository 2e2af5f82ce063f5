// A variant's machine code, read from what nvdisasm or objdump prints, or from PTX.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tutti {

enum class InstructionSet : std::uint8_t { Sass, Ptx, Amd, X86, Other };

/// "SASS", "PTX", "AMD's ISA", "x86" or "machine code".
const char* nameOf(InstructionSet set);

/// On a GPU, Arithmetic is that of single and half precision. On a CPU it is that of vectors.
enum class InstructionKind : std::uint8_t {
    Arithmetic,
    ScalarArithmetic,
    DoubleArithmetic,
    Tensor,
    Load,
    Store,
    Shared,
    Local, ///< Spills, and arrays that a thread keeps outside its registers.
    Atomic,
    Barrier,
    Branch,
    Other
};

constexpr std::size_t instructionKinds = static_cast<std::size_t>(InstructionKind::Other) + 1;

/// "loads", and so on.
const char* labelOf(InstructionKind kind);

struct Instruction {
    std::string text;
    std::string opcode;
    InstructionKind kind = InstructionKind::Other;
    std::string file; ///< Empty if the code does not tell.
    int line = 0;
    int loops = 0; ///< How many it lies in.
    bool inInnermostLoop = false;
};

struct Listing {
    InstructionSet set = InstructionSet::Other;
    std::vector<Instruction> instructions;

    /// If any of the `entries` is among its functions, other kernels are left out. If any function has source lines,
    /// so are those that have none, such as a library's start-up code.
    static Listing parse(std::string_view text, const std::vector<std::string>& entries = {});
};

/// The shares of the kinds. As a rough stand-in for how often it runs, an instruction counts 64 times in an innermost
/// loop, and 8 times in any other.
struct InstructionMix {
    std::size_t count = 0;
    std::array<double, instructionKinds> shares{};
    int widestLoad = 0; ///< Of one thread's accesses to global memory in SASS or PTX, in bytes.
    int widestStore = 0;
    int vectorBytes = 0;        ///< Of the widest arithmetic in the loops of x86 code.
    bool startsThreads = false; ///< It calls OpenMP's runtime, or another that makes threads.
    /// The main loop's arithmetic instructions, for each that may wait for the memory. It is 0 with no loop.
    double arithmeticPerAccess = 0;

    static InstructionMix of(const Listing& listing);
    double operator[](InstructionKind kind) const { return shares.at(static_cast<std::size_t>(kind)); }
    /// "412 instructions: 61% arithmetic, 22% shared memory, 4% loads".
    std::string describe() const;
};

/// For an instruction that has no predicate in front.
InstructionKind kindOfInstruction(InstructionSet set, const std::string& text);

} // namespace tutti
