// A database's current results, straight into columns.
#include "core/run_control.h"
#include "core/text.h"
#include "store/formats/json_entries.h"
#include "store/formats/readers.h"
#include "store/result_reader.h"
#include "store/schema.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <future>
#include <numeric>

namespace tutti {
namespace {

/// Rows as SQLite gives them, so that one thread can read them while another fetches the next.
struct FetchedRows {
    static constexpr int numbersInRow = 14;
    static constexpr int textsInRow = 6;

    std::vector<double> numbers;
    std::string texts;
    std::vector<std::size_t> ends{0};

    std::size_t size() const { return numbers.size() / numbersInRow; }
    std::string_view text(std::size_t row, int column) const {
        const std::size_t place = row * textsInRow + column;
        return std::string_view(texts).substr(ends[place], ends[place + 1] - ends[place]);
    }

    void fill(sql::Rows rows) {
        numbers.clear();
        texts.clear();
        ends.resize(1);
        while (rows.next()) {
            for (int column = 0; column < numbersInRow; ++column) {
                numbers.push_back(rows.isNull(column) ? NAN : rows.real(column));
            }
            for (int column = 0; column < textsInRow; ++column) {
                ends.push_back(texts.append(rows.text(numbersInRow + column)).size());
            }
        }
    }
};

class ExperimentColumns {
public:
    ExperimentColumns(const Experiment& experiment, const Path& file, Eligibility eligibility)
        : experiment_(experiment), eligibility_(std::move(eligibility)),
          set_(file, subjectOf(experiment), experiment.parameters), byName_(experiment.parameters.size()) {
        std::iota(byName_.begin(), byName_.end(), 0);
        std::ranges::sort(byName_, {}, [&](std::size_t place) { return experiment.parameters[place]; });
        std::ranges::transform(stored, std::back_inserter(columns_),
                               [&](const char* name) { return set_.metric(name); });
        const std::optional<bool> cold = experiment.coldCaches();
        columns_.push_back(set_.metric(cold == true ? warmTimeColumn : coldTimeColumn));
        cold_ = {set_.metric(coldCachesColumn), cold ? static_cast<double>(*cold) : NAN};
    }

    /// The first columns of the query, in order.
    static constexpr const char* stored[] = {timeColumn,    "gflop_per_s",  "gb_per_s",      "registers",
                                             "spill_bytes", "shared_bytes", "occupancy",     tuningColumn,
                                             "samples",     "throttled",    disturbedColumn, graphCheckedColumn};
    static constexpr std::string_view query =
        "SELECT time_ns / 1e6, nullif(?1, 0) / time_ns, nullif(?2, 0) / time_ns, registers, spill_bytes, shared_bytes, "
        "occupancy, nullif(tuning_ns, 0) / 1e6, sample_count, throttled_samples != '[]', "
        "nullif(disturbed, 0), nullif(graph_checked, 0), other_cache_ns / 1e6, id, "
        "status, configuration, metrics, {}, rounds_ns, passed_over FROM results WHERE +experiment = ?3 AND id > ?4 "
        "AND id <= ?5 ORDER BY id";

    void add(const FetchedRows& rows, std::size_t row) {
        const std::span numbers(&rows.numbers[row * FetchedRows::numbersInRow], FetchedRows::numbersInRow);
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            set_.measure(columns_[column], numbers[column]);
        }
        set_.measure(cold_.first, cold_.second);
        configure(parse(rows.text(row, 1)));
        double cost = numbers.front();
        if (const std::string_view metrics = rows.text(row, 2); metrics != "{}") {
            for (const auto [name, value] : parse(metrics).get_object()) {
                set_.measure(set_.metric(name), value.get_double());
                if (name == experiment_.search.goal.objectives.front().column) {
                    cost = value.get_double().value();
                }
            }
        }
        if (std::vector<Nanoseconds> rounds = schema::roundsFrom(rows.text(row, 4)); !rounds.empty()) {
            rounds_[count_] = std::move(rounds);
        }
        PassedOver passedOver = schema::passedOverFrom(rows.text(row, 5));
        if (eligibility_.hasOwnRules()) {
            passedOver = eligibility_.judge(std::llround(numbers.back()),
                                            schema::configurationFrom(experiment_.parameters, rows.text(row, 1)), cost,
                                            passedOver);
        }
        if (passedOver != PassedOver::No) {
            set_.measure(set_.metric(passedOverColumn), 1);
        }
        if (!rows.text(row, 3).empty()) {
            std::vector<double> samples;
            for (const simdjson::dom::element sample : parse(rows.text(row, 3)).get_array()) {
                samples.push_back(sample.get_double() / 1e6);
            }
            set_.setSamples(std::move(samples));
        }
        set_.endRow(statusFromName(rows.text(row, 0)), count_++);
    }

    ResultSet finish() {
        std::vector<Warning> ignored;
        ResultSet set = std::move(set_).finish(ignored);
        set.verification = experiment_.verification();
        set.rounds = std::move(rounds_);
        set.timerStep = experiment_.timerStep();
        set.baseline = experiment_.baseline;
        set.experiment = std::make_shared<const Experiment>(experiment_);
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
    Eligibility eligibility_;
    ResultSet::Builder set_;
    std::pair<std::size_t, double> cold_; ///< That column, and its one value.
    std::map<Row, std::vector<Nanoseconds>> rounds_;
    std::vector<std::size_t> byName_;
    std::vector<std::size_t> columns_;
    std::size_t count_ = 0;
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
    const sql::Database& database = reader.database();
    ExperimentColumns columns(experiment, database.path(), Eligibility(database, experiment, options.project.spaces));
    const std::string query = fmt::format(ExperimentColumns::query, options.withSamples ? "samples_ns" : "''");
    FetchedRows next;
    FetchedRows fetched;
    std::future<void> adding = std::async(std::launch::deferred, [] {});
    reader.forEachBatchOfIds(experiment, [&](std::int64_t after, std::int64_t end) {
        throwIfStopped(options.stop);
        next.fill(database.query(query, {experiment.flops, experiment.bytes, experiment.id, after, end}));
        adding.get();
        std::swap(next, fetched);
        adding = std::async(std::launch::async, [&] {
            for (std::size_t row = 0; row < fetched.size(); ++row) {
                columns.add(fetched, row);
            }
        });
    });
    adding.get();
    ResultSet set = columns.finish();
    set.lastSweep = reader.path(experiment);
    // A sweep may have ended meanwhile, or rows may have been deleted.
    if (set.lastSweep && !staysWithin(*set.lastSweep, set.size())) {
        set.lastSweep.reset();
    }
    return set;
} catch (...) {
    schema::rethrowNaming(reader.database());
}

ImportedResults readDatabaseResults(const Path& file, const ImportOptions& options) {
    const ResultReader reader(file);
    ImportedResults results{.fromDatabase = true};
    for (const Experiment& experiment : reader.experiments()) {
        results.sets.push_back(readExperimentResults(reader, experiment, options));
    }
    if (const std::size_t earlier = reader.supersededResults(); earlier > 0) {
        results.warnings.push_back(
            {Location{file}, "left out: " + counted(earlier, "result") +
                                 " from other versions of the source, inputs or tools, which the history lists"});
    }
    return results;
}

} // namespace tutti
