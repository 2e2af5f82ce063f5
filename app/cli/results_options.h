// The options of the commands that read files of results.
#pragma once

#include "cli/command.h"
#include "store/formats/formats.h"

namespace tutti::cli {

struct ResultsOptions {
    ImportOptions import;
    std::vector<std::string> objectives;
    std::vector<std::string> limits;

    /// Returns a command's `own` options, then those that say what is best and that settle what a CSV leaves open.
    std::vector<Option> after(std::vector<Option> own);

    /// Each path is a file of results or a project. Warnings are printed.
    std::vector<ResultSet> read(const std::vector<std::string>& paths) const;
    Goal goalFor(const ResultSet& set) const { return set.goalWith(objectives, limits); }
};

} // namespace tutti::cli
