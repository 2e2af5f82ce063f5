// Starts a draft from a launch that a program really made, where readCallSite() starts it from the source alone.
#pragma once

#include "tune/init/draft/draft.h"
#include "tune/init/known_launch.h"

namespace tutti::evidence {

/// Where the draft's slots lie in the launch's arguments.
struct KnownCall {
    struct Place {
        std::size_t slot = 0;
        std::size_t position = 0;
        std::size_t count = 1;
    };
    struct Argument {
        std::optional<std::size_t> slot; ///< A variable that the draft does not know has none.
        std::vector<Place> places;       ///< None if the source's layout does not fit the launch's bytes.
    };

    std::vector<Argument> arguments;
    bool hasAllValues = true; ///< Otherwise some of the draft's numbers are guesses.
};

/// With `trustsHost`, the launch's formulas come from the host's code, and there is nothing unless they give it.
std::optional<KnownCall> readKnownCall(Draft& draft, const KnownLaunch& launch, bool trustsHost);

} // namespace tutti::evidence
