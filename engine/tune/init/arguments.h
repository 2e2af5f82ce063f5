// Proposes a kernel's problem size and arguments.
#pragma once

#include "tune/init/kernel_body.h"

namespace tutti::init {

class ArgumentProposer {
public:
    /// `macros` are sizes that the source expects as macros. What must be checked is added to `notes`.
    ArgumentProposer(const Outline& outline, const Function& kernel, const Tokens& macros,
                     std::vector<std::string>& notes);

    const KernelBody& body() const { return body_; }
    const Tokens& sizeNames() const { return sizes_; }
    /// Whether it adds up many numbers in an order that varies, and so rounds differently each time.
    bool accumulates() const;
    /// How many threads the grid needs on an axis.
    std::string extentOf(std::size_t axis) const;

    /// As a project has them. `threads` is the expression for a block's, which local memory is sized by.
    Json describe(const std::string& threads);
    Json size() const;

private:
    Tokens lengthOf(const Variable& buffer) const;
    /// The length, or a subscript's reach where that is further.
    std::string safeLength(const Variable& buffer) const;
    /// With the source's constants as numbers. Nothing if it has other names.
    std::optional<std::string> expressionOf(const std::vector<Tokens>& extents) const;
    Json byValue(const Variable& variable);
    Json buffer(const Variable& variable, const std::string& threads);

    const Outline& outline_;
    const Function& kernel_;
    std::vector<std::string>& notes_;
    Tokens sizes_;
    KernelBody body_;
};

} // namespace tutti::init
