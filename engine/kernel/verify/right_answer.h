// What follows from an output's right answer: how closely it must be met, and whether meeting it proves anything.
#pragma once

#include "device/kernel_spec.h"

namespace tutti {

/// The byte that fills a write-only buffer before a launch, so that a missing write shows.
std::byte poisonOf(ElementType type);
bool isPoison(ElementType type, std::span<const std::byte> bytes);

/// The median magnitude of the finite numbers other than zero, or 0 if there is none. Equal magnitudes count once, so
/// that a mask of -1e30 hides no more than an outlier does. A long buffer is sampled.
double typicalMagnitude(ElementType type, std::span<const std::byte> bytes);

/// The output's tolerance, with a scaled one worked out. `terms` is how many numbers may have been added up for each
/// element, since the rounding error of a sum grows with the root of that.
Tolerance toleranceFor(const ArgumentSpec& output, double typical, double terms);

/// The largest relative error of one addition into an output of this type.
double unitRoundoffOfSums(ElementType type);

/// Tests a check against the two kernels that it must never pass: one that writes zeros, and one that does nothing.
class SoundnessTest {
public:
    /// `initial` is empty for a write-only buffer, which starts as poison.
    void add(const ArgumentSpec& output, const Tolerance& tolerance, std::span<const std::byte> initial,
             std::span<const std::byte> expected);

    /// Why a match would prove too little, and the cure. It is empty if the check is sound.
    std::string flaw() const { return !flaw_.empty() || hasContent_ ? flaw_ : idleFlaw_; }

private:
    std::string flaw_;
    std::string idleFlaw_; ///< An output that is all zeros or unchanged is a flaw only if every output is.
    bool hasContent_ = false;
};

} // namespace tutti
