// How far a result can be trusted: what it was checked against, and whether that check proves anything.
#pragma once

#include "core/fields.h"
#include "core/json.h"

#include <map>

namespace tutti {

/// What a check found out about itself, once the right answer was known. An experiment stores it.
struct CheckReport {
    std::string flaw; ///< Why a match proves too little, and the cure. It is empty if the check is sound.
    bool secondInputs = false;
    std::map<std::string, std::string> tolerances; ///< By output, as they were applied.
    Json sketches = Json::object();                ///< By output, of the right answer.
    std::vector<std::string> unchecked;            ///< Outputs that have no right answer.
    bool defaultChanged = false; ///< The default variant is the reference, and an edit has changed its outputs.

    TUTTI_FIELDS(flaw, secondInputs, tolerances, sketches, unchecked, defaultChanged)
};

Json toJson(const CheckReport& report);
CheckReport checkReportFromJson(const Json& json);

/// Where the right answer comes from, weakest first.
enum class Against : std::uint8_t { Unknown, Default, SerialRun, Kept, Graph, Expected, Reference };

/// "default", "serial", "kept", "graph", "expected" or "reference", as in JSON. Unknown has no name.
const char* nameOf(Against against);
Against againstNamed(std::string_view name);

struct Verification {
    bool verified = false;
    Against against = Against::Unknown;
    /// Whole sentences for the headline: why it is unverified, or what weakens the check.
    std::vector<std::string> notes;

    /// "verified: matches the default variant", or "unverified".
    std::string describe() const;
    /// The keys "verified" and "verified_against".
    Json json() const;
};

/// The note on a check that has this flaw.
std::string unverifiedBecause(const std::string& flaw);

} // namespace tutti
