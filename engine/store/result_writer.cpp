#include "store/result_writer.h"

#include "core/hash.h"
#include "store/schema.h"

#include <algorithm>
#include <cfloat>
#include <fmt/format.h>
#include <unordered_map>

namespace tutti {
namespace {

std::string keyOf(const Experiment& experiment) {
    std::vector<std::string> parameters = experiment.parameters;
    std::ranges::sort(parameters);
    NamedValues size = experiment.size;
    std::ranges::sort(size, {}, &NamedValue::name);
    const DeviceInfo& device = experiment.device;
    return contentHash(
        dumpJson({experiment.kernel, toJson(size), parameters, experiment.conditions, device.id, device.name,
                  device.architecture, device.driver, device.compiler, device.limits.computeUnits}));
}

sql::Parameter optionalTime(bool present, Nanoseconds time) {
    return present ? sql::Parameter(time.count()) : sql::Parameter(nullptr);
}

template <typename Number>
sql::Parameter orNull(const std::optional<Number>& number) {
    return number ? sql::Parameter(*number) : sql::Parameter(nullptr);
}

} // namespace

ResultWriter::ResultWriter(const Path& path, const std::stop_token& stop)
    : database_(path, sql::Database::Mode::Write, stop) {
    schema::upgrade(database_);
}

void ResultWriter::begin(Experiment& experiment) {
    const std::scoped_lock lock(mutex_);
    const SearchRecord& search = experiment.search;
    sql::Parameter defaults = nullptr;
    if (experiment.defaultConfiguration) {
        defaults = schema::configurationText(experiment.parameters, *experiment.defaultConfiguration);
    }
    experiment.id = database_.integer(
        R"(INSERT INTO experiments (key, kernel, device_id, device_name, size, device, conditions, project, parameters,
               default_configuration, flops, bytes, strategy, budget, seed, space_size, space_size_exact, started_at,
               sweep, goal)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, datetime('now'),
               (SELECT coalesce(max(sweep), 0) + 1 FROM experiments), ?)
           ON CONFLICT (key) DO UPDATE SET project = excluded.project, parameters = excluded.parameters,
               default_configuration = excluded.default_configuration, flops = excluded.flops, bytes = excluded.bytes,
               strategy = excluded.strategy, budget = excluded.budget, seed = excluded.seed,
               space_size = excluded.space_size, space_size_exact = excluded.space_size_exact,
               started_at = excluded.started_at, sweep = excluded.sweep, goal = excluded.goal, path = NULL
           RETURNING id)",
        {keyOf(experiment), experiment.kernel, experiment.device.id, experiment.device.name,
         dumpJson(toJson(experiment.size)), dumpJson(toJson(experiment.device)), dumpJson(experiment.conditions),
         experiment.project, dumpJson(experiment.parameters), defaults, experiment.flops, experiment.bytes,
         search.strategy, static_cast<std::int64_t>(search.budget), static_cast<std::int64_t>(search.seed),
         static_cast<double>(std::min<Count>(search.spaceSize.valid, DBL_MAX)), std::int64_t{search.spaceSize.exact},
         dumpJson(toJson(search.goal))});
}

std::optional<FullResult> ResultWriter::find(const Experiment& experiment, const Configuration& configuration) {
    const std::scoped_lock lock(mutex_);
    return schema::findFullResult(database_, experiment, "experiment = ? AND configuration = ?",
                                  {experiment.id, schema::configurationText(experiment.parameters, configuration)});
}

void ResultWriter::save(const Experiment& experiment, FullResult& result) {
    const std::scoped_lock lock(mutex_);
    result.timing = result.ok() ? Timing::of(result.samples) : Timing();
    const Timing& timing = result.timing;
    result.throttled = !result.clocks.throttledSamples.empty();
    const std::pair<const char*, sql::Parameter> columns[] = {
        {"experiment", experiment.id},
        {"configuration", schema::configurationText(experiment.parameters, result.configuration)},
        {"status", nameOf(result.status)},
        {"finalist", std::int64_t{result.finalist}},
        {"time_ns", optionalTime(result.ok(), timing.median)},
        {"lower_quartile_ns", optionalTime(result.ok(), timing.lowerQuartile)},
        {"upper_quartile_ns", optionalTime(result.ok(), timing.upperQuartile)},
        {"sample_count", static_cast<std::int64_t>(timing.samples)},
        {"registers", orNull(result.resources.registers)},
        {"spill_bytes", orNull(result.resources.spillBytes)},
        {"shared_bytes", orNull(result.resources.sharedBytes)},
        {"occupancy", orNull(result.occupancy)},
        {"throttled_samples", dumpJson(result.clocks.throttledSamples)},
        {"clock_mhz", orNull(result.clocks.coreMegahertz)},
        {"memory_clock_mhz", orNull(result.clocks.memoryMegahertz)},
        {"first_time_ns", optionalTime(result.firstTime.has_value(), result.firstTime.value_or(Nanoseconds()))},
        {"run_limit_ns", result.runLimit.count()},
        {"compile_limit_ns", result.compileLimit.count()},
        {"variant", dumpJson(toJson(result.variant))},
        {"samples_ns", dumpJson(result.samples)},
        {"log", result.log},
        {"metrics", dumpJson(result.metrics)},
        {"tuning_ns", result.tuningTime.count()}};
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
}

void ResultWriter::reviseMetrics(const Experiment& experiment, const std::function<void(Result&)>& revise) {
    const std::scoped_lock lock(mutex_);
    Json changes = Json::array();
    for (sql::Rows rows = database_.query(
             fmt::format("SELECT {} FROM results WHERE experiment = ? AND status = 'ok'", schema::resultColumns),
             {experiment.id});
         rows.next();) {
        Result result = schema::readResult(rows, experiment);
        const Metrics before = result.metrics;
        revise(result);
        if (result.metrics != before) {
            changes.push_back({result.id, dumpJson(result.metrics)});
        }
    }
    database_.integer(
        "UPDATE results SET metrics = value ->> 1, revision = latest + key + 1 FROM json_each(?), "
        "(SELECT max(revision) AS latest FROM results WHERE experiment = ?) WHERE results.id = value ->> 0",
        {dumpJson(changes), experiment.id});
}

Json ResultWriter::priors(const Experiment& experiment) {
    const std::scoped_lock lock(mutex_);
    sql::Rows row = database_.query("SELECT priors FROM experiments WHERE id = ?", {experiment.id});
    return row.next() && !row.isNull(0) ? Json::parse(row.text(0), nullptr, false) : Json();
}

void ResultWriter::notePriors(const Experiment& experiment, const Json& priors) {
    const std::scoped_lock lock(mutex_);
    database_.integer("UPDATE experiments SET priors = ? WHERE id = ?", {dumpJson(priors), experiment.id});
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
}

} // namespace tutti
