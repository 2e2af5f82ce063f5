// A kernel's source file and the headers that it includes, as they were at one moment.
#pragma once

#include "core/files.h"
#include "device/kernel_spec.h"

#include <map>
#include <set>
#include <vector>

namespace tutti {

constexpr std::size_t maxSourceBytes = 64 * mebibyte;

/// The source with its defines above it, for a compiler that takes text. As -D options they would also rewrite the
/// compiler's built-in headers, which use words such as `depth`, and OpenCL drivers would split them at spaces.
std::string readSource(const KernelSpec& spec);

/// Blanks each #define of one of `names` that stands outside any #if, since it would undo the tuning. Returns the
/// names and lines of those.
std::map<std::string, int> blankDefinitions(std::string& source, const std::vector<std::string>& names);
/// The source alone, with its definitions of the spec's defines blanked and Tutti's own headers filled in,
/// under its own name and line numbers.
std::string sourceWithoutDefines(const KernelSpec& spec);

/// Where a compiler's option has its file or folder, if it names one: after -I and its like, after =, or at the start.
std::size_t startOfPathIn(std::string_view option);

/// Headers are found by reading the text, whatever #if says, so this may hold more than a compiler would read.
/// System headers are left to the compiler's version.
class SourceFiles {
public:
    /// `file`, which may be empty, and the folders of -I in `options` are relative to `folder`. An option that names a
    /// file brings that in too.
    SourceFiles(const Path& folder, const std::string& file, const std::vector<std::string>& options);

    /// Of the contents and relative names, so that moving a project changes nothing.
    const std::string& hash() const { return hash_; }
    std::vector<Path> files() const;
    /// The same as they were named, which may be by way of links.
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
    std::map<Path, Entry> entries_;
    std::set<Path> spellings_;
    std::string ownHashes_; ///< Of Tutti's headers.
    std::string hash_;
};

} // namespace tutti
