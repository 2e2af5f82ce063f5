#include "store/schema.h"

#include "core/stored_formats.h"
#include "store/formats/json_entries.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti::schema {
namespace {

constexpr std::int64_t applicationId = 0x54757474; // "Tutt".

/// Step i takes version i to i + 1. Once released, a step never changes.
constexpr const char* migrations[] = {R"(
CREATE TABLE experiments (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    kernel TEXT NOT NULL,
    device_id TEXT NOT NULL,
    device_name TEXT NOT NULL,
    size TEXT NOT NULL,
    device TEXT NOT NULL,
    conditions TEXT NOT NULL,
    parameters TEXT NOT NULL,
    default_configuration TEXT,
    flops REAL NOT NULL,
    bytes REAL NOT NULL,
    strategy TEXT NOT NULL,
    budget INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    space_size NUMERIC NOT NULL,
    space_size_exact INTEGER NOT NULL,
    started_at TEXT NOT NULL,
    sweep INTEGER NOT NULL
);
CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    experiment INTEGER NOT NULL REFERENCES experiments,
    configuration TEXT NOT NULL,
    status TEXT NOT NULL,
    finalist INTEGER NOT NULL,
    time_ns INTEGER,
    lower_quartile_ns INTEGER,
    upper_quartile_ns INTEGER,
    sample_count INTEGER NOT NULL,
    registers INTEGER,
    spill_bytes INTEGER,
    shared_bytes INTEGER,
    occupancy REAL,
    throttled_samples TEXT NOT NULL,
    revision INTEGER NOT NULL,
    clock_mhz INTEGER,
    memory_clock_mhz INTEGER,
    first_time_ns INTEGER,
    run_limit_ns INTEGER NOT NULL,
    compile_limit_ns INTEGER NOT NULL,
    measured_at TEXT NOT NULL,
    variant TEXT NOT NULL,
    samples_ns TEXT NOT NULL,
    log TEXT NOT NULL,
    UNIQUE (experiment, configuration)
);
CREATE INDEX results_by_revision ON results (experiment, revision);
CREATE VIEW current_experiments AS
    SELECT * FROM experiments WHERE sweep IN (
        SELECT max(sweep) FROM experiments AS used
        WHERE EXISTS (SELECT 1 FROM results WHERE experiment = used.id)
        GROUP BY kernel, device_id, device_name, size);
CREATE VIEW current_results AS
    SELECT * FROM results WHERE experiment IN (SELECT id FROM current_experiments);
)",
                                      R"(
ALTER TABLE experiments ADD COLUMN goal TEXT;
ALTER TABLE experiments ADD COLUMN priors TEXT;
ALTER TABLE experiments ADD COLUMN path TEXT;
ALTER TABLE results ADD COLUMN metrics TEXT NOT NULL DEFAULT '{}';
ALTER TABLE results ADD COLUMN tuning_ns INTEGER NOT NULL DEFAULT 0;
CREATE VIEW measurements AS
    SELECT results.id, experiment, kernel, device_id, device_name, size, configuration, status,
        time_ns / 1e6 AS time_ms, nullif(flops, 0) / time_ns AS gflop_per_s, nullif(bytes, 0) / time_ns AS gb_per_s,
        registers, spill_bytes, shared_bytes, occupancy, metrics
    FROM results JOIN current_experiments ON current_experiments.id = experiment;
CREATE VIEW parameter_values AS
    SELECT current_results.id AS result, experiment, key AS parameter, value, status, time_ns / 1e6 AS time_ms
    FROM current_results, json_each(configuration);
CREATE VIEW metric_values AS
    SELECT current_results.id AS result, experiment, key AS metric, value FROM current_results, json_each(metrics);
CREATE VIEW parameter_effects AS
    SELECT experiment, parameter, value, count(*) AS results, sum(status != 'ok') AS failed,
        min(time_ms) AS best_ms, avg(time_ms) AS mean_ms
    FROM parameter_values GROUP BY experiment, parameter, value;
CREATE VIEW fastest AS
    SELECT experiment, kernel, device_id, device_name, size, configuration, min(time_ms) AS time_ms
    FROM measurements WHERE status = 'ok' GROUP BY experiment;
)",
                                      R"(
