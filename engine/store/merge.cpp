#include "store/merge.h"

#include "core/text.h"
#include "store/result_reader.h"
#include "store/schema.h"
#include "trace/simdjson.h"

#include <algorithm>
#include <deque>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

constexpr std::string_view experimentFields =
    "key, project, kernel, device_id, device_name, size, device, conditions, parameters, default_configuration, flops, "
    "bytes, strategy, budget, seed, space_size, space_size_exact, started_at, goal, priors, path, settings, "
    "check_report, baseline, roofline, explanation, sources, earlier_run";
constexpr std::string_view resultFields =
    "configuration, status, samples_ns, variant, throttled_samples, disturbed, passed_over, finalist, time_ns, "
    "lower_quartile_ns, upper_quartile_ns, sample_count, registers, spill_bytes, shared_bytes, occupancy, clock_mhz, "
    "memory_clock_mhz, first_time_ns, run_limit_ns, compile_limit_ns, measured_at, log, metrics, tuning_ns, rounds_ns, "
    "graph_checked, other_cache_ns, headers";

std::vector<sql::Parameter> fieldsOf(const sql::Rows& row, std::string_view fields) {
    const std::size_t count = std::ranges::count(fields, ',') + 1;
    std::vector<sql::Parameter> values;
    while (values.size() < count) {
        values.push_back(row.value(static_cast<int>(values.size())));
    }
    return values;
}

std::string marksFor(std::string_view fields) {
    return join(std::vector<std::string>(std::ranges::count(fields, ',') + 1, "?"), ", ");
}

/// A result gives way to one that is in less doubt, and is never pooled with it.
int doubtOf(const sql::Rows& result) {
    return result.text(6) == nameOf(PassedOver::Unchecked)    ? 2
           : result.text(1) == "ok" && result.integer(5) != 0 ? 1
                                                              : 0;
}

class Merger {
public:
    /// The target is in a transaction.
    explicit Merger(sql::Database& target)
        : target_(target), ours_(target.query("SELECT id, status, samples_ns, variant, throttled_samples, disturbed, "
                                              "passed_over FROM results WHERE experiment = ? AND configuration = ?")),
          insert_(target.query(
              fmt::format("INSERT OR REPLACE INTO results (experiment, revision, id, {}) VALUES (?, ?, ?, {})",
                          resultFields, marksFor(resultFields)))),
          update_(
              target.query("UPDATE results SET samples_ns = ?, throttled_samples = ?, time_ns = ?, lower_quartile_ns "
                           "= ?, upper_quartile_ns = ?, sample_count = ?, revision = ? WHERE id = ?")) {}

    void add(const sql::Database& source) {
        if (source.tables().contains("source_texts")) {
            for (sql::Rows texts = source.query("SELECT hash, text FROM source_texts"); texts.next();) {
                target_.integer("INSERT OR IGNORE INTO source_texts VALUES (?, ?)", {texts.value(0), texts.value(1)});
            }
        }
        sql::Rows experiments =
            source.query(fmt::format("SELECT {}, id FROM experiments ORDER BY sweep", experimentFields));
        while (experiments.next()) {
            const std::vector<sql::Parameter> fields = fieldsOf(experiments, experimentFields);
            const std::int64_t id = target_.integer(
                fmt::format("INSERT INTO experiments ({}, sweep) VALUES ({}, (SELECT coalesce(max(sweep), 0) + 1 FROM "
                            "experiments)) ON CONFLICT (key) DO UPDATE SET goal = iif(excluded.started_at > "
                            "started_at, excluded.goal, goal), started_at = max(started_at, "
                            "excluded.started_at) RETURNING id",
                            experimentFields, marksFor(experimentFields)),
                fields);
            revision_ = target_.integer("SELECT max(revision) FROM results WHERE experiment = ?", {id});
            sql::Rows results = source.query(
                fmt::format(
                    "SELECT {} FROM results WHERE +experiment = ?1 AND id BETWEEN (SELECT min(id) FROM results WHERE "
                    "experiment = ?1) AND (SELECT max(id) FROM results WHERE experiment = ?1) ORDER BY id",
                    resultFields),
                {experiments.integer(static_cast<int>(fields.size()))});
            const bool isNew = target_.integer("SELECT EXISTS (SELECT 1 FROM results WHERE experiment = ?)", {id}) == 0;
            while (results.next()) {
                if (isNew) {
                    store(id, results, nullptr, outcome_.added);
                } else {
                    addResult(id, results);
                }
            }
        }
    }

