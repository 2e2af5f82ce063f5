// A small project with a graph, in a temporary folder, with a cache and a folder of plugins of its own.
#pragma once

#include "support/support.h"

#include <fmt/format.h>

namespace tutti::test {

/// Its kernels, in C and OpenCL, have the size `n` = 8: `add(count, step = 1, from, to)` sets to = from + step, and
/// `trouble(how, to)` crashes if `how` is 1, and never ends if it is 2. The buffers a, b, c and d have 8 ints, and a
/// holds its indices.
class GraphProject {
public:
    /// `more` is further members of the graph, each after a comma. `buffers` replaces the usual ones.
    explicit GraphProject(const std::string& tasks, const std::string& more = {}, const std::string& buffers = {});

    const Path& folder() const { return root_.path(); }
    Path file() const { return folder() / "test.tutti"; }
    /// The tasks begin on line 4.
    void setGraph(const std::string& tasks, const std::string& more = {}, const std::string& buffers = {}) const;
    /// A policy's source, whose choose() has that body.
    Path writePolicy(const std::string& name, const std::string& body) const;
    /// As a plain module.
    Path buildPolicy(const std::string& name, const std::string& body) const;

private:
    TemporaryFolder root_;
    ScopedVariable cache_;
    ScopedVariable plugins_;
};

/// Runs a compiler against the build's headers and libraries. Returns what it printed if it fails.
std::string compileAgainstTutti(std::vector<std::string> arguments);

} // namespace tutti::test
