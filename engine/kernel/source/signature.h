// Compares a project's arguments with the types that its kernel's source declares, which no driver tells.
#pragma once

#include "core/error.h"
#include "device/kernel_spec.h"
#include "kernel/source/outline.h"

namespace tutti::init {

class Signatures {
public:
    /// Reads the source without compiling it. A very long one, a program's, or Python is taken to declare nothing.
    Signatures(const std::string& file, Language language);

    /// Whether a function of this name is declared with that many parameters.
    bool declares(const std::string& function, std::size_t parameters) const {
        return !find(function, parameters).empty();
    }
    /// Only warnings, since the source is not compiled. Types that come from macros or templates are passed over.
    std::vector<Warning> compare(const std::string& function, std::vector<ArgumentSpec> arguments) const;

private:
    std::vector<const Function*> find(const std::string& function, std::size_t parameters) const;

    std::string file_;
    Language language_;
    std::vector<Function> functions_;
};

} // namespace tutti::init