    MergeOutcome finish() {
        // Of experiments for one kernel, device and size, the one that was swept last stays the current one.
        target_.run("UPDATE experiments SET sweep = place FROM (SELECT id AS own, row_number() OVER (ORDER BY "
                    "started_at, sweep) AS place FROM experiments) WHERE id = own");
        const auto hidden =
            target_.integer("SELECT (SELECT count(*) FROM results) - (SELECT count(*) FROM current_results)");
        if (hidden > 0) {
            outcome_.warnings.push_back(
                {Location{target_.path()}, counted(hidden, "result") +
                                               " stored but not shown: the same kernel, device "
                                               "and size were swept later with another source, input or driver"});
        }
        target_.run("COMMIT");
        return outcome_;
    }

private:
    /// In the place of the result with that id, unless it is null.
    void store(std::int64_t experiment, const sql::Rows& theirs, const sql::Parameter& id, std::size_t& count) {
        insert_.restart({experiment, ++revision_, id}, theirs);
        insert_.next();
        ++count;
    }

    void addResult(std::int64_t experiment, const sql::Rows& theirs) {
        ours_.restart({experiment, theirs.value(0)});
        const bool found = ours_.next();
        // One that has failed anywhere must not win. Two launches of one configuration cannot be pooled.
        const bool alike = found && ours_.text(3) == theirs.text(3) && doubtOf(ours_) == doubtOf(theirs);
        const bool replaces =
            (found && doubtOf(theirs) < doubtOf(ours_)) || (alike && ours_.text(1) == "ok" && theirs.text(1) != "ok");
        if (!found || replaces) {
            store(experiment, theirs, found ? ours_.value(0) : nullptr, found ? outcome_.extended : outcome_.added);
        } else if (alike && ours_.text(1) == "ok" && theirs.text(1) == "ok" && pool(ours_, theirs)) {
            ++outcome_.extended;
        } else {
            ++outcome_.known;
        }
        ours_.restart({}); // That ends its reading.
    }

    /// Samples have no identity but their value. So each value is kept as often as either side has it, which makes any
    /// order and any repetition of merges come to the same.
    bool pool(const sql::Rows& ours, const sql::Rows& theirs) {
        if (ours.text(2) == theirs.text(2)) {
            return false;
        }
        std::vector<Nanoseconds> samples = samplesFrom(ours.text(2));
        const std::vector<Nanoseconds> more = samplesFrom(theirs.text(2));
        const auto slowed = Json::parse(theirs.text(4)).get<std::set<std::size_t>>();
        const std::size_t before = samples.size();
        std::multiset<Nanoseconds> unmatched(samples.begin(), samples.end());
        Json throttled = Json::parse(ours.text(4));
        for (std::size_t i = 0; i < more.size(); ++i) {
            if (!unmatched.extract(more[i]).empty()) {
                continue;
            }
            if (slowed.contains(i)) {
                throttled.push_back(samples.size());
            }
            samples.push_back(more[i]);
        }
        if (samples.size() == before) {
            return false;
        }
        const Timing timing = Timing::of(samples);
        update_.restart({dumpJson(samples), dumpJson(throttled), timing.median.count(), timing.lowerQuartile.count(),
                         timing.upperQuartile.count(), std::ssize(samples), ++revision_, ours.value(0)});
        update_.next();
        return true;
    }

    std::vector<Nanoseconds> samplesFrom(std::string_view text) {
        std::vector<Nanoseconds> samples;
        for (const simdjson::dom::element sample : parser_.parse(text.data(), text.size()).get_array()) {
            samples.emplace_back(std::int64_t{sample});
        }
        return samples;
    }

    sql::Database& target_;
    // These run for every result, so they are compiled once.
    sql::Rows ours_;
    sql::Rows insert_;
    sql::Rows update_;
    simdjson::dom::parser parser_;
    std::int64_t revision_ = 0;
    MergeOutcome outcome_;
};

} // namespace

MergeOutcome mergeDatabases(const std::vector<Path>& sources, const Path& target) {
    std::deque<ResultReader> readers; // All are checked before the target is made.
    for (const Path& source : sources) {
        if (std::error_code absent;
            !equivalent(source, target, absent) && readers.emplace_back(source).experiments().empty()) {
            readers.pop_back();
        }
    }
    sql::Database merged(target, sql::Database::Mode::Write);
    schema::upgrade(merged);
    // The cache's size is in KiB. It is large because the index of configurations fills in any order.
    merged.run("PRAGMA cache_size = -131072; BEGIN IMMEDIATE");
    Merger merger(merged);
    for (const ResultReader& reader : readers) {
        try {
            merger.add(reader.database());
        } catch (const Json::exception& problem) {
            throw schema::damagedRow(problem, {reader.database().path()});
        } catch (const simdjson::simdjson_error& problem) {
            throw schema::damagedRow(problem, {reader.database().path()});
        }
    }
    return merger.finish();
}

} // namespace tutti
