// A kernel's file, with the files round it that include it or call it.
#pragma once

#include "tune/init/build_settings.h"
#include "tune/init/proposal.h"
#include "tune/init/syntax/program.h"

namespace tutti::evidence {

struct Sources {
    Path file;
    Language language = Language::C;
    BuildSettings settings;
    std::unique_ptr<SourceProgram> program;
    int number = 0; ///< Of the file, in the program.

    explicit Sources(const ProposalRequest& request);

    /// Whether the file or one of its headers declares it.
    bool holds(const Declared& declared) const { return own_.contains(program->fileOf(declared)); }
    /// As "runner.cu:12".
    std::string placeOf(const Declared& declared) const;

    /// Whether another file includes this one.
    bool isIncluded() const { return number > std::ssize(settings.forcedIncludes); }
    /// Whether it uses something that only the file which includes it declares.
    bool needsWrapper() const { return !borrowed().empty(); }
    /// A source in `folder` that supplies what it needs, and then includes it.
    std::string wrapper(const Path& folder) const;

private:
    std::string borrowed() const;
    void read(const std::vector<Path>& files);

    std::set<int> own_;
};

/// The path by which a file in `folder` reaches `file`. The folder need not exist.
std::string pathFrom(const Path& folder, const Path& file);
/// A folder near the source in which the header lies.
std::optional<Path> folderWithHeader(const std::string& header, const Path& source);

} // namespace tutti::evidence
