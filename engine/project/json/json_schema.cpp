#include "project/json/json_schema.h"

#include "core/lists.h"
#include "core/text.h"

#include <fmt/format.h>
#include <span>
#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

namespace tutti {
namespace {

using Schema = nlohmann::json;

const Schema& resolved(const Schema& root, const Schema& part) {
    return part.contains("$ref") ? root.at(Schema::json_pointer(part["$ref"].get<std::string>().substr(1))) : part;
}

void refuseKeys(const JsonNode& node, const Schema& part) {
    if (!part.contains("properties") || !node.json().is_object()) {
        return;
    }
    const std::vector<std::string> known =
        listOf(part["properties"].items(), [](const auto& property) { return property.key(); });
    for (const auto& member : node.json().items()) {
        if (!part["properties"].contains(member.key())) {
            const std::string hint = suggestion(member.key(), known);
            node[member.key()].refuse(fmt::format("unknown key \"{}\"{}", member.key(),
                                                  hint.empty() ? "; the keys here are " + join(known, ", ") : hint));
        }
    }
    for (const std::string key : part.value("required", Schema::array())) {
        if (!node.has(key)) {
            node.refuse(fmt::format("this object needs the key \"{}\"", key));
        }
    }
}

/// Follows valijson's path of "[key]" steps through the document and the schema together.
[[noreturn]] void explain(JsonNode node, const Schema& root, const valijson::ValidationResults::Error& error) {
    const Schema* part = &root;
    std::string subject = "the file";
    for (const std::string& step : std::span(error.context).subspan(1)) {
        refuseKeys(node, *part); // A misspelt key is the likelier cause of whatever else is wrong.
        const std::string key = step.substr(1, step.size() - 2);
        if (node.json().is_array()) {
            node = node.items().at(std::stoul(key));
            part = &resolved(root, part->at("items"));
            subject = "this item";
        } else {
            node = node[key];
            part = &resolved(root, part->contains("properties") ? part->at("properties").at(key)
                                                                : part->at("additionalProperties"));
            subject = "\"" + key + "\"";
        }
    }
    refuseKeys(node, *part);
    const std::string expected =
        part->contains("enum") ? "one of " + part->at("enum").dump() : part->value("description", "an object");
    const std::string found = dumpJson(node.json());
    node.refuse(fmt::format("{} must be {}{}", subject, expected, found.size() <= 40 ? ", not " + found : ""));
}

} // namespace

void checkAgainstSchema(const JsonDocument& document, std::string_view schemaText) {
    using Adapter = valijson::adapters::NlohmannJsonAdapter;
    const Schema root = Schema::parse(schemaText);
    valijson::Schema schema;
    valijson::SchemaParser().populateSchema(Adapter(root), schema);

    const nlohmann::json subject = document.root().json();
    valijson::ValidationResults results;
    if (!valijson::Validator().validate(schema, Adapter(subject), &results)) {
        explain(document.root(), root, *results.begin()); // The first is the innermost.
    }
}

} // namespace tutti
