// Guesses, from how a kernel indexes and compares, which sizes its buffers and its grid have.
#pragma once

#include "kernel/source/outline.h"

#include <set>

namespace tutti::init {

class KernelBody {
public:
    /// `sizes` are the names that may give the problem's size, in the order of the axes. The body must outlive this.
    KernelBody(TokenSpan body, const Tokens& sizes);

    /// Whether it bounds a variable or is a stride.
    bool usesAsSize(const std::string& name) const;
    /// The factors of a buffer's length, or none if its subscripts do not tell.
    Tokens lengthOf(const std::string& buffer) const;
    /// For each subscript, one more than its highest value, as far as its variables' bounds tell.
    std::vector<Tokens> reachesOf(const std::string& buffer) const;
    /// Whether it has an element for each block, so that its contents change with the block's size.
    bool isIndexedByBlock(const std::string& buffer) const;
    Access accessOf(const std::string& buffer) const;

    /// Of the grid: 1 to 3, or 0 on the host.
    std::size_t axes() const;
    /// The size that a thread's position on an axis is compared with, or nothing.
    std::string extentOf(std::size_t axis) const;
    /// The names that the block's number on an axis is multiplied by, on the way to a thread's position.
    Tokens factorsOfBlockIndex(std::size_t axis) const;
    /// How deeply loops over whole sizes nest.
    std::size_t loopDepth() const;

private:
    /// With each variable that has no bound replaced by what it was first set to.
    Tokens inlined(TokenSpan expression, int depth = 0) const;
    Tokens factorsOf(const Tokens& index) const;
    std::vector<TokenSpan> subscriptsOf(const std::string& buffer) const;
    Tokens highestOf(TokenSpan expression, int depth) const;

    TokenSpan body_;
    std::set<std::string> sizes_;
    std::map<std::string, TokenSpan> definitions_;
    std::vector<std::string> defined_;          ///< In order.
    std::map<std::string, std::string> bounds_; ///< Of variables, where that is a size.
    std::map<std::string, Tokens> highest_;     ///< Of loops' counters.
};

} // namespace tutti::init
