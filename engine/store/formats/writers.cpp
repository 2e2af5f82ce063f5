// Results as one CSV table, or as T4.
#include "core/csv.h"
#include "core/lists.h"
#include "store/formats/formats.h"

#include <algorithm>
#include <cmath>

namespace tutti {
namespace {

/// Counts are written without a point.
Value metricCell(const MetricColumn* column, Row row) {
    const double value = column != nullptr ? column->values[row] : NAN;
    if (column == nullptr || std::isnan(value)) {
        return "";
    }
    if (column->name == "throttled") {
        return value != 0;
    }
    const bool whole = column->name != timeColumn && value == std::floor(value) && std::abs(value) < 1e15;
    return whole ? Value(static_cast<std::int64_t>(value)) : value;
}

/// Sets from several files must stay apart, also if they do not say what they are.
Subject distinctSubjectOf(const ResultSet& set) {
    return set.subject == Subject() ? Subject{.deviceName = set.title()} : set.subject;
}

Json subjectJson(const Subject& subject) {
    return {{"kernel", subject.kernel},
            {"device", subject.device},
            {"device_name", subject.deviceName},
            {"size", subject.size}};
}

Json t4Result(const ResultSet& set, Row row) {
    static constexpr const char* invalidities[] = {"correct", "compile", "runtime", "timeout", "correctness"};
    const Status status = set.statuses[row];
    Json measurements = Json::array();
    if (status != Status::Ok) { // As Kernel Tuner writes a failure, and expects it.
        measurements.push_back(
            {{"name", "time"},
             {"value", status == Status::CompileError ? "CompilationFailedConfig" : "RuntimeFailedConfig"},
             {"unit", ""}});
    }
    for (const MetricColumn& column : set.metrics) {
        if (const bool isTime = column.name == timeColumn; !std::isnan(column.values[row])) {
            measurements.push_back(
                {{"name", isTime ? "time" : column.name}, {"value", column.values[row]}, {"unit", isTime ? "ms" : ""}});
        }
    }
    Json objectives = Json::array();
    for (const Objective& objective : set.goal.objectives) {
        objectives.push_back(objective.column == timeColumn ? "time" : objective.column);
    }
    return {{"configuration", set.table.parameters().empty() ? Json::object() : toJson(set.configuration(row))},
            {"times", {{"runtimes", set.samples.empty() ? std::vector<double>() : set.samples[row]}}},
            {"invalidity", invalidities[static_cast<int>(status)]},
            {"correctness", status == Status::Ok ? 1 : 0},
            {"measurements", measurements},
            {"objectives", objectives}};
}

} // namespace

void exportCsv(std::span<const ResultSet> sets, const Path& file) {
    std::vector<std::string> parameters;
    std::vector<std::string> metrics{"registers", "spill_bytes", "shared_bytes", "occupancy", "throttled"};
    for (const ResultSet& set : sets) {
        for (const std::string& name : set.table.parameters()) {
            addOnce(parameters, name);
        }
        for (const MetricColumn& column : std::span(set.metrics).subspan(1)) {
            addOnce(metrics, column.name);
        }
    }
    std::erase(metrics, "samples");
    std::vector<Value> cells(parameters.begin(), parameters.end());
    append(cells, {timeColumn, "status", "verified", "samples", "kernel", "device", "device_name", "size"});
    append(cells, metrics);
    append(cells, {"verified_against", "default"});

    AtomicFile output(file);
    output.write(csvRow(cells));
    for (const ResultSet& set : sets) {
        std::vector<std::optional<std::size_t>> places =
            listOf(parameters, [&](const auto& name) { return set.parameter(name); });
        const std::vector<const MetricColumn*> columns =
            listOf(metrics, [&](const auto& name) { return set.metric(name); });
        const Subject subject = sets.size() > 1 ? distinctSubjectOf(set) : set.subject;
        for (Row row = 0; row < set.size(); ++row) {
            cells.clear();
            for (const auto& place : places) {
                cells.push_back(place ? set.table.values(*place)[set.table.level(row, *place)] : "");
            }
            append(cells,
                   {metricCell(&set.metrics.front(), row), nameOf(set.statuses[row]),
                    set.verification ? Value(set.verification->verified) : "", metricCell(set.metric("samples"), row),
                    subject.kernel, subject.device, subject.deviceName, subject.size});
            std::ranges::transform(columns, std::back_inserter(cells),
                                   [row](auto* column) { return metricCell(column, row); });
            cells.emplace_back(set.verification && set.verification->verified ? nameOf(set.verification->against) : "");
            cells.push_back(row == set.defaultRow ? Value(true) : "");
            output.write(csvRow(cells));
        }
    }
    output.commit();
}

void exportT4(std::span<const ResultSet> sets, const Path& file) {
    Json metadata{{"timeunit", "milliseconds"}};
    if (sets.size() == 1) {
        metadata.update(subjectJson(sets.front().subject));
    }
    for (const ResultSet& set : sets) { // What T4 has no key for.
        Json& own = metadata["tutti_experiments"].emplace_back(Json{{"goal", toJson(set.goal)}});
        own["default"] = set.defaultRow ? Json(*set.defaultRow) : Json();
        own.update(set.verification ? set.verification->json() : Json{{"verified", nullptr}});
    }
    AtomicFile output(file);
    output.write(R"({"schema_version": "1.0.0", "metadata": )" + dumpJson(metadata) + R"(, "results": [)");
    const char* before = "\n";
    for (const ResultSet& set : sets) {
        const Subject subject = distinctSubjectOf(set);
        for (Row row = 0; row < set.size(); ++row) {
            Json result = t4Result(set, row);
            if (sets.size() > 1) {
                result["experiment"] = subjectJson(subject);
            }
            output.write(std::exchange(before, ",\n") + dumpJson(result));
        }
    }
    output.write("\n]}\n");
    output.commit();
}

} // namespace tutti
