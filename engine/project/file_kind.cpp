#include "project/file_kind.h"

#include "core/file_start.h"
#include "core/foreign_formats.h"
#include "core/lists.h"
#include "core/text_start.h"
#include "device/kernel_spec.h"
#include "project/stage_manifest.h"
#include "store/formats/formats.h"
#include "trace/formats/many_files.h"

#include <fmt/format.h>

namespace tutti {
namespace {

FileType knownAs(FileKind kind, std::string_view format, std::string_view command) {
    return {kind, fmt::format("it is {}, which `tutti {}` takes", format, command)};
}

/// Each reader of a format says for itself whether a file is in it.
std::optional<FileType> typeByContent(const FileStart& start) {
    if (start.hasAnyKey({"tutti", "ConfigurationSpace", "iris-graph"})) {
        return knownAs(FileKind::Project, "a project", start.hasKey("iris-graph") ? "run" : "tune");
    }
    if (start.hasAnyKey({"tutti_scenario", "sub_devices"}) ||
        (start.hasKey("kernels") && (start.hasKey("gpu") || start.holds("\"workgroup_us\"")))) {
        return knownAs(FileKind::Scenario, "a scenario", "simulate");
    }
    if (start.hasKey("winners")) {
        return knownAs(FileKind::Foreign, "an export of winners", "regress --baseline");
    }
    if (const auto format = trace::traceFormatOf(start)) {
        return knownAs(FileKind::Trace, *format, "trace");
    }
    if (const auto foreign = describeForeignFormat(start)) {
        return FileType{FileKind::Foreign, *foreign};
    }
    if (start.isDatabase) {
        return start.tables.contains("experiments") ? knownAs(FileKind::Database, "a database of results", "results")
                                                    : FileType{FileKind::Database};
    }
    return std::nullopt;
}

bool holdsProject(const Path& folder) {
    std::error_code problem;
    return StageManifest::isIn(folder) ||
           std::ranges::any_of(std::filesystem::directory_iterator(folder, problem), isNamedAsProject);
}

} // namespace

bool isKernelSource(const Path& file) {
    const std::optional<Language> language = languageOfFile(file);
    return language && (language != Language::Triton || FileStart::of(file).holds("triton"));
}

bool isNamedAsProject(const Path& file) {
    const std::string name = file.filename();
    return name.ends_with(".tutti") || name.ends_with(".tutti.gz");
}

FileType typeOfFile(const Path& path) {
    std::error_code absent;
    if (is_directory(path, absent)) {
        return {holdsProject(path) || !trace::holdsTraces(path) ? FileKind::Project : FileKind::Trace};
    }
    const FileStart start = FileStart::of(path);
    if (const std::optional<FileType> type = typeByContent(start)) {
        return *type;
    }
    if (start.ending == ".tutti") {
        return {FileKind::Project};
    }
    if (!is_regular_file(path, absent)) {
        return {};
    }
    if (isAnyOf(start.ending, {".paje", ".trace", ".pftrace", ".perfetto-trace"})) {
        return {FileKind::Trace};
    }
    if (isKernelSource(path)) {
        return knownAs(FileKind::Kernel, "a kernel's source", "init");
    }
    if (const auto format = resultsFormatOf(start)) {
        // A table is told from other text by rules of thumb.
        const bool certain = start.isJson() || start.ending == ".csv" || start.ending == ".tsv";
        return certain ? knownAs(FileKind::Results, *format, "results") : FileType{FileKind::Results};
    }
    if (opensWith(start.text, "{/")) { // Its reader names the fault, and the keys that it lacks.
        return {FileKind::Project};
    }
    return {start.ending == ".lanai" || (start.isText() && !start.text.empty()) ? FileKind::Space : FileKind::Unknown};
}

FileType expectKind(const Path& path, std::initializer_list<FileKind> wanted) {
    FileType type = typeOfFile(path);
    if (!type.description.empty() && !contains(wanted, type.kind)) {
        throw Error::badInput(type.description, {path});
    }
    return type;
}

void expectTraces(const std::vector<Path>& paths) {
    if (std::error_code absent; paths.size() == 1 && !is_directory(paths.front(), absent)) {
        expectKind(paths.front(), {FileKind::Trace});
    }
}

bool isExportedHeader(const Path& file) {
    const std::string text = FileStart::of(file).text;
    return text.starts_with(exportedHeaderSignature) || text.starts_with(exportedPythonSignature) ||
           text.starts_with("/* A partition plan, written by Tutti.") ||
           text.starts_with("# A partition plan, written by Tutti.");
}

} // namespace tutti
