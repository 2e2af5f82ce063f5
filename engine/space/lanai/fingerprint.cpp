#include "space/lanai/fingerprint.h"

#include "core/hash.h"
#include "core/json.h"
#include "core/lists.h"

namespace tutti::lanai {
namespace {

Json outlineOf(const Object& object) {
    if (object.isSequence()) {
        return listOf(object.items(), [](const Object& item) { return outlineOf(item); });
    }
    return object.isScalar() ? toJson(object.asValue()) : Json();
}

Json outlineOf(const Expression& expression) {
    return {expression.kind,
            expression.name,
            expression.keyword,
            expression.builtin != nullptr ? expression.builtin->name : "",
            outlineOf(expression.literal),
            listOf(expression.operators, symbolOf),
            listOf(expression.operands, [](const Expression& operand) { return outlineOf(operand); })};
}

Json outlineOf(const Block& block) {
    return listOf(block, [](const Statement& statement) -> Json {
        const auto outline = [](const auto& part) { return outlineOf(part); };
        return {statement.kind, listOf(statement.expressions, outline), listOf(statement.branches, outline)};
    });
}

} // namespace

std::string fingerprintOf(const Program& program, std::size_t slot) {
    std::map<std::string, Json> outlines;
    for (std::vector<std::size_t> pending{slot}; !pending.empty();) {
        const std::size_t next = pending.back();
        pending.pop_back();
        const Definition& definition = program.definition(next);
        if (contains(program.parameters(), next) || outlines.contains(definition.name)) {
            continue;
        }
        Json& outline = outlines[definition.name];
        if (const Object& constant = program.constants()[next]; constant.isUsable()) {
            outline = outlineOf(constant);
            continue;
        }
        outline = outlineOf(definition.body);
        for (const Argument& argument : definition.arguments) {
            outline.push_back(Json::array({argument.name, argument.fallback ? outlineOf(*argument.fallback) : Json()}));
        }
        append(pending, definition.uses);
    }
    return contentHash(dumpJson(outlines));
}

} // namespace tutti::lanai
