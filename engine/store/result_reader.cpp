#include "store/result_reader.h"

#include "store/schema.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace tutti {
namespace {

Experiment readExperiment(const sql::Rows& row) {
    Experiment experiment{.id = row.integer(0),
                          .project = std::string(row.text(1)),
                          .kernel = std::string(row.text(2)),
                          .device = deviceInfoFromJson(Json::parse(row.text(3))),
                          .size = namedValuesFromJson(Json::parse(row.text(4))),
                          .parameters = Json::parse(row.text(5)),
                          .flops = row.real(7),
                          .bytes = row.real(8),
                          .search = {std::string(row.text(10)),
                                     static_cast<std::size_t>(row.integer(11)),
                                     static_cast<std::uint64_t>(row.integer(12)),
                                     {row.real(13), row.integer(15) != 0},
                                     std::string(row.text(14))}};
    experiment.conditions = Json::parse(row.text(9));
    if (!row.isNull(16)) {
        experiment.search.goal = goalFromJson(Json::parse(row.text(16)));
    }
    experiment.search.settings = Json::parse(row.text(17)).get<std::vector<std::string>>();
    if (!row.isNull(18)) {
        experiment.check = checkReportFromJson(Json::parse(row.text(18)));
    }
    if (!row.isNull(19)) {
        experiment.baseline = baselineFromJson(Json::parse(row.text(19)));
    }
    if (!row.isNull(20)) {
        experiment.roofline = rooflineFromJson(Json::parse(row.text(20)));
    }
    if (!row.isNull(21)) {
        experiment.earlier = earlierRunFromJson(Json::parse(row.text(21)));
    }
    if (!row.isNull(6)) {
        experiment.defaultConfiguration = schema::configurationFrom(experiment.parameters, row.text(6));
    }
    return experiment;
}

} // namespace

ResultReader::ResultReader(const Path& path, PresentSpaces spaces)
    : database_(path, sql::Database::Mode::Read), spaces_(std::move(spaces)) {
    schema::prepareToRead(database_);
}

std::vector<Experiment> ResultReader::experiments(bool superseded) const {
    return experimentsWhere("? OR id IN (SELECT id FROM current_experiments)", {std::int64_t{superseded}});
}

std::vector<Experiment> ResultReader::experimentsLike(const Experiment& experiment) const {
    return experimentsWhere(
        "kernel = ? AND device_id = ? AND device_name = ? AND size = ?",
        {experiment.kernel, experiment.device.id, experiment.device.name, dumpJson(toJson(experiment.size))});
}

std::vector<Experiment> ResultReader::experimentsWhere(const std::string& condition,
                                                       const std::vector<sql::Parameter>& parameters) const try {
    std::vector<Experiment> found;
    if (schema::check(database_)) {
        sql::Rows rows =
            database_.query("SELECT id, project, kernel, device, size, parameters, "
                            "default_configuration, flops, bytes, conditions, "
                            "strategy, budget, seed, space_size, started_at, space_size_exact, goal, settings, "
                            "check_report, baseline, roofline, earlier_run FROM "
                            "experiments WHERE " +
                                condition + " ORDER BY sweep",
                            parameters);
        while (rows.next()) {
            found.push_back(readExperiment(rows));
        }
    }
    return found;
} catch (...) {
    schema::rethrowNaming(database_);
}

std::size_t ResultReader::supersededResults() const {
    return schema::check(database_) ? database_.integer("SELECT count(*) FROM results WHERE experiment IN (SELECT id "
                                                        "FROM experiments EXCEPT SELECT id FROM current_experiments)")
                                    : 0;
}

std::vector<Result> ResultReader::changes(const Experiment& experiment, std::int64_t& revision, std::size_t most) const
    try {
    std::vector<Result> found;
    for (sql::Rows rows = database_.query(
             fmt::format(
                 "SELECT {}, revision FROM results WHERE experiment = ? AND revision > ? ORDER BY revision LIMIT ?",
                 schema::resultColumns),
             {experiment.id, revision, static_cast<std::int64_t>(most)});
         rows.next();) {
        found.push_back(schema::readResult(rows, experiment));
        revision = rows.integer(schema::resultColumnCount);
    }
    if (found.empty()) {
        return found;
    }
    if (const Eligibility rules = eligibility(experiment); rules.hasOwnRules()) {
        for (Result& result : found) {
            result.passedOver =
                rules.judge(result.id, result.configuration, costsOf(experiment, result).front(), result.passedOver);
        }
    }
    return found;
} catch (...) {
    schema::rethrowNaming(database_);
}

std::vector<Result> ResultReader::results(const Experiment& experiment) const {
    constexpr std::size_t batchSize = 5000;
    std::map<std::int64_t, Result> byId; // One that changes between two batches comes twice.
    std::int64_t revision = 0;
    for (std::size_t got = batchSize; got == batchSize;) {
        std::vector<Result> batch = changes(experiment, revision, batchSize);
        got = batch.size();
        for (Result& result : batch) {
            byId[result.id] = std::move(result);
        }
    }
    std::vector<Result> all;
    all.reserve(byId.size());
    for (auto& entry : byId) {
        all.push_back(std::move(entry.second));
    }
    return all;
}

std::int64_t ResultReader::find(const Experiment& experiment, const NamedValues& configuration) const {
    return database_.integer("SELECT id FROM results WHERE experiment = ? AND configuration = ?",
                             {experiment.id, schema::configurationText(configuration)});
}

void ResultReader::forEachBatchOfIds(const Experiment& experiment,
                                     const std::function<void(std::int64_t, std::int64_t)>& read) const {
    constexpr std::int64_t idsAtOnce = 20'000; // A read holds up a writer on a network file system.
    const auto [first, last] = [&] {
        sql::Rows ids = database_.query("SELECT min(id), max(id) FROM results WHERE experiment = ?", {experiment.id});
        ids.next();
        return std::pair(ids.integer(0), ids.integer(1));
    }();
    for (std::int64_t after = first - 1; after < last;) {
        const std::int64_t end = after + std::min(idsAtOnce, last - after);
        read(after, end);
        after = end == last ? last : database_.integer("SELECT min(id) FROM results WHERE id > ?", {end}) - 1;
    }
}

std::optional<SearchPath> ResultReader::path(const Experiment& experiment) const try {
    sql::Rows row = database_.query("SELECT path FROM experiments WHERE id = ?", {experiment.id});
    if (!row.next() || row.isNull(0)) {
        return std::nullopt;
    }
    const Json json = Json::parse(row.text(0));
    SearchPath path{json.at("rows")};
    for (const Json& move : json.at("moves")) {
        const auto kind = static_cast<SimplexMove::Kind>(std::clamp(move.at("kind").get<int>(), 0, 3));
        path.moves.push_back({kind, move.at("spent"), move.at("from"), move.at("to")});
    }
    return path;
} catch (...) {
    schema::rethrowNaming(database_);
}

FullResult ResultReader::details(const Experiment& experiment, std::int64_t id) const try {
    auto found = schema::findFullResult(database_, experiment, "id = ?", {id});
    if (!found) {
        throw Error::badInput(fmt::format("it has no result {}", id));
    }
    return std::move(*found);
} catch (...) {
    schema::rethrowNaming(database_);
}

} // namespace tutti
