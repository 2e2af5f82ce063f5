// What the form of an index tells.
#pragma once

#include "tune/init/draft/draft.h"

namespace tutti::evidence {

/// Those that are factors of its terms.
std::vector<Atom*> varyingAtomsOf(const Poly& poly);
void keepLeast(std::optional<Poly>& least, const Poly& candidate);
/// How many threads an index leaves room for: in `block * TILE + thread`, TILE. `end` is an array's size.
std::optional<Poly> roomIn(Algebra& algebra, const Poly& index, const Atom* thread, const std::optional<Poly>& end);

} // namespace tutti::evidence
