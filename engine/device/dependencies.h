// The headers that a compiler says it read. Reading the source cannot find one whose name a macro puts together.
#pragma once

#include "core/files.h"

#include <map>

namespace tutti {

/// Each file's hash, by its path. A relative path starts from the project's folder.
using FileHashes = std::map<std::string, std::string>;

/// The prerequisites of the first rule in what -MMD writes.
std::vector<std::string> prerequisitesIn(std::string_view rule);

/// The headers that a preprocessor's output has text of, apart from the system's.
std::vector<std::string> headersInPreprocessed(std::string_view text);

/// Those of the files that lie in none of the `ignored` folders.
FileHashes hashFiles(const std::vector<std::string>& names, const std::vector<Path>& ignored);

/// Likewise for those in `ruleFile`. It is empty if the compiler wrote no such file.
FileHashes readDependencies(const Path& ruleFile, const std::vector<Path>& ignored);

bool areUnchanged(const FileHashes& files, const Path& folder);

} // namespace tutti
