#include "store/formats/readers.h"

#include "core/foreign_formats.h"
#include "core/sqlite.h"
#include "store/formats/csv_dialects.h"
#include "store/formats/csv_table.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

struct ResultsFormat {
    const char* name;
    bool (*recognises)(const FileStart&);
    ImportedResults (*read)(std::string& text, const Path& file, const ImportOptions& options);
};

bool isTableOfResults(const FileStart& start) {
    if (start.isJson() || !start.isText() || start.ending == ".lanai") {
        return false;
    }
    return start.ending == ".csv" || start.ending == ".tsv" || hasTableOfTimes(start.text) ||
           opensWithCsvDialect(start.text);
}

/// The first that recognises a file reads it.
constexpr ResultsFormat resultsFormats[] = {
    {"a Kernel Tuner cache",
     [](const FileStart& start) {
         return start.hasAnyKey({"tune_params_keys", "cache"});
     },
     readKernelTunerResults},
    {"CLBlast's results",
     [](const FileStart& start) {
         return start.hasAnyKey({"kernel_family", "best_kernel", "clblast_device_name"});
     },
     readClblastResults},
    {"T4 results", [](const FileStart& start) { return start.hasKey("results"); }, readT4Results},
    {"KTT's results", [](const FileStart& start) { return start.hasKey("Results"); }, readKttResults},
    {"NVBench's results", [](const FileStart& start) { return start.hasKey("benchmarks") && !start.hasKey("context"); },
     readNvbenchResults},
    {"a CSV of results", isTableOfResults, readCsvResults},
};

const ResultsFormat* resultsFormatFor(const FileStart& start) {
    const auto* found =
        std::ranges::find_if(resultsFormats, [&](const ResultsFormat& one) { return one.recognises(start); });
    return found == std::end(resultsFormats) ? nullptr : found;
}

ImportedResults readAnyFormat(const Path& file, const ImportOptions& options) try {
    if (sql::isDatabase(file)) {
        return readDatabaseResults(file, options);
    }
    std::string text = readFile(file, ImportOptions::maxFileBytes);
    const FileStart start = FileStart::of(file, text);
    if (const ResultsFormat* format = resultsFormatFor(start)) {
        return format->read(text, file, options);
    }
    if (const auto foreign = describeForeignFormat(start)) {
        throw Error::badInput(*foreign);
    }
    if (!start.isText()) {
        throw Error::badInput("it is not a database of results, nor JSON or CSV in UTF-8");
    }
    // These two say what it lacks.
    return start.isJson() ? readT4Results(text, file, options) : readCsvResults(text, file, options);
} catch (const Ambiguity&) {
    throw;
} catch (const Error& error) {
    throw Error(error.kind(), {file, error.where().line, error.where().column}, error.cause());
} catch (const std::bad_alloc&) {
    throw Error::failure("there is not enough memory for it", {file});
}

} // namespace

void applyProjectGoal(ResultSet& set, const ImportOptions& options, std::vector<Warning>& warnings) {
    const auto own = set.subject.kernel.empty() && options.project.goals.size() == 1
                         ? options.project.goals.begin()
                         : options.project.goals.find(set.subject.kernel);
    if (own == options.project.goals.end()) {
        return;
    }
    try {
        set.goal = set.goal.under(set.resolved(own->second));
    } catch (const Error& error) {
        warnings.push_back({Location{set.file},
                            fmt::format("the project's goal is not applied to {}: {}", set.title(), error.cause())});
    }
}

ImportedResults readResults(const Path& file, const ImportOptions& options) {
    ImportedResults results = readAnyFormat(file, options);
    std::ranges::for_each(results.sets, [&](ResultSet& set) { applyProjectGoal(set, options, results.warnings); });
    return results;
}

ResultSet partOf(const ResultSet& set, std::span<const Row> rows, const ImportOptions& options) {
    ImportedResults again = options.withSamples ? readResults(set.file, options) : ImportedResults();
    const auto sampled = std::ranges::find(again.sets, set.subject, &ResultSet::subject);
    ResultSet::Builder builder(set.file, set.subject, set.table.parameters());
    for (const Row row : rows) {
        const Configuration configuration = set.table.configuration(row);
        for (std::size_t parameter = 0; parameter < configuration.size(); ++parameter) {
            builder.set(parameter, configuration[parameter]);
        }
        for (const MetricColumn& column : set.metrics) {
            builder.measure(builder.metric(column.name), column.values[row]);
        }
        if (sampled != again.sets.end() && !sampled->samples.empty() &&
            sampled->table.parameters() == set.table.parameters()) {
            const std::optional<Row> same = sampled->table.find(configuration);
            builder.setSamples(same ? sampled->samples[*same] : std::vector<double>());
        }
        builder.endRow(set.statuses[row], set.sourceRows[row], false);
    }
    ResultSet part = std::move(builder).finish(again.warnings);
    part.verification = set.verification;
    part.goal = set.goal;
    if (const std::size_t place = std::ranges::find(rows, set.defaultRow) - rows.begin(); place < rows.size()) {
        part.defaultRow = place;
    }
    return part;
}

std::optional<std::string> resultsFormatOf(const FileStart& start) {
    const ResultsFormat* format = resultsFormatFor(start);
    return format != nullptr ? std::optional<std::string>(format->name) : std::nullopt;
}

} // namespace tutti
