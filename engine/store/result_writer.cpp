#include "store/result_writer.h"

#include "store/reuse_key.h"
#include "store/schema.h"
#include "store/sketch.h"

#include <algorithm>
#include <cfloat>
#include <fmt/format.h>
#include <unordered_map>

namespace tutti {
namespace {

std::string storedText(const Experiment& experiment, const Configuration& configuration) {
    return schema::configurationText(withNames(experiment.parameters, configuration));
}

sql::Parameter orNull(const std::optional<Nanoseconds>& time) {
    return time ? sql::Parameter(time->count()) : sql::Parameter(nullptr);
}

template <typename Number>
sql::Parameter orNull(const std::optional<Number>& number) {
    return number ? sql::Parameter(*number) : sql::Parameter(nullptr);
}

} // namespace

ResultWriter::ResultWriter(const Path& path, const std::stop_token& stop)
    : database_(path, sql::Database::Mode::Write, stop), keeper_(database_, mutex_) {
    const std::scoped_lock lock(mutex_);
    schema::upgrade(database_);
}

void ResultWriter::adoptUncheckedResults(const Experiment& experiment) {
    const std::string key = reuseKeyOf(experiment);
    if (!experiment.hasPresentChecks() || database_.integer("SELECT id FROM experiments WHERE key = ?", {key}) != 0) {
        return;
    }
    Experiment earlier = experiment;
    earlier.conditions.erase("checks");
    std::int64_t adopted = 0;
    for (sql::Rows rows = database_.query("SELECT id, key, json_extract(device, '$.compiler') FROM experiments "
                                          "WHERE kernel = ? AND device_id = ? ORDER BY sweep",
                                          {experiment.kernel, experiment.device.id});
         rows.next();) {
        earlier.device.compiler = rows.text(2); // It was named less exactly.
        if (reuseKeyOf(earlier) == rows.text(1)) {
            adopted = rows.integer(0);
        }
    }
    if (adopted == 0) {
        return;
    }
    database_.run("BEGIN IMMEDIATE");
    if (database_.integer("UPDATE OR IGNORE experiments SET key = ?1, conditions = ?2, device = ?3 WHERE id = ?4 AND "
                          "json_type(conditions, '$.checks') IS NULL RETURNING id",
                          {key, dumpJson(experiment.conditions), dumpJson(toJson(experiment.device)), adopted}) != 0) {
        database_.integer("UPDATE results SET passed_over = ?2, revision = revision + (SELECT max(revision) FROM "
                          "results WHERE experiment = ?1) WHERE experiment = ?1",
                          {adopted, nameOf(PassedOver::Unchecked)});
    }
    database_.run("COMMIT");
}

void ResultWriter::begin(Experiment& experiment) {
    const std::scoped_lock lock(mutex_);
    adoptUncheckedResults(experiment);
    const SearchRecord& search = experiment.search;
    sql::Parameter defaults = nullptr;
    if (experiment.defaultConfiguration) {
        defaults = storedText(experiment, *experiment.defaultConfiguration);
    }
    experiment.id = database_.integer(
        R"(INSERT INTO experiments (key, kernel, device_id, device_name, size, device, conditions, project, parameters,
               default_configuration, flops, bytes, strategy, budget, seed, space_size, space_size_exact, started_at,
               sweep, goal, settings)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, datetime('now'),
               (SELECT coalesce(max(sweep), 0) + 1 FROM experiments), ?, ?)
           ON CONFLICT (key) DO UPDATE SET project = excluded.project, parameters = excluded.parameters,
               default_configuration = excluded.default_configuration, flops = excluded.flops, bytes = excluded.bytes,
               strategy = excluded.strategy, budget = excluded.budget, seed = excluded.seed,
               space_size = excluded.space_size, space_size_exact = excluded.space_size_exact,
               started_at = excluded.started_at, sweep = excluded.sweep, goal = excluded.goal, path = NULL,
               settings = excluded.settings
           RETURNING id)",
        {reuseKeyOf(experiment), experiment.kernel, experiment.device.id, experiment.device.name,
         dumpJson(toJson(experiment.size)), dumpJson(toJson(experiment.device)), dumpJson(experiment.conditions),
         experiment.project, dumpJson(experiment.parameters), defaults, experiment.flops, experiment.bytes,
         search.strategy, static_cast<std::int64_t>(search.budget), static_cast<std::int64_t>(search.seed),
         static_cast<double>(std::min<Count>(search.spaceSize.valid, DBL_MAX)), std::int64_t{search.spaceSize.exact},
         dumpJson(toJson(search.goal)), dumpJson(search.settings)});
    if (sql::Rows row =
            database_.query("SELECT check_report, baseline, roofline FROM experiments WHERE id = ?", {experiment.id});
        row.next()) {
        if (!row.isNull(0)) {
            experiment.check = checkReportFromJson(Json::parse(row.text(0)));
        }
        if (!row.isNull(1)) {
            experiment.baseline = baselineFromJson(Json::parse(row.text(1)));
        }
        if (!row.isNull(2)) {
            experiment.roofline = rooflineFromJson(Json::parse(row.text(2)));
        }
    }
    keeper_.noteWrite();
}

