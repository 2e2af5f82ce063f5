// Rewrites formulas of the host's variables in terms of a draft's sizes and parameters.
#pragma once

#include "tune/init/draft/draft.h"

namespace tutti::evidence {

class HostTerms {
public:
    explicit HostTerms(Draft& draft);

    /// Chooses the variables that become sizes and parameters, and rewrites all the draft's formulas.
    void rewrite() {
        nameTemplateArguments();
        nameScalars();
        nameBlock();
        finish();
    }

private:
    void nameTemplateArguments();
    void nameScalars();
    void nameBlock();
    void finish();
    /// The variables through which a value was handed on unchanged, the latest first.
    static std::vector<Atom*> chainOf(Poly poly);
    /// A constant that the kernel reads as well cannot be changed from outside.
    bool isCompiledIn(const Atom& variable) const { return compiledIn_.contains(variable.name); }
    void cut(const Poly& poly, const Poly& replacement);
    Poly expanded(const Poly& poly);
    std::optional<Poly> expandedVariable(Atom& variable);
    Poly leafFor(Atom& variable, Role role);
    void nameScalar(Slot& slot, const std::string& name);
    void nameAxis(std::size_t axis, std::size_t axes);
    bool tieToTemplate(Poly& extent);
    void fixAllocations(const Poly& poly);
    Poly withProducts(const Poly& poly);

    Draft& draft_;
    std::set<std::string> compiledIn_;
    std::map<const Atom*, Poly> cuts_;
    std::map<const Atom*, Atom*> leaves_;
    std::vector<std::pair<Poly, Atom*>> products_; ///< The sizes that the host computes from constants.
    std::vector<Atom*> literalParameters_;         ///< The template's arguments that are written as numbers.
};

} // namespace tutti::evidence
