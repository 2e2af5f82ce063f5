#include "tune/export/c_rule.h"

#include "core/lists.h"
#include "core/text.h"
#include "space/c_translation.h"

#include <cmath>
#include <fmt/format.h>

namespace tutti {
namespace {

constexpr const char* ruleHelpers = R"(
/* How evenly a grid divides among the compute units, from 0 to 1. With 0 units, that does not count. */
static inline TUTTI_CONSTEXPR double tutti_filling(double tutti_blocks, double tutti_units) {
    int tutti_ok = 1;
    if (tutti_units == 0) return 1;
    return tutti_blocks / (tutti_units * tutti_quotient(&tutti_ok, tutti_blocks + tutti_units - 1, tutti_units));
}

/* Each row has a tuned size and then each choice's cost there, or 0. The nearest sizes weigh most. */
static inline TUTTI_CONSTEXPR double tutti_cost(const double* tutti_row, int tutti_rows, int tutti_axes, int tutti_choices,
                                                int tutti_choice, const double* tutti_sizes) {
    double tutti_sum = 0, tutti_weights = 0;
    for (; tutti_rows > 0; --tutti_rows, tutti_row += tutti_axes + tutti_choices) {
        double tutti_gap = 1e-6;
        for (int tutti_axis = 0; tutti_axis < tutti_axes; ++tutti_axis) {
            const double tutti_ratio = tutti_row[tutti_axis] / tutti_sizes[tutti_axis];
            tutti_gap += tutti_ratio + 1 / tutti_ratio - 2;
        }
        if (tutti_row[tutti_axes + tutti_choice] > 0) {
            tutti_sum += tutti_row[tutti_axes + tutti_choice] / (tutti_gap * tutti_gap);
            tutti_weights += 1 / (tutti_gap * tutti_gap);
        }
    }
    return tutti_sum / tutti_weights;
}
)";

constexpr const char* ruleText = R"(
#ifndef TUTTI_RULE_HELPERS
#define TUTTI_RULE_HELPERS{helpers}#endif

/* A few configurations that together are near the best on every tuned size. What varies with the size is zero. */
static TUTTI_CONSTEXPR const {name}_config {name}_choices[] = {{
{rows}}};

/* Whether a choice is offered for the size. If it is, its launch is filled in. */
static inline TUTTI_CONSTEXPR int {name}_fits(int tutti_choice, const double* tutti_sizes, {name}_config* tutti_config) {{
    int tutti_ok = 1;
    switch (tutti_choice) {{
{cases}    }}
    return 0;
}}
{tables}
/* Picks one of {name}_choices for any size, returns its number, and fills in `tutti_config` for that size. It returns
   -1 if none is offered. `verified` is 0 outside the tuned sizes' range. A null backend or device matches any. */
static inline TUTTI_CONSTEXPR int {name}_choose(const char* backend, const char* device{size_arguments}, {name}_config* tutti_config) {{
    int tutti_best = -1;
    double tutti_least = 0;
{devices}{size_assignments}    return tutti_best;
}}

#if defined(__cplusplus) && __cplusplus >= 201402L
/* Each choice's parameters, as constants for template arguments. */
template <int> struct {name}_choice;
{constants}
/* Calls tutti_launch({name}_choice<N>(), config) for the choice that suits the size. False if none is offered. */
template <typename TuttiLaunch>
bool {name}_dispatch(const char* backend, const char* device{size_arguments}, TuttiLaunch&& tutti_launch) {{
    {name}_config tutti_config = {name}_choices[0];
    switch ({name}_choose(backend, device{size_names}, &tutti_config)) {{
{calls}    default: return false;
    }}
}}
#endif
)";

constexpr const char* deviceText =
    R"(    if (tutti_best < 0 && tutti_matches(backend, {backend}) && tutti_matches(device, {device}){tests}) {{
        const double tutti_sizes[] = {{{sizes}}};
        for (int tutti_choice = {first}; tutti_choice < {end}; ++tutti_choice) {{
            {name}_config tutti_one = {name}_choices[tutti_choice];
            if ({name}_fits(tutti_choice, tutti_sizes, &tutti_one)) {{
                const double tutti_blocks = (double)tutti_one.grid[0] * (double)tutti_one.grid[1] * (double)tutti_one.grid[2];
                const double tutti_own = tutti_cost({name}_costs_{first}, {rows}, {axes}, {choices}, tutti_choice - {first}, tutti_sizes) /
                                         tutti_filling(tutti_blocks, {units});
                if (tutti_best < 0 || tutti_own < tutti_least) {{
                    tutti_best = tutti_choice, tutti_least = tutti_own, *tutti_config = tutti_one;
                }}
            }}
        }}
    }}
)";