bool ResultWriter::changesDefaultOutputs(const Experiment& experiment, const CheckReport& report) {
    if (experiment.verification().against != Against::Default) {
        return false;
    }
    for (sql::Rows rows = database_.query("SELECT conditions, check_report, size FROM experiments WHERE kernel = ? AND "
                                          "device_id = ? AND id != ? AND "
                                          "check_report IS NOT NULL ORDER BY sweep DESC",
                                          {experiment.kernel, experiment.device.id, experiment.id});
         rows.next();) {
        const Json conditions = Json::parse(rows.text(0));
        if (inputsIn(conditions) != inputsIn(experiment.conditions) ||
            conditions.value("file", "") != experiment.conditions.value("file", "") ||
            !std::ranges::is_permutation(namedValuesFromJson(Json::parse(rows.text(2))), experiment.size)) {
            continue;
        }
        const CheckReport before = checkReportFromJson(Json::parse(rows.text(1)));
        for (const auto& [output, sketch] : report.sketches.items()) {
            if (before.sketches.contains(output) && sketchesDiffer(before.sketches[output], sketch)) {
                return true;
            }
        }
        // Another number of samples, say, does not settle whether the edit was meant.
        return before.defaultChanged &&
               conditions.value("source_hash", "") == experiment.conditions.value("source_hash", "");
    }
    return false;
}

void ResultWriter::note(const Experiment& experiment, const char* column, const Json& value) {
    const std::scoped_lock lock(mutex_);
    database_.integer(fmt::format("UPDATE experiments SET {} = nullif(?, 'null') WHERE id = ?", column),
                      {dumpJson(value), experiment.id});
    keeper_.noteWrite();
}

void ResultWriter::noteBaseline(Experiment& experiment, std::optional<Baseline> baseline) {
    note(experiment, "baseline", baseline ? toJson(*baseline) : Json());
    experiment.baseline = std::move(baseline);
}

void ResultWriter::noteRoofline(Experiment& experiment, std::optional<Roofline> roofline) {
    note(experiment, "roofline", roofline ? toJson(*roofline) : Json());
    experiment.roofline = std::move(roofline);
}

void ResultWriter::noteEarlierRun(Experiment& experiment, std::optional<EarlierRun> run) {
    note(experiment, "earlier_run", run ? toJson(*run) : Json());
    experiment.earlier = std::move(run);
}

void ResultWriter::noteSources(const Experiment& experiment, std::span<const StoredSource> sources) {
    Json hashes = Json::object();
    for (const StoredSource& source : sources) {
        hashes[source.name] = source.hash;
        if (source.text) {
            const std::scoped_lock lock(mutex_);
            database_.integer("INSERT OR IGNORE INTO source_texts VALUES (?, ?)", {source.hash, *source.text});
        }
    }
    note(experiment, "sources", hashes);
}