ALTER TABLE experiments ADD COLUMN settings TEXT NOT NULL DEFAULT '[]';
ALTER TABLE experiments ADD COLUMN check_report TEXT;
ALTER TABLE results ADD COLUMN rounds_ns TEXT NOT NULL DEFAULT '[]';
ALTER TABLE results ADD COLUMN disturbed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD COLUMN graph_checked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE results ADD COLUMN passed_over TEXT NOT NULL DEFAULT '';
ALTER TABLE results ADD COLUMN other_cache_ns INTEGER;
ALTER TABLE results ADD COLUMN headers TEXT NOT NULL DEFAULT '{}';
DROP VIEW fastest;
CREATE VIEW fastest AS
    SELECT experiment, kernel, device_id, device_name, size, configuration, min(time_ms) AS time_ms
    FROM measurements WHERE status = 'ok' AND id NOT IN (SELECT id FROM results WHERE passed_over != '')
    GROUP BY experiment;
)",
                                      "ALTER TABLE experiments ADD COLUMN baseline TEXT;", R"(
ALTER TABLE experiments ADD COLUMN roofline TEXT;
ALTER TABLE experiments ADD COLUMN explanation TEXT;
ALTER TABLE experiments ADD COLUMN sources TEXT;
ALTER TABLE experiments ADD COLUMN earlier_run TEXT;
ALTER TABLE experiments ADD COLUMN is_baseline_run INTEGER NOT NULL DEFAULT 0;
CREATE TABLE source_texts (hash TEXT PRIMARY KEY, text TEXT NOT NULL);
)"};

/// A reader changes no file. Views of its own connection give older tables the columns that each step adds.
struct AddedColumns {
    const char* experiments;
    const char* results;
};

constexpr AddedColumns addedColumns[] = {
    {"", ""},
    {", NULL AS goal, NULL AS priors, NULL AS path", ", '{}' AS metrics, 0 AS tuning_ns"},
    {", '[]' AS settings, NULL AS check_report",
     ", '[]' AS rounds_ns, 0 AS disturbed, 0 AS graph_checked, '' AS passed_over, NULL AS other_cache_ns, "
     "'{}' AS headers"},
    {", NULL AS baseline", ""},
    {", NULL AS roofline, NULL AS explanation, NULL AS sources, NULL AS earlier_run, 0 AS is_baseline_run", ""}};
static_assert(std::size(addedColumns) == std::size(migrations));

constexpr std::int64_t currentVersion = std::ssize(migrations);

std::int64_t versionOf(const sql::Database& database) {
    // One statement, so that another program creating the tables cannot come between the three facts.
    sql::Rows row = database.query("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                                   "FROM pragma_application_id, pragma_user_version");
    row.next();
    if (row.integer(0) == 0 && row.integer(2) == 0) {
        return 0;
    }
    if (row.integer(0) != applicationId || row.integer(1) < 1) {
        throw Error::badInput("it is a SQLite database, but not one of Tutti's", {database.path()});
    }
    refuseNewerFormat("results", row.integer(1), currentVersion, {database.path()});
    return row.integer(1);
}

} // namespace

bool check(const sql::Database& database) {
    return versionOf(database) > 0;
}

void prepareToRead(sql::Database& database) {
    const std::int64_t version = versionOf(database);
    if (version == 0 || version == currentVersion) {
        return;
    }
    std::string experiments;
    std::string results;
    for (const AddedColumns& added : std::span(addedColumns).subspan(version)) {
        experiments += added.experiments;
        results += added.results;
    }
    database.run(fmt::format("CREATE TEMP VIEW IF NOT EXISTS experiments AS SELECT *{} FROM main.experiments; "
                             "CREATE TEMP VIEW IF NOT EXISTS results AS SELECT *{} FROM main.results",
                             experiments, results));
}

