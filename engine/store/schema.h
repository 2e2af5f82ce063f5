// The database's tables and their version, and records to and from rows.
#pragma once

#include "core/sqlite.h"
#include "store/records.h"

namespace tutti::schema {

/// Whether the database has Tutti's tables; an empty one does not. Refuses another program's, or a newer version.
bool check(const sql::Database& database);
/// Checks it, and makes an older version look like the current one without changing it.
void prepareToRead(sql::Database& database);
/// Brings an empty or older database to the current version.
void upgrade(sql::Database& database);

/// Anyone can edit a database, so its JSON columns are input like any other. This is the error for one that is
/// malformed.
Error damagedRow(const std::exception& problem, Location where = {});
/// Throws the exception that is being handled again. One from reading a row becomes an Error that names the database.
[[noreturn]] void rethrowNaming(const sql::Database& database);

/// With its keys in order of name, so that the order of declaration does not matter.
std::string configurationText(NamedValues configuration);
Configuration configurationFrom(const std::vector<std::string>& parameters, std::string_view text);

/// The columns that readResult() reads.
constexpr std::string_view resultColumns =
    "id, configuration, status, finalist, time_ns, lower_quartile_ns, upper_quartile_ns, sample_count, "
    "registers, spill_bytes, shared_bytes, occupancy, throttled_samples, metrics, rounds_ns, disturbed, graph_checked, "
    "passed_over, other_cache_ns";
constexpr int resultColumnCount = 19;

std::optional<std::int64_t> optionalInteger(const sql::Rows& row, int column);
std::vector<Nanoseconds> roundsFrom(std::string_view text);
PassedOver passedOverFrom(std::string_view text);

Result readResult(const sql::Rows& row, const Experiment& experiment);
/// The one result that `condition` selects, if any.
std::optional<FullResult> findFullResult(const sql::Database& database, const Experiment& experiment,
                                         std::string_view condition, const std::vector<sql::Parameter>& parameters);

} // namespace tutti::schema
