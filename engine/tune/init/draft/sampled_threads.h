// Puts numbers in for threads and turns, to learn what bounds cannot prove: that some thread really does a thing.
#pragma once

#include "tune/init/draft/draft.h"

namespace tutti::evidence {

/// Whether it has a number from memory, or one that the interpreter lost track of.
bool isUnknowable(const Poly& poly);

/// Whether a thread was found that may touch more than so many bytes of its argument.
bool mayGoPast(Algebra& algebra, const Touch& touch, const Poly& bytes);
/// Whether a thread was found that touches memory before the start of its argument.
bool goesBeforeStart(Algebra& algebra, const Touch& touch);

/// Whether far fewer threads would pass the tests on a size if it had that value, which shows it to be a bound.
bool starvesWith(Algebra& algebra, const Observations& seen, Atom& size, std::int64_t value);

/// The arguments that the code touches only under conditions on guessed sizes, which no thread was found to meet.
std::vector<std::size_t> idleArguments(Draft& draft, const DryRun& dry);

} // namespace tutti::evidence
