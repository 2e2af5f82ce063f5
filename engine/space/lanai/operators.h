// Python 3's operators on 64-bit integers. What Python would answer with a longer integer is an overflow here.
#pragma once

#include "space/lanai/object.h"

#include <string_view>

namespace tutti::lanai {

enum class Operator : std::uint8_t {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Invert,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    NotIn
};

std::string_view symbolOf(Operator operation);

Object applyUnary(Operator operation, const Object& operand);
Object applyBinary(Operator operation, const Object& left, const Object& right);
bool compare(Operator operation, const Object& left, const Object& right);
Object subscript(const Object& sequence, const Object& index);

[[noreturn]] void overflow();

} // namespace tutti::lanai
