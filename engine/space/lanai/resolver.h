// Binds each name in a definition to a local slot, a global slot or a built-in, and records what it uses.
#pragma once

#include "space/lanai/syntax.h"

namespace tutti::lanai {

/// The slot of each global name.
using GlobalNames = std::map<std::string, std::size_t>;

void resolve(Definition& definition, const Module& module, const GlobalNames& globals);

} // namespace tutti::lanai
