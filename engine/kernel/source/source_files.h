// A kernel's source file and the headers or Python modules that it brings in, as they were at one moment.
#pragma once

#include "core/files.h"
#include "device/kernel_spec.h"
#include "device/source_text.h"

#include <map>
#include <set>
#include <vector>

namespace tutti {

/// Headers are found by reading the text, whatever #if says, so this may hold more than a compiler would read.
/// It looks where the environment adds folders too. The system's headers are left to the compiler's version.
class SourceFiles {
public:
    /// `file`, which may be empty, and the folders of -I in `options` are relative to `folder`. An option that names a
    /// file brings that in too.
    SourceFiles(const Path& folder, const std::string& file, const std::vector<std::string>& options);

    /// Of the contents and relative names, so that moving a project changes nothing.
    const std::string& hash() const { return hash_; }
    std::vector<Path> files() const;
    bool holds(const Path& file) const { return entries_.contains(weakly_canonical(absolute(file))); }
    /// The headers' paths as they were named, which may be by way of links.
    const std::set<Path>& spellings() const { return spellings_; }

    /// Throws if a file is no longer what it was, since results would then be stored under the wrong source.
    void checkUnchanged() const;

private:
    struct Entry {
        std::string hash;
        std::filesystem::file_time_type modified;
    };

    std::vector<std::string> readOptions(const std::vector<std::string>& options);
    void add(const Path& file, std::vector<Path>& pending);
    void findHeader(const std::string& name, const Path& includerFolder, std::vector<Path>& pending);

    Path folder_;
    std::vector<Path> searchFolders_;
    std::vector<Path> environmentFolders_;
    std::set<Path> firstFound_; ///< Headers that hide another of their name in those.
    std::map<Path, Entry> entries_;
    std::set<Path> spellings_;
    std::string ownHashes_; ///< Of Tutti's headers.
    std::string hash_;
};

/// All the paths under which the sources may be opened. `main` is relative to `folder`.
std::set<Path> pathsOf(const SourceFiles& sources, const Path& folder, const std::string& main);

} // namespace tutti
