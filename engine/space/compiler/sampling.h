// Random configurations of a nest that is too large to list.
#pragma once

#include "core/random.h"
#include "space/compiler/walker.h"

namespace tutti::lanai {

/// Exactly uniform, with repeats, for a nest that the walker can count.
std::vector<Configuration> sampleByCounting(Walker& walker, std::size_t size, Random& random);

struct Probing {
    Tally tally;
    std::vector<Configuration> sample; ///< Close to uniform.
};

/// For a nest that cannot even be counted: Knuth's estimator. Random descents are weighted by the choices that they
/// had, until the machine's effort is used up.
Probing probe(VirtualMachine& machine, std::size_t sampleSize, Random& random);

} // namespace tutti::lanai