void ResultWriter::markBaselineRun(const Experiment& experiment, bool chosen) {
    const std::scoped_lock lock(mutex_);
    database_.integer("UPDATE experiments SET is_baseline_run = ?2 AND id = ?1 WHERE (kernel, device_id, device_name, "
                      "size) = (SELECT kernel, device_id, device_name, size FROM experiments WHERE id = ?1)",
                      {experiment.id, std::int64_t{chosen}});
    keeper_.noteWrite();
}

void ResultWriter::noteCheck(Experiment& experiment, CheckReport report) {
    const std::scoped_lock lock(mutex_);
    report.defaultChanged =
        experiment.check ? experiment.check->defaultChanged : changesDefaultOutputs(experiment, report);
    database_.integer("UPDATE experiments SET check_report = ? WHERE id = ?",
                      {dumpJson(toJson(report)), experiment.id});
    experiment.check = std::move(report);
    keeper_.noteWrite();
}

std::vector<Result> ResultWriter::results(const Experiment& experiment) {
    const std::scoped_lock lock(mutex_);
    std::vector<Result> all;
    for (sql::Rows rows = database_.query(
             fmt::format("SELECT {} FROM results WHERE experiment = ? ORDER BY id", schema::resultColumns),
             {experiment.id});
         rows.next();) {
        all.push_back(schema::readResult(rows, experiment));
    }
    return all;
}

std::optional<FullResult> ResultWriter::find(const Experiment& experiment, const Configuration& configuration) {
    const std::scoped_lock lock(mutex_);
    return schema::findFullResult(database_, experiment, "experiment = ? AND configuration = ?",
                                  {experiment.id, storedText(experiment, configuration)});
}

void ResultWriter::save(const Experiment& experiment, FullResult& result) {
    const std::scoped_lock lock(mutex_);
    result.timing = result.ok() ? Timing::of(result.samples) : Timing();
    const Timing& timing = result.timing;
    const auto ifTimed = [&](Nanoseconds time) { return orNull(result.ok() ? std::optional(time) : std::nullopt); };
    result.throttled = !result.clocks.throttledSamples.empty();
    const std::pair<const char*, sql::Parameter> columns[] = {
        {"experiment", experiment.id},
        {"configuration", storedText(experiment, result.configuration)},
        {"status", nameOf(result.status)},
        {"finalist", std::int64_t{result.finalist}},
        {"time_ns", ifTimed(timing.median)},
        {"lower_quartile_ns", ifTimed(timing.lowerQuartile)},
        {"upper_quartile_ns", ifTimed(timing.upperQuartile)},
        {"sample_count", static_cast<std::int64_t>(timing.samples)},
        {"registers", orNull(result.resources.registers)},
        {"spill_bytes", orNull(result.resources.spillBytes)},
        {"shared_bytes", orNull(result.resources.sharedBytes)},
        {"occupancy", orNull(result.occupancy)},
        {"throttled_samples", dumpJson(result.clocks.throttledSamples)},
        {"clock_mhz", orNull(result.clocks.coreMegahertz)},
        {"memory_clock_mhz", orNull(result.clocks.memoryMegahertz)},
        {"first_time_ns", orNull(result.firstTime)},
        {"run_limit_ns", result.runLimit.count()},
        {"compile_limit_ns", result.compileLimit.count()},
        {"variant", dumpJson(toJson(result.variant))},
        {"samples_ns", dumpJson(result.samples)},
        {"log", result.log},
        {"metrics", dumpJson(result.metrics)},
        {"tuning_ns", result.tuningTime.count()},
        {"rounds_ns", dumpJson(result.rounds)},
        {"disturbed", std::int64_t{result.disturbed}},
        {"graph_checked", std::int64_t{result.graphChecked}},
        {"passed_over", nameOf(result.passedOver)},
        {"other_cache_ns", orNull(result.otherCacheTime)},
        {"headers", dumpJson(result.headers)}};
    std::string names = "measured_at, revision";
    std::string values = "datetime('now'), (SELECT coalesce(max(revision), 0) + 1 FROM results WHERE experiment = ?1)";
    std::vector<sql::Parameter> parameters;
    for (const auto& [name, value] : columns) {
        parameters.push_back(value);
        names += fmt::format(", {}", name);
        values += fmt::format(", ?{}", parameters.size());
    }
    result.id = database_.integer(fmt::format("INSERT INTO results ({0}) VALUES ({1}) ON CONFLICT (experiment, "
                                              "configuration) DO UPDATE SET ({0}) = ({1}) RETURNING id",
                                              names, values),
                                  parameters);
    keeper_.noteWrite();
}

