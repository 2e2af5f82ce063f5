// What kind of file a path is. The CLI, the window and the reports all ask here.
#pragma once

#include "core/files.h"

#include <vector>

namespace tutti {

enum class FileKind {
    Project, ///< Its folder, its file, a T1 file or an IRIS graph.
    Space,
    Kernel,
    Scenario,
    Trace,
    Results,  ///< In any format but a database.
    Database, ///< Of results.
    Foreign,  ///< In a known format that Tutti does not read.
    Unknown,  ///< Also a pipe, and what is absent or cannot be read.
};

struct FileType {
    FileKind kind = FileKind::Unknown;
    /// Such as "it is a Paje trace, which `tutti trace` opens". It is empty where the kind is only a guess.
    std::string description;
};

/// By its content, and only failing that by its name. It is safe on a database that this process has open.
FileType typeOfFile(const Path& path);
/// By its ending. A Python file must also mention Triton, since LANAI is often saved as Python.
bool isKernelSource(const Path& file);
bool isNamedAsProject(const Path& file);
inline FileKind kindOfFile(const Path& path) {
    return typeOfFile(path).kind;
}

/// Refuses a file that is certainly of none of these kinds, and says what it is. Any other is left to its reader.
FileType expectKind(const Path& path, std::initializer_list<FileKind> wanted);
/// The same for what is to open as one trace. Among several files, a wrong one is left to the reader, which names it.
void expectTraces(const std::vector<Path>& paths);

/// Every header that `tutti export` writes begins with this text.
constexpr std::string_view exportedHeaderSignature = "/* Tuned configurations, written by Tutti.";
constexpr std::string_view exportedPythonSignature = "# Tuned configurations, written by Tutti.";
bool isExportedHeader(const Path& file);

} // namespace tutti
