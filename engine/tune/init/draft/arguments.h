// Writes a draft's arguments as a project has them.
#pragma once

#include "tune/init/draft/draft.h"

namespace tutti::evidence {

/// Writes formulas, and remembers which symbols they need.
struct FormulaText {
    Draft& draft;
    std::vector<Atom*> used;

    /// A number, or LANAI.
    Json of(const Poly& poly);
    /// The first `count`.
    Json listed(std::span<const Poly> polys, std::size_t count);
};

Json argumentsOf(Draft& draft, FormulaText& text);

} // namespace tutti::evidence
