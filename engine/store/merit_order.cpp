#include "store/merit_order.h"

#include "core/lists.h"
#include "core/run_control.h"
#include "store/formats/json_entries.h"
#include "store/schema.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

/// Reads of each row only what a goal names.
class GoalColumns {
public:
    explicit GoalColumns(const Experiment& experiment) : experiment_(experiment) {
        const Goal& goal = experiment.search.goal;
        std::vector<std::string> named = listOf(goal.objectives, &Objective::column);
        std::ranges::transform(goal.limits, std::back_inserter(named), &Limit::column);
        for (const std::string& name : named) {
            const bool isParameter = contains(experiment.parameters, name);
            needsParameters_ = needsParameters_ || isParameter;
            if (!isParameter && name != timeColumn) {
                others_.push_back(name);
            }
        }
        result_.configuration.resize(experiment.parameters.size());
    }

    const char* list() const {
        return others_.empty() ? "id, configuration, time_ns"
                               : "id, configuration, time_ns, registers, spill_bytes, shared_bytes, occupancy, metrics";
    }

    std::vector<double> costsIn(const sql::Rows& row) {
        result_.timing.median = Nanoseconds(row.integer(2));
        if (needsParameters_) {
            const simdjson::dom::object values = parse(row.text(1));
            std::ranges::transform(experiment_.parameters, result_.configuration.begin(),
                                   [&](const std::string& name) { return valueOf(values[name].value()); });
        }
        if (!others_.empty()) {
            readMeasurements(row);
        }
        return costsOf(experiment_, result_);
    }

private:
    simdjson::dom::object parse(std::string_view text) { return parser_.parse(text.data(), text.size()); }

    void readMeasurements(const sql::Rows& row) {
        result_.resources = {.registers = schema::optionalInteger(row, 3),
                             .spillBytes = schema::optionalInteger(row, 4),
                             .sharedBytes = schema::optionalInteger(row, 5)};
        result_.occupancy = row.isNull(6) ? std::nullopt : std::optional(row.real(6));
        result_.metrics.clear();
        const simdjson::dom::object metrics = parse(row.text(7));
        for (const std::string& name : others_) {
            if (double value = 0; metrics[name].get(value) == simdjson::SUCCESS) {
                result_.metrics[name] = value;
            }
        }
    }

    const Experiment& experiment_;
    bool needsParameters_ = false;
    std::vector<std::string> others_;
    Result result_;
    simdjson::dom::parser parser_;
};

std::vector<std::string> columnsOfFirst(const sql::Database& database, const Experiment& experiment,
                                        std::int64_t count) {
    std::vector<std::string> columns = usualColumns();
    for (sql::Rows rows = database.query("SELECT DISTINCT key FROM (SELECT metrics FROM results WHERE experiment = ? "
                                         "LIMIT ?), json_each(metrics)",
                                         {experiment.id, count});
         rows.next();) {
        addOnce(columns, std::string(rows.text(0)));
    }
    return columns;
}

} // namespace

std::uint64_t MeritOrder::hashOf(const std::vector<std::string>& parameters, const Configuration& configuration) {
    return std::hash<std::string_view>()(schema::configurationText(withNames(parameters, configuration)));
}

MeritOrder::MeritOrder(const ResultReader& reader, const Experiment& experiment, const std::stop_token& stop) try {
    GoalColumns columns(experiment);
    const std::size_t further = experiment.search.goal.objectives.size() - 1;
    std::vector<std::int64_t> ids; // These two settle ties, if there are further objectives.
    std::vector<double> furtherCosts;
    const std::string query =
        fmt::format("SELECT {} FROM results WHERE +experiment = ? AND id > ? AND id <= ? AND status = 'ok' ORDER BY id",
                    columns.list());
    reader.forEachBatchOfIds(experiment, [&](std::int64_t after, std::int64_t last) {
        throwIfStopped(stop);
        for (sql::Rows row = reader.database().query(query, {experiment.id, after, last}); row.next(); ++worked_) {
            const std::vector<double> costs = columns.costsIn(row);
            if (!Goal::isWithinLimits(costs.front())) {
                continue;
            }
            entries_.push_back({std::hash<std::string_view>()(row.text(1)), costs.front(), Nanoseconds(row.integer(2)),
                                row.integer(0)});
            if (further > 0) {
                ids.push_back(row.integer(0));
                furtherCosts.insert(furtherCosts.end(), costs.begin() + 1, costs.end());
            }
        }
    });
    const auto furtherOf = [&](const Entry& entry) {
        return std::span(furtherCosts)
            .subspan((std::ranges::lower_bound(ids, entry.id) - ids.begin()) * further, further);
    };
    std::ranges::sort(entries_, [&](const Entry& left, const Entry& right) {
        if (left.cost == right.cost && further > 0 && !std::ranges::equal(furtherOf(left), furtherOf(right))) {
            return std::ranges::lexicographical_compare(furtherOf(left), furtherOf(right));
        }
        return std::tie(left.cost, left.time, left.id) < std::tie(right.cost, right.time, right.id);
    });
} catch (const simdjson::simdjson_error& problem) {
    throw schema::damagedRow(problem, {reader.database().path()});
}

Goal resolvedFor(const ResultReader& reader, const Experiment& experiment, const Goal& goal) {
    try { // Nearly every result has the same metrics, so a few usually tell.
        return goal.resolved(columnsOfFirst(reader.database(), experiment, 1000), experiment.parameters);
    } catch (const Error&) {
        return goal.resolved(columnsOfFirst(reader.database(), experiment, INT64_MAX), experiment.parameters);
    }
}

} // namespace tutti
