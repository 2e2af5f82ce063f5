// How the user's build compiles a source: from the command line, and from compile_commands.json.
#pragma once

#include "core/files.h"

#include <vector>

namespace tutti::evidence {

struct BuildSettings {
    std::vector<Path> includeFolders; ///< Absolute.
    std::vector<std::string> defines; ///< NAME or NAME=VALUE.
    std::vector<Path> forcedIncludes;
    std::vector<std::string> options; ///< The others that change what the code means, such as -std.

    /// A later define of the same name replaces this one.
    void define(const std::string& text);
};

class CompileCommands {
public:
    /// `path` is the file, or the folder that holds it.
    explicit CompileCommands(Path path);

    const Path& path() const { return path_; }
    std::vector<Path> files() const;
    /// Nothing if the file has no entry.
    std::optional<BuildSettings> settingsOf(const Path& file) const;

private:
    struct Entry {
        Path file;
        Path folder;
        std::vector<std::string> words;
    };

    Path path_;
    std::vector<Entry> entries_;
};

} // namespace tutti::evidence
