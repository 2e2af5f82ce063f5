#include "cli/results_options.h"

#include "cli/console.h"
#include "core/lists.h"
#include "project/result_files.h"

#include <algorithm>

namespace tutti::cli {

std::vector<Option> ResultsOptions::after(std::vector<Option> own) {
    append(own, {{"--objective", "COLUMN",
                  "To lower, or max:COLUMN to raise; may be repeated. Default: the file's, else time_ms", &objectives},
                 {"--limit", "LIMIT", "That a winner must keep, such as 'registers < 64'; may be repeated", &limits},
                 {"--time-column", "NAME", "Which column of a CSV holds the times", &import.timeColumn},
                 {"--time-unit", "UNIT", "Of the file's times, if it does not say: s, ms, us or ns", &import.timeUnit},
                 {"--decimal", "MARK", "Of a CSV's numbers: point or comma", &import.decimalMark}});
    return own;
}

std::vector<ResultSet> ResultsOptions::read(const std::vector<std::string>& paths) const {
    std::vector<ResultSet> sets;
    for (const std::string& path : paths) {
        const ResultFiles found = resultFilesFor(path);
        ImportOptions options = import;
        options.project = found.project;
        options.hasObjective = !objectives.empty();
        for (const Path& file : found.files) {
            ImportedResults results = readResults(file, options);
            std::ranges::for_each(results.warnings, printWarning);
            append(sets, std::move(results.sets));
        }
    }
    return sets;
}

} // namespace tutti::cli
