// The syntax of what a source declares. Only as much of C++ is kept as tells how kernels are launched and what they
// touch.
#pragma once

#include "tune/init/syntax/lexer.h"

#include <deque>
#include <map>
#include <set>

namespace tutti::evidence {

/// The comments list each kind's parts.
enum class Syntax : std::uint8_t {
    Missing,
    Number,
    Text,
    Name,        ///< Its template arguments.
    Scoped,      ///< The scope, and a Name.
    Type,        ///< A Name or Scoped.
    Prefix,      ///< The operand.
    Postfix,     ///< The operand. `...` is one too.
    Binary,      ///< Two operands.
    Assignment,  ///< Two operands. The text is the operator without its `=`.
    Conditional, ///< The condition and two choices.
    Call,        ///< The function, and a List.
    Launch,      ///< The kernel, a List of what <<<...>>> holds, and a List of arguments.
    Index,       ///< Two operands.
    Member,      ///< The object, and the member's template arguments.
    Cast,        ///< A Type, and the operand.
    SizeOf,      ///< The operand.
    New,         ///< A Type, and the count.
    List,        ///< The items.
    Lambda,      ///< A List of Variables, and a Block.
    Variable,    ///< A Type, a List of extents, and the initializer.
    Alias,       ///< As a Variable.
    Group,       ///< Statements that share the scope round them.
    Block,       ///< Statements.
    If,          ///< The condition and two statements.
    Loop,        ///< The start, the condition, the step and the body.
    RangeLoop,   ///< A Variable, the range and the body.
    Switch,      ///< The operand, and a Block.
    Case,        ///< The label, which is Missing for the default.
    Return,      ///< The value.
    Jump,        ///< None. It is `break` or `continue`.
    Assembly,    ///< The operands.
    Unread       ///< A Name for each word of a statement that was not understood.
};

struct Node {
    Syntax kind = Syntax::Missing;
    std::string text;
    std::vector<Node> parts;
    std::string macro; ///< Of a Number, the macro that it stands for.
    int pointers = 0;  ///< This and the rest describe a Type.
    bool constant = false;
    bool reference = false;
    bool isStatic = false;
    bool external = false;
    bool shared = false;
    bool onDevice = false;
    bool pack = false;
    bool enumeration = false;

    bool isMissing() const { return kind == Syntax::Missing; }
    /// Of a name with or without a scope, or of a type, the last Name.
    const Node& lastName() const;
};

/// Where a declaration stands among the tokens, and in which namespaces.
struct Declared {
    std::string name;
    std::string scope; ///< Such as "a::b::".
    std::size_t first = 0;
    std::size_t end = 0;
    std::vector<Node> templateParameters; ///< Variables. That of a type is of the type `typename`.

    std::string qualifiedName() const { return scope + name; }
};

struct Record : Declared {
    std::vector<Node> members; ///< Variables and Aliases.
    std::int64_t alignment = 1;
    bool isUnion = false;
};

struct Attributes {
    bool kernel = false;
    bool onDevice = false;
    std::vector<Node> launchBounds;
    std::vector<Node> cluster;
    std::vector<Node> requiredBlock;
    std::int64_t alignment = 1;
};

/// A function that has a body.
struct Routine : Declared {
    Node result;
    std::vector<Node> parameters;
    std::vector<Node> initializers; ///< Of a constructor: a Call for each member.
    Attributes attributes;
    const Record* owner = nullptr;
    bool specialised = false;
    std::size_t bodyStart = 0;
    std::set<std::string> words; ///< Those in its body.
    mutable std::optional<Node> body;
};

/// A variable, an enumerator or an alias of a type.
struct Global : Declared {
    Node node;
    bool enumerator = false;
};

struct Declarations {
    std::deque<Routine> routines;
    std::deque<Record> records;
    std::deque<Global> globals;
    std::multimap<std::string, const Routine*> routinesByName;
    std::multimap<std::string, const Record*> recordsByName;
    std::multimap<std::string, const Global*> globalsByName;
    std::set<std::string> namespaces;
    std::vector<Node> instantiations; ///< The Names of explicit ones.
    std::vector<Node> assertions;     ///< Each static_assert outside a function.
};

} // namespace tutti::evidence
