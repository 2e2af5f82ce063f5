#include "loop/reports.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/result_files.h"

namespace tutti {
namespace {

Path reportHelper() {
    const auto helper = findTuttiProgram("tutti-report");
    if (!helper) {
        throw Error::failure("reports need Qt, and this build of Tutti has none. Copy the file to a machine with "
                             "the full build, and run `tutti report` there");
    }
    return *helper;
}

} // namespace

ReportFormat reportFormatOf(const Path& file) {
    const std::string ending = lowerCase(file.extension());
    if (ending != ".html" && ending != ".htm" && ending != ".pdf") {
        throw Error::badInput("a report's name must end in .html or .pdf", {file});
    }
    return ending == ".pdf" ? ReportFormat::Pdf : ReportFormat::Html;
}

void checkReport(const Path& output) {
    reportHelper();
    reportFormatOf(output);
    const AtomicFile writable(output);
}

void writeReport(const Path& output, const std::vector<std::string>& subject, const std::stop_token& stop) {
    std::vector<std::string> arguments{reportHelper(), output};
    append(arguments, subject);
    const Finished finished = runToEnd({arguments}, stop);
    if (finished.exit.signal != 0) {
        throw Error::failure("tutti-report " + finished.exit.describe());
    }
    if (!finished.exit.succeeded()) { // It has printed an Error's diagnostic.
        const std::string text = trimmed(finished.output);
        const std::size_t mark = std::min(text.find("error: "), text.size());
        throw Error(finished.exit.code == 2 ? Error::Kind::BadInput : Error::Kind::Failure,
                    {text.substr(0, mark < text.size() && mark >= 2 ? mark - 2 : 0)},
                    text.substr(mark < text.size() ? mark + 7 : 0));
    }
}

ReportedResults ReportedResults::fromJson(const Json& json) {
    ReportedResults results{{}, json.at("objectives"), json.at("limits")};
    for (const Json& file : json.at("files")) {
        results.files.emplace_back(file.at("file").get<std::string>(),
                                   ImportOptions{file.at("column"), file.at("unit"), file.at("mark")});
        results.files.back().second.hasObjective = !results.objectives.empty();
        if (const std::string project = file.at("project"); !project.empty()) {
            results.files.back().second.project = termsOf(Project::load(project));
        }
    }
    return results;
}

void writeResultsReport(const Path& output, const ReportedResults& results, const std::stop_token& stop) {
    Json json{{"files", Json::array()}, {"objectives", results.objectives}, {"limits", results.limits}};
    for (const auto& [file, options] : results.files) {
        json["files"].push_back({{"file", file.string()},
                                 {"column", options.timeColumn},
                                 {"unit", options.timeUnit},
                                 {"mark", options.decimalMark},
                                 {"project", options.project.file.string()}});
    }
    writeReport(output, {"results", dumpJson(json)}, stop);
}

void writeGraphReport(const Path& output, const Project& project, const std::vector<Setting>& settings,
                      const std::optional<GraphComparison>& comparison, const std::stop_token& stop) {
    const TemporaryFolder folder;
    std::vector<std::string> subject{"graph", project.file, folder.path() / "text",
                                     comparison ? folder.path() / "runs" : ""};
    saveFile(subject[2], project.text);
    if (comparison) {
        saveComparison(*comparison, subject[3]);
    }
    for (const Setting& setting : settings) {
        subject.push_back(setting.name + "=" + setting.value);
    }
    writeReport(output, subject, stop);
}

} // namespace tutti
