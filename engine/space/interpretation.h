// Runs a space in the interpreter, as it is written. That is slow, and it is the authority on errors and reasons.
#pragma once

#include "space/space.h"

#include <stop_token>

namespace tutti {

/// Visits each valid configuration that has the `chosen` values, which are by parameter and are taken on trust.
/// Throws if a value fails in a configuration that no condition removes.
void interpret(const Space& space, const std::map<std::size_t, Value>& chosen,
               const std::function<void(const Configuration&)>& visit, const std::stop_token& stop = {});

/// Gives each parameter that `given` leaves out its first value. Returns nothing if such a parameter has no value.
std::optional<Configuration> completed(const Space& space, const NamedValues& given);

/// Why a configuration is not in its space.
struct Exclusion {
    std::string name; ///< Of the condition or parameter.
    Location where;
    std::string text;
    bool unlisted = false; ///< All that is wrong is that a parameter does not list its value.
};

/// Lists every reason, so the list is empty for a valid configuration.
std::vector<Exclusion> exclusionsOf(const Space& space, const Configuration& configuration);
/// Does so for text that a person typed, which must name every parameter that has more than one value.
std::vector<Exclusion> exclusionsOfTyped(const Space& space, const std::string& text);
bool isValid(const Space& space, const Configuration& configuration);

} // namespace tutti