void ResultWriter::revise(const Experiment& experiment, const std::function<void(Result&)>& change) {
    Json changes = Json::array();
    for (const Result& before : results(experiment)) {
        Result result = before;
        change(result);
        if (result.metrics != before.metrics || result.passedOver != before.passedOver ||
            result.disturbed != before.disturbed) {
            changes.push_back({result.id, dumpJson(result.metrics), nameOf(result.passedOver), result.disturbed});
        }
    }
    if (changes.empty()) {
        return;
    }
    const std::scoped_lock lock(mutex_);
    database_.integer(
        "UPDATE results SET metrics = json_extract(value, '$[1]'), passed_over = json_extract(value, '$[2]'), "
        "disturbed = json_extract(value, '$[3]'), revision = latest + key + 1 FROM json_each(?), "
        "(SELECT max(revision) AS latest FROM results WHERE experiment = ?) "
        "WHERE results.id = json_extract(value, '$[0]')",
        {dumpJson(changes), experiment.id});
    keeper_.noteWrite();
}

Json ResultWriter::priors(const Experiment& experiment) {
    const std::scoped_lock lock(mutex_);
    sql::Rows row = database_.query("SELECT priors FROM experiments WHERE id = ?", {experiment.id});
    return row.next() && !row.isNull(0) ? Json::parse(row.text(0), nullptr, false) : Json();
}

void ResultWriter::notePath(const Experiment& experiment, const SearchPath& path,
                            const std::function<std::int64_t(std::size_t)>& idAt) {
    constexpr std::size_t mostNoted = 20'000;
    std::unordered_map<Row, std::int64_t> ids;
    for (std::size_t place = 0; place < std::min(path.rows.size(), mostNoted); ++place) {
        ids[path.rows[place]] = idAt(place);
    }
    const std::scoped_lock lock(mutex_);
    std::vector<std::int64_t> all;
    for (sql::Rows rows = database_.query("SELECT id FROM results WHERE experiment = ? ORDER BY id", {experiment.id});
         rows.next();) {
        all.push_back(rows.integer(0));
    }
    // Places among the experiment's results outlast a merge, and ids do not.
    const auto places = [&](const std::vector<Row>& rows) {
        Json list = Json::array();
        for (const Row row : rows) {
            if (ids.contains(row)) { // The budget may have ended before a move's rows.
                list.push_back(std::ranges::lower_bound(all, ids.at(row)) - all.begin());
            }
        }
        return list;
    };
    Json json{{"rows", places(path.rows)}, {"moves", Json::array()}};
    for (const SimplexMove& move : path.moves) {
        if (move.spent < ids.size()) {
            json["moves"].push_back(
                {{"kind", move.kind}, {"spent", move.spent}, {"from", places(move.from)}, {"to", places(move.to)}});
        }
    }
    database_.integer("UPDATE experiments SET path = ? WHERE id = ?", {dumpJson(json), experiment.id});
    keeper_.noteWrite();
}

void ResultWriter::checkInPlace() {
    const std::scoped_lock lock(mutex_);
    keeper_.checkInPlace();
}

} // namespace tutti
