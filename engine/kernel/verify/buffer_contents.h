// The numbers with which buffers are filled, in the first and the second set of inputs.
#pragma once

#include "device/kernel_spec.h"

#include <span>

namespace tutti {

Bytes contentsOf(const ArgumentSpec& spec, const Fill& fill);

/// By place, the buffers that differ in the second set of inputs. Random ones get another seed. If there are none,
/// floating ones are halved, which keeps their signs, order and zeros. Other integers may be indices, and stay.
std::map<std::size_t, Fill> secondInputsOf(std::span<const ArgumentSpec> arguments);

} // namespace tutti
