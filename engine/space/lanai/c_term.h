// A LANAI value that may depend on sizes which only a C program will know, and the operations on such values.
#pragma once

#include "space/lanai/builtins.h"
#include "space/lanai/operators.h"

#include <functional>

namespace tutti::lanai {

/// It is a known object, a number in C, or a sequence that depends on sizes. What has no translation raises a Fault.
struct CTerm {
    Object known;
    std::string code;
    /// Of a sequence: what it may hold, and when it holds each. A range between unknown ends has only `has`.
    std::vector<CTerm> items;
    std::vector<CTerm> guards;
    bool isListed = false;
    std::function<CTerm(const CTerm&)> has;

    static CTerm of(Object object) { return {.known = std::move(object)}; }
    static CTerm inC(std::string code);
    /// With no guards, it holds all the items.
    static CTerm sequence(Object::Type type, std::vector<CTerm> items, std::vector<CTerm> guards = {});

    bool isKnown() const { return known.isUsable(); }
    bool isSequence() const { return known.isSequence() || isListed || has; }
    /// As a C expression, which needs no brackets round it.
    std::string number() const;
    /// With its items and guards filled in.
    CTerm listed() const;
    /// Of a sequence that has no guard in doubt.
    std::vector<CTerm> allItems() const;
};

CTerm negated(const CTerm& term);
CTerm both(const CTerm& left, const CTerm& right);
CTerm either(const CTerm& left, const CTerm& right);
CTerm selected(const CTerm& test, const CTerm& ifTrue, const CTerm& ifFalse);
CTerm holds(const CTerm& sequence, const CTerm& item);

CTerm applyUnary(Operator operation, const CTerm& operand);
CTerm applyBinary(Operator operation, const CTerm& left, const CTerm& right);
CTerm applyComparison(Operator operation, const CTerm& left, const CTerm& right);
CTerm applyBuiltin(const Builtin& builtin, const std::vector<CTerm>& arguments);

} // namespace tutti::lanai
