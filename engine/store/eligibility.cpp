#include "store/eligibility.h"

#include "store/schema.h"

namespace tutti {

std::int64_t settledResultOf(const sql::Database& database, const Experiment& experiment) {
    if (!experiment.conditions.contains("online")) {
        return 0;
    }
    // A final that the program's end cut short counts as held.
    return database.integer(
        "SELECT id FROM (SELECT id, finalist, time_ns, "
        "(SELECT value FROM json_each(metrics) WHERE key = ?2) AS settled, "
        "(SELECT value FROM json_each(metrics) WHERE key = ?3) AS cost "
        "FROM results WHERE experiment = ?1 AND status = 'ok') "
        "WHERE finalist OR settled IS NOT NULL ORDER BY settled IS NULL, coalesce(cost, time_ns), id LIMIT 1",
        {experiment.id, settledColumn, experiment.search.goal.objectives.front().column});
}

Eligibility::Eligibility(const sql::Database& database, const Experiment& experiment, const PresentSpaces& spaces)
    : inSpace_(spaces ? spaces(experiment) : SpaceTest()), settledId_(settledResultOf(database, experiment)) {
    if (settledId_ != 0) {
        const auto settled = schema::findFullResult(database, experiment, "id = ?", {settledId_});
        settledCost_ = settled ? costsOf(experiment, *settled).front() : 0;
    }
}

PassedOver Eligibility::judge(std::int64_t id, const Configuration& configuration, double cost,
                              PassedOver stored) const {
    // A program's speed drifts. Its finalists were measured in turns, and an earlier, lower cost does not beat them.
    if (settledId_ != 0 && id != settledId_ && cost <= settledCost_) {
        return PassedOver::Unconfirmed;
    }
    if (!inSpace_ || stored == PassedOver::Unchecked) {
        return stored;
    }
    return inSpace_(configuration) ? PassedOver::No : PassedOver::OutsideSpace;
}

} // namespace tutti
