#include "store/verification.h"

#include <array>

namespace tutti {
namespace {

struct AgainstWords {
    const char* name;
    const char* phrase;
};

constexpr std::array<AgainstWords, 7> againstWords{{{"", "verified: matches an unnamed reference"},
                                                    {"default", "verified: matches the default variant"},
                                                    {"serial", "verified: matches a serial run"},
                                                    {"kept", "verified: matches the kept outputs"},
                                                    {"graph", "verified: gives the graph's right answers"},
                                                    {"expected", "verified: matches the expected values"},
                                                    {"reference", "verified: matches the reference"}}};

} // namespace

Json toJson(const CheckReport& report) {
    return {{"flaw", report.flaw},
            {"second_inputs", report.secondInputs},
            {"tolerances", report.tolerances},
            {"sketches", report.sketches},
            {"unchecked", report.unchecked},
            {"default_changed", report.defaultChanged}};
}

CheckReport checkReportFromJson(const Json& json) {
    return {json.at("flaw"),     json.at("second_inputs"), json.at("tolerances"),
            json.at("sketches"), json.at("unchecked"),     json.at("default_changed")};
}

const char* nameOf(Against against) {
    return againstWords.at(static_cast<std::size_t>(against)).name;
}

Against againstNamed(std::string_view name) {
    for (std::size_t i = 0; i < againstWords.size(); ++i) {
        if (name == againstWords[i].name) {
            return static_cast<Against>(i);
        }
    }
    return Against::Unknown;
}

std::string Verification::describe() const {
    return verified ? againstWords.at(static_cast<std::size_t>(against)).phrase : "unverified";
}

Json Verification::json() const {
    return {{"verified", verified},
            {"verified_against", verified && against != Against::Unknown ? Json(nameOf(against)) : Json()}};
}

std::string unverifiedBecause(const std::string& flaw) {
    return "Nothing is verified: " + flaw;
}

} // namespace tutti
