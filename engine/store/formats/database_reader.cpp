// A database's current results, straight into columns.
#include "core/run_control.h"
#include "core/text.h"
#include "store/formats/json_entries.h"
#include "store/formats/readers.h"
#include "store/result_reader.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

class ExperimentColumns {
public:
    ExperimentColumns(const Experiment& experiment, const Path& file)
        : experiment_(experiment), set_(file, subjectOf(experiment), experiment.parameters),
          byName_(experiment.parameters.size()) {
        std::iota(byName_.begin(), byName_.end(), 0);
        std::ranges::sort(byName_, {}, [&](std::size_t place) { return experiment.parameters[place]; });
        std::ranges::transform(stored, std::back_inserter(columns_),
                               [&](const char* name) { return set_.metric(name); });
    }

    /// The first columns of the query, in order.
    static constexpr const char* stored[] = {timeColumn,     "gflop_per_s", "gb_per_s",   "registers", "spill_bytes",
                                             "shared_bytes", "occupancy",   tuningColumn, "samples",   "throttled"};
    static constexpr std::string_view query =
        "SELECT time_ns / 1e6, nullif(?1, 0) / time_ns, nullif(?2, 0) / time_ns, registers, spill_bytes, shared_bytes, "
        "occupancy, nullif(tuning_ns, 0) / 1e6, sample_count, throttled_samples != '[]', "
        "status, configuration, metrics{} FROM results WHERE +experiment = ?3 AND id > ?4 AND id <= ?5 ORDER BY id";

    void add(const sql::Rows& row, std::size_t number, bool withSamples) {
        constexpr int rest = std::size(stored);
        for (int column = 0; column < rest; ++column) {
            if (!row.isNull(column)) {
                set_.measure(columns_[column], row.real(column));
            }
        }
        configure(parse(row.text(rest + 1)));
        if (const std::string_view metrics = row.text(rest + 2); metrics != "{}") {
            for (const auto [name, value] : parse(metrics).get_object()) {
                set_.measure(set_.metric(name), value.get_double());
            }
        }
        if (withSamples) {
            std::vector<double> samples;
            for (const simdjson::dom::element sample : parse(row.text(rest + 3)).get_array()) {
                samples.push_back(sample.get_double() / 1e6);
            }
            set_.setSamples(std::move(samples));
        }
        set_.endRow(statusFromName(row.text(rest)), number);
    }

    ResultSet finish(std::vector<Warning>& warnings) {
        ResultSet set = std::move(set_).finish(warnings);
        set.verified = experiment_.verified();
        set.goal = experiment_.search.goal;
        set.strategy = experiment_.search.strategy;
        if (experiment_.defaultConfiguration) {
            set.defaultRow = set.table.find(*experiment_.defaultConfiguration);
        }
        return set;
    }

private:
    simdjson::dom::element parse(std::string_view text) { return parser_.parse(text.data(), text.size()); }

    /// Its keys are stored in order of name.
    void configure(simdjson::dom::object configuration) {
        auto next = configuration.begin();
        for (const std::size_t place : byName_) {
            const std::string& name = experiment_.parameters[place];
            const bool inOrder = next != configuration.end() && next.key() == name;
            set_.set(place, valueOf(inOrder ? (next++).value() : configuration[name].value()));
        }
    }

    const Experiment& experiment_;
    ResultSet::Builder set_;
    std::vector<std::size_t> byName_;
    std::vector<std::size_t> columns_;
    simdjson::dom::parser parser_;
};

bool staysWithin(const SearchPath& path, std::size_t size) {
    const auto within = [size](const std::vector<Row>& rows) {
        return std::ranges::all_of(rows, [size](Row row) { return row < size; });
    };
    return within(path.rows) && std::ranges::all_of(path.moves, [&](const SimplexMove& move) {
               return within(move.from) && within(move.to);
           });
}

} // namespace

ResultSet readExperimentResults(const ResultReader& reader, const Experiment& experiment,
                                const ImportOptions& options) try {
    constexpr std::int64_t idsAtOnce = 50'000; // A read holds up a writer on a network file system.
    const sql::Database& database = reader.database();
    ExperimentColumns columns(experiment, database.path());
    const std::string query = fmt::format(ExperimentColumns::query, options.withSamples ? ", samples_ns" : "");
    const auto extremeId = [&](const char* which) {
        return database.integer(fmt::format("SELECT {}(id) FROM results WHERE experiment = ?", which), {experiment.id});
    };
    const std::int64_t last = extremeId("max");
    std::size_t count = 0;
    for (std::int64_t after = extremeId("min") - 1; after < last;) {
        throwIfStopped(options.stop);
        const std::int64_t end = after + std::min(idsAtOnce, last - after);
        sql::Rows rows = database.query(query, {experiment.flops, experiment.bytes, experiment.id, after, end});
        while (rows.next()) {
            columns.add(rows, count++, options.withSamples);
        }
        after = end == last ? last : database.integer("SELECT min(id) FROM results WHERE id > ?", {end}) - 1;
    }
    std::vector<Warning> ignored;
    ResultSet set = columns.finish(ignored);
    set.lastSweep = reader.path(experiment);
    if (set.lastSweep &&
        !staysWithin(*set.lastSweep, set.size())) { // A sweep has ended meanwhile, or rows were deleted.
        set.lastSweep.reset();
    }
    return set;
} catch (const simdjson::simdjson_error& problem) {
    throw Error::badInput(std::string("a row is damaged: ") + problem.what(), {reader.database().path()});
} catch (const Error& error) {
    throw Error(error.kind(), {reader.database().path()}, error.cause());
}

ImportedResults readDatabaseResults(const Path& file, const ImportOptions& options) {
    const ResultReader reader(file);
    ImportedResults results{.fromDatabase = true};
    for (const Experiment& experiment : reader.experiments()) {
        results.sets.push_back(readExperimentResults(reader, experiment, options));
    }
    if (const std::size_t earlier = reader.supersededResults(); earlier > 0) {
        results.warnings.push_back(
            {{file},
             "left out: " + counted(earlier, "result") + " from other versions of the source, inputs or tools"});
    }
    return results;
}

} // namespace tutti
