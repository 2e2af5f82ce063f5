// More values for a parameter whose best value lies at an end of its list.
#pragma once

#include "project/project.h"
#include "store/records.h"

namespace tutti {

struct Widening {
    bool upwards = true;
    std::vector<Value> values; ///< They go on as the list does, by its last ratio or its last step.
};

/// Nothing unless the winner has an end of a list of numbers on one line, and the space's conditions would allow the
/// winner with a value beyond that end.
std::optional<Widening> wideningFor(const Project& project, const Experiment& experiment, const NamedValues& winner,
                                    const std::string& parameter);

/// Adds the values to the parameter's line in the space's file, which it returns. The rest of the file stays as it is.
Path widenSpace(const Project& project, const Experiment& experiment, const std::string& parameter,
                const std::vector<Value>& values);

} // namespace tutti
