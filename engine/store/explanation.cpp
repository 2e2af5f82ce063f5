#include "store/explanation.h"

#include "core/lists.h"
#include "core/text.h"
#include "store/schema.h"

#include <fmt/format.h>

namespace tutti {
namespace {

Explanation explanationFromJson(const Json& json) {
    Explanation explanation;
    explanation.winner = namedValuesFromJson(json.at("config"));
    for (const auto& [name, value] : json.at("figures").items()) {
        explanation.figures.push_back({name, value});
    }
    for (const Json& stored : json.at("neighbours")) {
        Neighbour& neighbour = explanation.neighbours.emplace_back();
        neighbour.parameter = stored.at("parameter");
        neighbour.configuration = namedValuesFromJson(stored.at("config"));
        neighbour.status = statusFromName(stored.at("status").get<std::string>());
        neighbour.timeLost = stored.at("time_lost");
        neighbour.isTie = stored.at("tie");
        neighbour.causeKey = stored.at("cause");
        neighbour.cause = stored.at("cause_text");
        neighbour.changes = stored.at("changes");
    }
    for (const Json& stored : json.at("next_steps")) {
        NextStep& step = explanation.nextSteps.emplace_back();
        step.key = stored.at("cause");
        step.advice = stored.at("advice");
        step.evidence = stored.at("evidence");
        step.parameter = stored.value("parameter", "");
        step.moreValues = listOf(stored.value("more_values", Json::array()), valueFromJson);
    }
    json.at("notes").get_to(explanation.notes);
    return explanation;
}

std::string textOfValue(const NamedValues& values, const std::string& name) {
    const Value* value = findValue(values, name);
    return value != nullptr ? toText(*value) : "";
}

} // namespace

std::optional<Explanation> Explanation::stored(const ResultReader& reader, const Experiment& experiment,
                                               const NamedValues& winner) try {
    sql::Rows row = reader.database().query("SELECT explanation FROM experiments WHERE id = ?", {experiment.id});
    if (!row.next() || row.isNull(0)) {
        return std::nullopt;
    }
    Explanation found = explanationFromJson(Json::parse(row.text(0)));
    return std::ranges::is_permutation(found.winner, winner) ? std::optional(std::move(found)) : std::nullopt;
} catch (...) {
    schema::rethrowNaming(reader.database());
}

Table Explanation::neighbourTable() const {
    using enum Table::Unit;
    Table table{{"Parameter",
                 {"Winner", Figure},
                 {"Neighbour", Figure},
                 {"Time lost", Figure},
                 "Likely cause",
                 "What changed"}};
    for (const Neighbour& neighbour : neighbours) {
        const std::string lost = neighbour.status != Status::Ok ? labelOf(neighbour.status)
                                 : neighbour.isTie              ? "tie"
                                                                : fmt::format("{:+.1f}%", 100 * neighbour.timeLost);
        table.add({neighbour.parameter, textOfValue(winner, neighbour.parameter),
                   textOfValue(neighbour.configuration, neighbour.parameter), lost, neighbour.cause,
                   neighbour.changes});
    }
    return table;
}

Json toJson(const Explanation& explanation) {
    Json json{{"config", toJson(explanation.winner)},
              {"figures", Json::object()},
              {"neighbours", Json::array()},
              {"next_steps", Json::array()},
              {"notes", explanation.notes}};
    for (const Fact& figure : explanation.figures) {
        json["figures"][figure.name] = figure.value;
    }
    for (const Neighbour& neighbour : explanation.neighbours) {
        json["neighbours"].push_back({{"parameter", neighbour.parameter},
                                      {"config", toJson(neighbour.configuration)},
                                      {"status", nameOf(neighbour.status)},
                                      {"time_lost", neighbour.timeLost},
                                      {"tie", neighbour.isTie},
                                      {"cause", neighbour.causeKey},
                                      {"cause_text", neighbour.cause},
                                      {"changes", neighbour.changes}});
    }
    for (const NextStep& step : explanation.nextSteps) {
        Json entry{{"cause", step.key}, {"advice", step.advice}, {"evidence", step.evidence}};
        if (!step.moreValues.empty()) {
            entry["parameter"] = step.parameter;
            entry["more_values"] = listOf(step.moreValues, [](const Value& value) { return toJson(value); });
        }
        json["next_steps"].push_back(entry);
    }
    return json;
}

} // namespace tutti
