// The values that LANAI computes with: Python's scalars, and its lists, tuples and ranges.
#pragma once

#include "core/value.h"
#include "space/lanai/fault.h"

#include <memory>

namespace tutti::lanai {

class Object {
public:
    /// Failed stands for a value whose computation went wrong: using it raises its fault.
    enum class Type : std::uint8_t { Unset, Failed, None, Bool, Int, Float, String, List, Tuple, Range };

    Object() = default;
    static Object none() { return {Type::None, 0}; }
    static Object boolean(bool value) { return {Type::Bool, value ? 1 : 0}; }
    static Object integer(std::int64_t value) { return {Type::Int, value}; }
    static Object real(double value);
    static Object string(std::string text);
    static Object sequence(Type type, std::vector<Object> items);
    static Object range(std::int64_t start, std::int64_t stop, std::int64_t step);
    static Object failed(Fault fault);
    static Object fromValue(const Value& value);

    Type type() const { return type_; }
    const char* typeName() const;
    bool isIntegral() const { return type_ == Type::Int || type_ == Type::Bool; }
    bool isNumber() const { return isIntegral() || type_ == Type::Float; }
    bool isScalar() const { return isNumber() || type_ == Type::String; }
    bool isSequence() const { return type_ >= Type::List; }
    bool isUsable() const { return type_ > Type::Failed; }

    /// These raise a fault for an object of another type.
    std::int64_t asInteger() const { return isIntegral() ? bits_ : expected("an integer"); }
    double asReal() const;
    Value asValue() const;
    std::size_t length() const;

    bool truth() const { return isIntegral() ? bits_ != 0 : otherTruth(); }
    const std::string& text() const;
    const Fault& fault() const;
    /// Of a sequence, with index < length().
    Object item(std::size_t index) const;
    std::vector<Object> items() const;
    bool rangeContains(std::int64_t value) const;
    /// The items that it holds in memory, nested ones included: the most that copying or comparing it can cost.
    std::size_t weight() const;

private:
    struct Contents;

    Object(Type type, std::int64_t bits) : type_(type), bits_(bits) {}
    Object(Type type, Contents contents);
    [[noreturn]] std::int64_t expected(const char* what) const;
    bool otherTruth() const;

    Type type_ = Type::Unset;
    std::int64_t bits_ = 0;
    std::shared_ptr<const Contents> contents_;
};

/// Raises a fault if a list or string of this length would pass the limit.
void checkListLength(std::size_t length);

} // namespace tutti::lanai