void upgrade(sql::Database& database) {
    const bool current = versionOf(database) == currentVersion; // Before anything changes a file that is not ours.
    database.chooseJournal();
    if (current) {
        return;
    }
    database.run("BEGIN IMMEDIATE");
    for (std::int64_t version = versionOf(database); version < currentVersion; ++version) {
        database.run(migrations[version]);
    }
    database.run(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; COMMIT", applicationId, currentVersion));
}

Error damagedRow(const std::exception& problem, Location where) {
    return Error::badInput(std::string("a row is damaged: ") + problem.what(), std::move(where));
}

void rethrowNaming(const sql::Database& database) {
    try {
        throw;
    } catch (const Json::exception& problem) {
        throw damagedRow(problem, {database.path()});
    } catch (const simdjson::simdjson_error& problem) {
        throw damagedRow(problem, {database.path()});
    } catch (const Error& error) {
        throw Error(error.kind(), {database.path()}, error.cause());
    }
}

std::string configurationText(NamedValues configuration) {
    std::ranges::sort(configuration, {}, &NamedValue::name);
    return dumpJson(toJson(configuration));
}

Configuration configurationFrom(const std::vector<std::string>& parameters, std::string_view text) try {
    simdjson::dom::parser parser; // Building a Json would be most of the cost of reading a row.
    const simdjson::dom::object object = parser.parse(text.data(), text.size());
    Configuration configuration;
    configuration.reserve(parameters.size());
    for (const std::string& name : parameters) {
        configuration.push_back(valueOf(object[name].value()));
    }
    return configuration;
} catch (const simdjson::simdjson_error& problem) {
    throw damagedRow(problem);
}

std::optional<std::int64_t> optionalInteger(const sql::Rows& row, int column) {
    return row.isNull(column) ? std::nullopt : std::optional(row.integer(column));
}

std::vector<Nanoseconds> roundsFrom(std::string_view text) {
    // Only finalists have several, and one alone tells nothing that the median does not.
    return text.find(',') == text.npos ? std::vector<Nanoseconds>() : Json::parse(text).get<std::vector<Nanoseconds>>();
}

PassedOver passedOverFrom(std::string_view text) {
    return text.empty()                               ? PassedOver::No
           : text == nameOf(PassedOver::OutsideSpace) ? PassedOver::OutsideSpace
                                                      : PassedOver::Unchecked;
}

Result readResult(const sql::Rows& row, const Experiment& experiment) {
    return {row.integer(0),
            configurationFrom(experiment.parameters, row.text(1)),
            statusFromName(row.text(2)),
            row.integer(3) != 0,
            {Nanoseconds(row.integer(4)), Nanoseconds(row.integer(5)), Nanoseconds(row.integer(6)),
             static_cast<std::size_t>(row.integer(7))},
            {.registers = optionalInteger(row, 8),
             .spillBytes = optionalInteger(row, 9),
             .sharedBytes = optionalInteger(row, 10)},
            row.isNull(11) ? std::nullopt : std::optional(row.real(11)),
            row.text(12) != "[]",
            row.text(13) == "{}" ? Metrics() : Json::parse(row.text(13)).get<Metrics>(),
            roundsFrom(row.text(14)),
            row.integer(15) != 0,
            row.integer(16) != 0,
            passedOverFrom(row.text(17)),
            row.isNull(18) ? std::nullopt : std::optional(Nanoseconds(row.integer(18)))};
}

std::optional<FullResult> findFullResult(const sql::Database& database, const Experiment& experiment,
                                         std::string_view condition, const std::vector<sql::Parameter>& parameters) {
    sql::Rows row = database.query(
        fmt::format("SELECT {}, samples_ns, log, variant, clock_mhz, memory_clock_mhz, "
                    "first_time_ns, run_limit_ns, compile_limit_ns, tuning_ns, headers FROM results WHERE {}",
                    resultColumns, condition),
        parameters);
    if (!row.next()) {
        return std::nullopt;
    }
    constexpr int more = resultColumnCount;
    return FullResult{
        readResult(row, experiment),
        Json::parse(row.text(more)).get<std::vector<Nanoseconds>>(),
        std::string(row.text(more + 1)),
        variantRecordFromJson(Json::parse(row.text(more + 2))),
        ClockRecord{optionalInteger(row, more + 3), optionalInteger(row, more + 4), Json::parse(row.text(12))},
        row.isNull(more + 5) ? std::nullopt : std::optional(Nanoseconds(row.integer(more + 5))),
        Nanoseconds(row.integer(more + 6)),
        Nanoseconds(row.integer(more + 7)),
        Nanoseconds(row.integer(more + 8)),
        Json::parse(row.text(more + 9)).get<FileHashes>()};
}

} // namespace tutti::schema
