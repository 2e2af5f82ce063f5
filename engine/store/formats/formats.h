// Files of results: Tutti's databases, other tuners' JSON, and CSV. A new format is a reader, and a line in
// formats.cpp.
#pragma once

#include "core/file_start.h"
#include "store/result_reader.h"
#include "store/result_set.h"

#include <stop_token>

namespace tutti {

/// What a project says about its own results.
struct ProjectTerms {
    Path file;
    std::map<std::string, Goal> goals; ///< By kernel.
    PresentSpaces spaces;
};

struct ImportOptions {
    static constexpr std::size_t maxFileBytes = 2000 * mebibyte;
    static constexpr std::size_t maxSets = 10'000;

    /// These settle what a CSV leaves open.
    std::string timeColumn;
    std::string timeUnit;
    std::string decimalMark;
    ProjectTerms project;      ///< If the file is a project's.
    bool hasObjective = false; ///< The user has chosen one, so doubts about the file's own do not matter.
    bool withSamples = false;
    std::stop_token stop;
};

/// A CSV can be read in several ways, and the user must choose.
class Ambiguity : public Error {
public:
    Ambiguity(Location where, std::string cause, std::string ImportOptions::*option, std::vector<std::string> choices)
        : Error(Kind::BadInput, std::move(where), std::move(cause)), option(option), choices(std::move(choices)) {}

    std::string ImportOptions::*option; ///< One of the choices there settles it.
    std::vector<std::string> choices;
};

struct ImportedResults {
    std::vector<ResultSet> sets; ///< One for each kernel, device and size.
    std::vector<Warning> warnings;
    bool fromDatabase = false;
};

/// By content. It is safe on a database that this process has open.
ImportedResults readResults(const Path& file, const ImportOptions& options = {});
ResultSet readExperimentResults(const ResultReader& reader, const Experiment& experiment,
                                const ImportOptions& options = {});
/// readResults() does this itself.
void applyProjectGoal(ResultSet& set, const ImportOptions& options, std::vector<Warning>& warnings);
/// Such as "T4 results", if it is one of the formats other than a database.
std::optional<std::string> resultsFormatOf(const FileStart& start);

/// These rows alone. If the options ask for samples, they are read from the set's file.
ResultSet partOf(const ResultSet& set, std::span<const Row> rows, const ImportOptions& options = {});

/// Experiments with different columns leave each other's empty.
void exportCsv(std::span<const ResultSet> sets, const Path& file);
void exportT4(std::span<const ResultSet> sets, const Path& file);

} // namespace tutti
