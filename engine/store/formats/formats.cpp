#include "core/text_start.h"
#include "store/formats/readers.h"

#include "core/sqlite.h"
#include "core/text.h"
#include "store/formats/csv_table.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

ImportedResults readAnyFormat(const Path& file, const ImportOptions& options) try {
    if (sql::isDatabase(file)) {
        return readDatabaseResults(file, options);
    }
    std::string text = readFile(file, ImportOptions::maxFileBytes);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw Error::badInput("it is in UTF-16; save it as UTF-8", {file});
    }
    if (text.substr(0, 4096).find('\0') != text.npos) {
        throw Error::badInput("it is not a database of results, nor JSON or CSV in UTF-8", {file});
    }
    return opensWith(text, "{") ? readJsonResults(text, file, options) : readCsvResults(text, file, options);
} catch (const std::bad_alloc&) {
    throw Error::failure("there is not enough memory for it", {file});
}

} // namespace

void applyProjectGoal(ResultSet& set, const ImportOptions& options, std::vector<Warning>& warnings) {
    const auto own = set.subject.kernel.empty() && options.project.goals.size() == 1
                         ? options.project.goals.begin()
                         : options.project.goals.find(set.subject.kernel);
    try {
        set.goal = own == options.project.goals.end() ? set.goal : set.goal.under(set.resolved(own->second));
    } catch (const Error& error) {
        warnings.push_back(
            {{set.file}, fmt::format("the project's goal is not applied to {}: {}", set.title(), error.cause())});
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

bool looksLikeResults(const Path& file) try {
    if (!is_regular_file(file) || sql::isDatabase(file)) {
        return false;
    }
    const std::string start = readStart(file, mebibyte / 4);
    const auto has = [&](const char* key) { return start.find(fmt::format("\"{}\"", key)) != start.npos; };
    if (opensWith(start, "{")) {
        return !has("tutti") && !has("ConfigurationSpace") && !has("traceEvents") &&
               (has("tune_params_keys") || (has("results") && (has("configuration") || has("schema_version"))) ||
                (has("Results") && (has("Configuration") || has("KttVersion"))));
    }
    const std::string name = lowerCase(file.filename());
    if (name.ends_with(".lanai") || start.find('\0') != start.npos) {
        return name.ends_with(".csv");
    }
    return name.find(".csv") != name.npos || name.find(".tsv") != name.npos || hasTableOfTimes(start);
} catch (const std::exception&) {
    return false;
}

} // namespace tutti
