// Proposes a project for a kernel's source file: the calls behind `tutti init` and the New Project wizard.
#pragma once

#include "core/files.h"
#include "core/json.h"

namespace tutti {

struct Proposal {
    Path file;    ///< Of the project.
    Json project; ///< Its one implementation names the space's file.
    std::string space;
    std::vector<std::string> notes; ///< What was guessed, and should be checked.

    /// With no `function`, the likeliest. With no `folder`, the source's own.
    static Proposal of(const Path& source, const std::string& function = {}, const Path& folder = {});

    Path spaceFile() const;
    /// Throws what would keep it from being tuned. Nothing is written in its folder.
    void check() const;
    /// Replaces no file, and changes none of the user's.
    void save() const;
};

/// The functions in a source file that could be tuned, the likeliest first. Refuses a file with none.
std::vector<std::string> kernelsIn(const Path& source);

} // namespace tutti
