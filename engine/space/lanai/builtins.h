// The built-in functions and the part of Python's math module that LANAI has.
#pragma once

#include "space/lanai/object.h"

#include <span>
#include <string_view>

namespace tutti::lanai {

struct Builtin {
    std::string_view name; ///< "min" or "math.ceil".
    std::size_t fewestArguments;
    std::size_t mostArguments;
    Object (*call)(std::span<const Object> arguments);
};

std::span<const Builtin> builtins();
const Builtin* findBuiltin(std::string_view name);

/// math.pi and its kind.
std::optional<Object> findBuiltinConstant(std::string_view name);

} // namespace tutti::lanai
