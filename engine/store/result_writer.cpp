#include "store/result_writer.h"

#include "core/hash.h"
#include "store/schema.h"

#include <algorithm>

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
               default_configuration, flops, bytes, strategy, budget, seed, space_size, started_at, sweep)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, datetime('now'),
               (SELECT coalesce(max(sweep), 0) + 1 FROM experiments))
           ON CONFLICT (key) DO UPDATE SET project = excluded.project, parameters = excluded.parameters,
               default_configuration = excluded.default_configuration, flops = excluded.flops, bytes = excluded.bytes,
               strategy = excluded.strategy, budget = excluded.budget, seed = excluded.seed,
               space_size = excluded.space_size, started_at = excluded.started_at, sweep = excluded.sweep
           RETURNING id)",
        {keyOf(experiment), experiment.kernel, experiment.device.id, experiment.device.name,
         dumpJson(toJson(experiment.size)), dumpJson(toJson(experiment.device)), dumpJson(experiment.conditions),
         experiment.project, dumpJson(experiment.parameters), defaults, experiment.flops, experiment.bytes,
         search.strategy, static_cast<std::int64_t>(search.budget), static_cast<std::int64_t>(search.seed),
         static_cast<std::int64_t>(search.spaceSize)});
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
    result.id = database_.integer(
        R"(INSERT INTO results (experiment, configuration, status, finalist, time_ns, lower_quartile_ns,
               upper_quartile_ns, sample_count, first_time_ns, run_limit_ns, compile_limit_ns, launch, samples_ns, log,
               measured_at, revision)
           VALUES (?1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, datetime('now'),
               (SELECT coalesce(max(revision), 0) + 1 FROM results WHERE experiment = ?1))
           ON CONFLICT (experiment, configuration) DO UPDATE SET status = excluded.status, finalist = excluded.finalist,
               time_ns = excluded.time_ns, lower_quartile_ns = excluded.lower_quartile_ns,
               upper_quartile_ns = excluded.upper_quartile_ns, sample_count = excluded.sample_count,
               first_time_ns = excluded.first_time_ns, run_limit_ns = excluded.run_limit_ns,
               compile_limit_ns = excluded.compile_limit_ns, launch = excluded.launch, samples_ns = excluded.samples_ns,
               log = excluded.log, measured_at = excluded.measured_at, revision = excluded.revision
           RETURNING id)",
        {experiment.id, schema::configurationText(experiment.parameters, result.configuration), nameOf(result.status),
         std::int64_t{result.finalist}, optionalTime(result.ok(), timing.median),
         optionalTime(result.ok(), timing.lowerQuartile), optionalTime(result.ok(), timing.upperQuartile),
         static_cast<std::int64_t>(timing.samples),
         optionalTime(result.firstTime.has_value(), result.firstTime.value_or(Nanoseconds())), result.runLimit.count(),
         result.compileLimit.count(), result.launch, dumpJson(result.samples), result.log});
}

} // namespace tutti
