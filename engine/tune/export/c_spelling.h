// Users' names and values, as C spells them.
#pragma once

#include "core/value.h"

namespace tutti {

/// Signs become underscores, and a keyword gets one at its end.
std::string identifier(std::string name);
std::string stringLiteral(const std::string& text);

/// The names that any row has, each with the narrowest type that holds all its values.
class Members {
public:
    void add(const NamedValues& values);

    /// `pattern` once for each, with its {type}, {name} and {test}.
    std::string each(const char* pattern) const;
    std::string declarations() const { return members_.empty() ? "int none; " : each("{type} {name}; "); }
    std::string initializer(const NamedValues& values) const;

    /// These two are for a name that has been added.
    const std::string& nameInC(const std::string& name) const;
    std::string literal(const NamedValue& value) const;

private:
    struct Member {
        std::string name;
        std::string inC;
        bool isText = false;
        bool isReal = false;
    };

    static std::string literalFor(const Member& member, const Value* value);

    std::vector<Member> members_;
};

} // namespace tutti
