// A space compiled into nested loops of register code.
#pragma once

#include "space/compiler/model.h"

namespace tutti::lanai {

/// Each has an integer and an Object, and one instruction that sets it.
using Register = std::uint32_t;

enum class Code : std::uint8_t {
    Add,
    Multiply,
    Min,
    Max,
    Divide32,
    Remainder32,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    LessEqual,
    Equal,
    NotEqual,
    Select,
    // These end the block, and remove the configuration, when their comparison holds.
    LeaveIfLess,
    LeaveIfLessEqual,
    LeaveIfEqual,
    LeaveIfNotEqual,
    Boxed, ///< Anything that touches an Object. `third` is its place in Nest::boxed.
};

struct Instruction {
    Code code = Code::Add;
    Register result = 0;
    Register left = 0;
    Register right = 0;
    Register third = 0;
};

using Instructions = std::vector<Instruction>;

struct Loop {
    /// slope * value + offset is 0, or a multiple of `modulus`.
    struct Equation {
        Register slope = 0;
        Register offset = 0;
        Register modulus = 0;
    };

    std::size_t parameter = 0;
    /// For a boxed parameter, its integer is the value's place in the list.
    Register value = 0;
    bool boxed = false;
    Register failure = 0; ///< Whether the values could not be computed.
    /// The values are a list, or else a progression.
    std::optional<Register> list;
    Register first = 0;
    Register step = 0;
    Register length = 0;

    // Ways to skip values of a progression. The body still checks the first three.
    std::optional<Equation> root;
    std::optional<Equation> congruence;
    std::vector<Register> multiples;
    Instructions tooLow; ///< Filters that remove all values up to some point, which bisection finds.
    Instructions tooHigh;

    /// The other filters, then whatever inner loops need from this one.
    Instructions body;
    /// All that this loop and those inside it read from outside. For equal contexts, they find the same.
    std::vector<Register> context;
    bool contextRepeats = false; ///< It leaves out an outer parameter.
    bool isolated = false;       ///< Inner loops read nothing from it.
};

struct Nest {
    struct Boxed {
        const Node* node = nullptr;
        std::vector<Register> operands;
    };

    /// With `conditions`, only those slots apply and failures are overlooked, since an omitted one may excuse them.
    /// The model must outlive the nest.
    explicit Nest(Model& model, const std::optional<std::set<std::size_t>>& conditions = {});

    std::vector<Loop> loops;
    bool empty = false;                 ///< A filter removes everything, whatever the parameters.
    bool lenient = false;               ///< Values that cannot be computed count as none.
    Register failure = 0;               ///< Within all the loops, whether anything failed.
    std::vector<std::int64_t> integers; ///< The registers at the start, which hold the constants.
    std::vector<Object> objects;
    std::vector<Boxed> boxed;
};

} // namespace tutti::lanai
