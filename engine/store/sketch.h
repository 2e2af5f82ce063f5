// A short summary of an output's right answer, which an experiment stores to notice when that answer changes.
#pragma once

#include "core/json.h"
#include "device/element_type.h"

namespace tutti {

/// A few kilobytes from which a later version of an output can be told to differ by more than its tolerance.
Json sketchOf(ElementType type, const Tolerance& tolerance, std::span<const std::byte> bytes);
bool sketchesDiffer(const Json& before, const Json& after);

struct Experiment;

/// The arguments of an experiment's conditions, as far as they decide its outputs.
Json inputsIn(const Json& conditions);

/// The "sketches" of its right answers, with a hash of its "inputs". It is null unless those answers come from the
/// default variant, which an edit changes along with the winner.
Json exportedOutputsOf(const Experiment& experiment);

} // namespace tutti