/// The compute units over which a rule's grids are spread, or 0 if waves do not count.
std::int64_t unitsOf(const SizeRule& rule) {
    const bool countsWaves =
        std::ranges::none_of(rule.choices, [](const SizeRule::Choice& one) { return one.blocks.empty(); });
    return countsWaves ? rule.choices.front().winner.experiment.device.limits.computeUnits : 0;
}

/// A choice's cost is its slowdown without what a part-filled last wave adds, since that does not carry over to the
/// sizes nearby. The header adds it again for the size in hand.
std::string costTable(const std::string& name, const SizeRule& rule, std::size_t first) {
    const auto units = static_cast<double>(unitsOf(rule));
    std::string rows;
    for (std::size_t place = 0; place < rule.tunedSizes.size(); ++place) {
        const std::vector<double> costs = listOf(rule.choices, [&](const SizeRule::Choice& choice) {
            const double turns = units > 0 ? choice.blocks[place] / units : 1;
            return choice.slowdowns[place] * turns / std::ceil(turns);
        });
        rows += fmt::format("    {}.0, {:.4g},\n", fmt::join(rule.tunedSizes[place], ".0, "), fmt::join(costs, ", "));
    }
    return fmt::format(
        "\n/* {}, and each choice's cost. */\nstatic TUTTI_CONSTEXPR const double {}_costs_{}[] = {{\n{}}};\n",
        join(listOf(rule.axes, identifier), ", "), name, first, rows);
}

std::string isOneOfTunedSizes(const SizeRule& rule) {
    return join(listOf(rule.tunedSizes,
                       [](const SizeRule::Size& size) {
                           std::vector<std::string> tests;
                           tests.reserve(size.size());
                           for (const std::int64_t extent : size) {
                               tests.push_back(fmt::format("tutti_sizes[{}] == {}.0", tests.size(), extent));
                           }
                           return "(" + join(tests, " && ") + ")";
                       }),
                " || ");
}

std::string launchAssignments(const std::string& to, const LaunchInC::Step& step) {
    std::string text;
    const auto assign = [&](const std::string& member, const std::string& value) {
        text +=
            fmt::format("        tutti_config->{}{} = (unsigned long)tutti_whole(&tutti_ok, {});\n", to, member, value);
    };
    for (std::size_t axis = 0; axis < 3; ++axis) {
        assign(fmt::format("grid[{}]", axis), step.grid.at(axis));
        assign(fmt::format("block[{}]", axis), step.block.at(axis));
    }
    assign("shared_bytes", step.sharedBytes);
    return text;
}

std::string caseFor(const RuleContext& context, const SizeRule& rule, const SizeRule::Choice& choice,
                    std::size_t number) {
    std::vector<std::string> exclusions = choice.launch.exclusions;
    std::vector<std::string> inRange;
    for (std::size_t axis = 0; axis < rule.axes.size(); ++axis) {
        if (choice.multiples[axis] > 1) {
            exclusions.push_back(
                fmt::format("(tutti_modulo(&tutti_ok, tutti_sizes[{}], {}.0) != 0)", axis, choice.multiples[axis]));
        }
        const auto [least, most] =
            std::ranges::minmax(listOf(rule.tunedSizes, [&](const auto& size) { return size[axis]; }));
        inRange.push_back(fmt::format("tutti_sizes[{0}] >= {1}.0 && tutti_sizes[{0}] <= {2}.0", axis, least, most));
    }
    if (choice.onlyTunedSizes) {
        exclusions.push_back("!(" + isOneOfTunedSizes(rule) + ")");
    }
    std::string text = fmt::format("    case {}:\n", number);
    for (const std::string& exclusion : exclusions) {
        text += fmt::format("        if (0 != {}) return 0;\n",
                            exclusion.starts_with('!') ? "(" + exclusion + ")" : exclusion);
    }
    const std::vector<LaunchInC::Step>& steps = choice.launch.steps;
    for (std::size_t place = 0; place < steps.size(); ++place) {
        text += place == 0 ? launchAssignments("", steps[place]) : "";
        text += context.hasSteps ? launchAssignments(fmt::format("steps[{}].", place), steps[place]) : "";
    }
    for (const auto& [name, length] : choice.launch.lengths) {
        text += fmt::format("        tutti_config->lengths.{} = tutti_whole(&tutti_ok, {});\n",
                            context.lengths.nameInC(name), length);
    }
    return text +
           fmt::format("        tutti_config->verified = tutti_config->verified && ({});\n        return tutti_ok;\n",
                       choice.checkedAt.empty() ? isOneOfTunedSizes(rule) : join(inRange, " && "));
}

