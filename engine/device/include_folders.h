// Where compilers look for headers, apart from the includer's folder and their own.
#pragma once

#include "core/files.h"

namespace tutti {

/// The options, with the words of each of nvcc's files of options in its place. CMake keeps include folders in one.
std::vector<std::string> withOptionFilesRead(const std::vector<std::string>& options, const Path& folder);

/// The folders after -I and its like.
std::vector<Path> includeFoldersIn(const std::vector<std::string>& options);

/// Those that CPATH and its kin name, those in the variables that add options to a compiler, and /usr/local/include.
/// A relative one starts from the compiler's working folder.
std::vector<Path> includeFoldersOfEnvironment();

/// Where a compiler's option has its file or folder, if it names one: after -I and its like, after =, or at the start.
std::size_t startOfPathIn(std::string_view option);

/// Those between the colons of a variable such as CPATH. An empty one is ".".
std::vector<Path> foldersListedIn(const char* variable);

} // namespace tutti
