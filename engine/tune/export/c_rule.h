// The part of an exported header that picks a configuration for a size that was not tuned.
#pragma once

#include "tune/export/c_spelling.h"
#include "tune/export/winners.h"

namespace tutti {

/// One kernel's rules, and what the rest of the header has declared for it.
struct RuleContext {
    const std::string& name;
    const std::vector<const SizeRule*>& rules; ///< One for each device.
    const std::string& choiceRows;             ///< The initializers of all their choices, in order.
    const Members& size;
    const Members& parameters;
    const Members& lengths;
    bool hasSteps = false;
};

/// It is empty if there is no rule.
std::string ruleInC(const RuleContext& context);

} // namespace tutti
