// Chooses the order of the loops.
#pragma once

#include "space/compiler/model.h"

namespace tutti::lanai {

/// The parameters that need loops, outermost first. Each follows those that its values depend on. Parameters that
/// filters tie together are kept together, so that filters are decided early and outer values are soon forgotten.
std::vector<std::size_t> orderLoops(const Model& model, const std::vector<NodeId>& filters);

} // namespace tutti::lanai