std::string devicePart(const RuleContext& context, const SizeRule& rule, std::size_t first) {
    const DeviceInfo& device = rule.choices.front().winner.experiment.device;
    const auto argument = [&](const std::string& name) { return "size_" + context.size.nameInC(name); };
    std::string tests;
    for (const NamedValue& fixed : rule.fixed) {
        const std::string value = context.size.literal(fixed);
        tests += value.starts_with('"') ? fmt::format(" && tutti_matches({}, {})", argument(fixed.name), value)
                                        : fmt::format(" && {} == {}", argument(fixed.name), value);
    }
    for (const std::string& axis : rule.axes) {
        tests += fmt::format(" && {} > 0", argument(axis));
    }
    return fmt::format(
        fmt::runtime(deviceText), fmt::arg("name", context.name), fmt::arg("backend", stringLiteral(device.backend)),
        fmt::arg("device", stringLiteral(device.name)), fmt::arg("tests", tests),
        fmt::arg("sizes",
                 join(listOf(rule.axes, [&](const std::string& axis) { return "(double)" + argument(axis); }), ", ")),
        fmt::arg("first", first), fmt::arg("end", first + rule.choices.size()),
        fmt::arg("rows", rule.tunedSizes.size()), fmt::arg("axes", rule.axes.size()),
        fmt::arg("choices", rule.choices.size()), fmt::arg("units", unitsOf(rule)));
}

std::string constantsOfChoice(const RuleContext& context, const Winner& winner, std::size_t number) {
    constexpr std::array types{"bool", "long long", "double", "const char*"}; // In the order of Value's alternatives.
    std::string members;
    for (const NamedValue& parameter : withNames(winner.experiment.parameters, winner.result.configuration)) {
        const auto* text = std::get_if<std::string>(&parameter.value);
        members += fmt::format("    static constexpr {} {} = {};\n", types.at(parameter.value.index()),
                               context.parameters.nameInC(parameter.name),
                               text != nullptr ? stringLiteral(*text) : toText(parameter.value));
    }
    return fmt::format("template <> struct {}_choice<{}> {{\n{}}};\n", context.name, number, members);
}

} // namespace

std::string ruleInC(const RuleContext& context) {
    if (context.rules.empty()) {
        return {};
    }
    std::string cases;
    std::string tables;
    std::string devices;
    std::string constants;
    std::string calls;
    std::size_t number = 0;
    for (const SizeRule* rule : context.rules) {
        tables += costTable(context.name, *rule, number);
        devices += devicePart(context, *rule, number);
        for (const SizeRule::Choice& choice : rule->choices) {
            cases += caseFor(context, *rule, choice, number);
            constants += constantsOfChoice(context, choice.winner, number);
            calls += fmt::format("    case {0}: tutti_launch({1}_choice<{0}>(), tutti_config); return true;\n",
                                 number++, context.name);
        }
    }
    return fmt::format(
        fmt::runtime(ruleText), fmt::arg("name", context.name),
        fmt::arg("helpers", std::string(cTranslationHelpers) + ruleHelpers), fmt::arg("rows", context.choiceRows),
        fmt::arg("cases", cases), fmt::arg("tables", tables),
        fmt::arg("size_arguments", context.size.each(", {type} size_{name}")),
        fmt::arg("size_names", context.size.each(", size_{name}")),
        fmt::arg("size_assignments",
                 context.size.each("    if (tutti_best >= 0) tutti_config->size.{name} = size_{name};\n")),
        fmt::arg("devices", devices), fmt::arg("constants", constants), fmt::arg("calls", calls));
}

} // namespace tutti
