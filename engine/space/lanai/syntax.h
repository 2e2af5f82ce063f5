// The syntax tree. The parser builds it with names, and the resolver replaces those by slots.
#pragma once

#include "space/lanai/builtins.h"
#include "space/lanai/operators.h"

#include <map>
#include <set>

namespace tutti::lanai {

struct Expression {
    enum class Kind : std::uint8_t {
        Literal,
        Name,
        Local,
        Global,
        Unary,
        Not,
        Binary,
        And,
        Or,
        Compare,     ///< n operands with n - 1 operators.
        Conditional, ///< Test, then, else.
        Subscript,
        List,
        Tuple,
        Comprehension, ///< The element, then each For and each filter.
        For,           ///< Target, sequence.
        Call,          ///< Of `builtin` or, without one, of the definition in `slot`.
    };

    Kind kind = Kind::Literal;
    Position at;
    std::vector<Expression> operands;
    std::vector<Operator> operators;
    Object literal;
    std::string name;
    std::string keyword; ///< Set on an argument that is passed by name.
    std::size_t slot = 0;
    const Builtin* builtin = nullptr;
    int depth = 1;
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
    enum class Kind : std::uint8_t { Assign, Return, If };

    Kind kind = Kind::Return;
    /// Assign: target and value. Return: the value. If: the test of each branch but an else.
    std::vector<Expression> expressions;
    std::vector<Block> branches;
};

struct Argument {
    std::string name;
    Position at;
    std::optional<Expression> fallback;
};

/// A top-level assignment or function. Its index in the module is its slot among the globals.
struct Definition {
    enum class Kind : std::uint8_t { Assignment, Helper, Iterator, Condition };

    Kind kind = Kind::Assignment;
    std::string name;
    Position at;
    std::vector<Argument> arguments;
    Block body; ///< An assignment's is one Return.

    // Filled in by the resolver.
    std::size_t frameSize = 0;
    int depth = 0;
    std::set<std::size_t> uses;
    /// The globals that an iterator or condition reassigns, as pairs of local and global slot.
    std::vector<std::pair<std::size_t, std::size_t>> copiedGlobals;

    static Definition assignment(std::string name, Position at, Expression value) {
        Definition definition{.name = std::move(name), .at = at};
        definition.body.emplace_back().expressions.push_back(std::move(value));
        return definition;
    }
};

struct Module {
    std::vector<Definition> definitions;
    /// "ceil" to "math.ceil" after `from math import ceil`; "m" to "math" after `import math as m`.
    std::map<std::string, std::string> imports;
};

} // namespace tutti::lanai
