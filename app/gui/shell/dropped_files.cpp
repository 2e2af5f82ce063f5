#include "gui/shell/dropped_files.h"

#include "gui/plugins/policy_catalogue.h"
#include "project/file_kind.h"

#include <fmt/format.h>

namespace tutti {

DroppedFiles DroppedFiles::sort(const std::vector<Path>& files) {
    DroppedFiles dropped{files.size()};
    Path project;
    Path scenario;
    const auto leaveOut = [&](const Path& file, const std::string& cause) {
        dropped.leftOut.push_back(Error::badInput("it was not opened: " + cause, {file}));
    };
    const auto takeFirst = [&](Path& first, const Path& file, const char* what) {
        if (first.empty()) {
            dropped.documents.push_back(first = file);
        } else {
            leaveOut(file, fmt::format("the window holds one {}, and {} came first", what, first.filename().string()));
        }
    };
    for (const Path& file : files) {
        const FileType type = typeOfFile(file);
        const bool opensNowhere = type.kind == FileKind::Foreign || type.kind == FileKind::Unknown;
        if (PolicyCatalogue::takes(file) || (opensNowhere && files.size() == 1)) {
            dropped.documents.push_back(file);
        } else if (opensNowhere) {
            leaveOut(file, type.description.empty() ? "it is no kind of file that Tutti knows" : type.description);
        } else if (type.kind == FileKind::Trace && dropped.baseline.empty()) {
            (dropped.trace.empty() ? dropped.trace : dropped.baseline) = file;
        } else if (type.kind == FileKind::Trace) {
            leaveOut(file, "the window holds one trace and one baseline, and two came before it");
        } else if (type.kind == FileKind::Results || type.kind == FileKind::Database) {
            (type.kind == FileKind::Results ? dropped.results : dropped.databases).push_back(file);
        } else if (type.kind == FileKind::Scenario) {
            takeFirst(scenario, file, "scenario");
        } else {
            takeFirst(project, file, "project, space or kernel");
        }
    }
    return dropped;
}

} // namespace tutti
