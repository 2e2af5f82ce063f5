// Has tutti-report draw a report, so that the caller needs no Qt.
#pragma once

#include "graph/comparison.h"
#include "store/formats/formats.h"

namespace tutti {

enum class ReportFormat { Html, Pdf };

/// The file's ending decides, and an unknown one is refused.
ReportFormat reportFormatOf(const Path& file);
/// Refuses a report that could not be written: for want of Qt, for its name, or for its place.
void checkReport(const Path& output);
/// `subject` is the helper's arguments after the output.
void writeReport(const Path& output, const std::vector<std::string>& subject, const std::stop_token& stop = {});

/// The results that a report is on.
struct ReportedResults {
    std::vector<std::pair<Path, ImportOptions>> files;
    /// With either of these, each set is judged by those that it has columns for, and not by its own goal.
    std::vector<std::string> objectives;
    std::vector<std::string> limits;

    static ReportedResults fromJson(const Json& json);
};
void writeResultsReport(const Path& output, const ReportedResults& results, const std::stop_token& stop = {});

/// With no comparison, it describes the graph alone.
void writeGraphReport(const Path& output, const Project& project, const std::vector<Setting>& settings,
                      const std::optional<GraphComparison>& comparison, const std::stop_token& stop = {});

} // namespace tutti
