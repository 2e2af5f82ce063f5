// Finds the macros and template parameters of a kernel that are worth tuning, and proposes values for them.
#pragma once

#include "kernel/source/outline.h"

namespace tutti::init {

struct Tunable {
    std::string name;
    Value usual; ///< What the source gives it, or else a safe guess.
    std::vector<Value> values;
    bool isTemplate = false;
    bool isMacro = true;
};

struct Tunables {
    std::vector<Tunable> found;
    /// Macros that the source uses and leaves undefined, and that are named like a problem's size.
    Tokens sizes;

    static Tunables of(const Outline& outline, const Function& kernel);
    Tunable* find(const std::string& name);
};

bool namedLikeBlock(const std::string& name);
bool namedLikeSize(const std::string& name);
/// Powers of two times `usual`, from `lowest` to `highest`, and `usual` itself.
std::vector<Value> doublings(std::int64_t usual, std::int64_t lowest, std::int64_t highest);

} // namespace tutti::init
