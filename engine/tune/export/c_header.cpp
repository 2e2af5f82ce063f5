// Writes winners as a header that is both C99 and C++11, and usable at compile time from C++14.
#include "tune/export/formats.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/file_kind.h"
#include "tune/export/c_rule.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace tutti {
namespace {

constexpr const char* prelude = R"(/* Tuned configurations, written by Tutti. Export again rather than edit. */
#pragma once

#ifndef TUTTI_CONSTEXPR
#if defined(__cplusplus) && __cplusplus >= 201402L
#define TUTTI_CONSTEXPR constexpr
#else
#define TUTTI_CONSTEXPR
#endif

/* A null `tutti_wanted` matches anything. */
static inline TUTTI_CONSTEXPR int tutti_matches(const char* tutti_wanted, const char* tutti_text) {
    while (tutti_wanted && *tutti_wanted && *tutti_wanted == *tutti_text) {
        ++tutti_wanted, ++tutti_text;
    }
    return !tutti_wanted || *tutti_wanted == *tutti_text;
}
#endif
)";

static_assert(std::string_view(prelude).starts_with(exportedHeaderSignature));

constexpr const char* kernelText = R"(
/* The names may be macros of the kernel, so they are put aside here. */
{hide}
typedef struct {name}_config {{
    const char* backend; /* "cuda", "hip", "opencl" or "openmp" */
    const char* device;  /* Its name, as the driver gives it. */
    struct {{ {size_members}}} size;
    struct {{ {parameter_members}}} parameters;
    const char* function;
    const char* flags; /* For the compiler, as a shell would take them. */
    unsigned long grid[3];  /* In blocks. */
    unsigned long block[3]; /* In threads. */
    unsigned long shared_bytes;
    double time_ms;
    int verified;{step_members}
}} {name}_config;

/* The winner for each device and size, and then each device's common configuration. */
static TUTTI_CONSTEXPR const {name}_config {name}_configs[] = {{
{rows}}};

/* The winner for exactly this size, or null: no other size has been checked. A null backend or device matches any. */
static inline TUTTI_CONSTEXPR const {name}_config* {name}_lookup(const char* backend, const char* device{size_arguments}) {{
    for (const {name}_config* row = {name}_configs; row != {name}_configs + {winners}; ++row) {{
        if (tutti_matches(backend, row->backend) && tutti_matches(device, row->device){size_tests}) {{
            return row;
        }}
    }}
    return 0;
}}

/* One configuration that has run correctly on every size above, or null. What varies with the size is zero in it. */
static inline TUTTI_CONSTEXPR const {name}_config* {name}_common(const char* backend, const char* device) {{
    for (const {name}_config* row = {name}_configs + {winners}; row != {name}_configs + {all}; ++row) {{
        if (tutti_matches(backend, row->backend) && tutti_matches(device, row->device)) {{
            return row;
        }}
    }}
    return 0;
}}
{rule}
{restore})";

constexpr const char* stepMembers = R"(
    /* All the launches, in order. The members above describe the first. `arguments` has names between commas,
       or is empty for a single launch that takes all the kernel's arguments in order. */
    int step_count;
    struct {{
        const char* function;
        const char* arguments;
        unsigned long grid[3];
        unsigned long block[3];
        unsigned long shared_bytes;
        unsigned long cluster[3]; /* In blocks. Zeros for none. */
        int cooperative;
    }} steps[{most_steps}];
    /* In elements, of scratch and of the buffers that depend on the parameters. */
    struct {{ {length_members}}} lengths;)";

std::string triple(std::vector<std::size_t> extent) {
    extent.resize(3, extent.empty() ? 0 : 1);
    return fmt::format("{{{}}}", fmt::join(extent, ", "));
}

/// The values of stepMembers. Room for `mostSteps` is filled up with empty ones.
std::string stepValues(const VariantRecord& variant, std::size_t mostSteps, const Members& lengths) {
    std::vector<StepRecord> steps = variant.steps;
    if (steps.empty() && !variant.function.empty()) {
        steps.push_back({variant.function, {}, variant.grid, variant.block, variant.sharedBytes});
    }
    const std::size_t count = steps.size();
    steps.resize(mostSteps);
    std::vector<std::string> texts;
    texts.reserve(steps.size());
    for (const StepRecord& step : steps) {
        texts.push_back(fmt::format("{{{}, {}, {}, {}, {}, {}, {:d}}}", stringLiteral(step.function),
                                    stringLiteral(join(step.arguments, ",")), triple(step.grid), triple(step.block),
                                    step.sharedBytes, triple(step.cluster), step.cooperative));
    }
    return fmt::format(",\n     {}, {{{}}},\n     {}", count, join(texts, ",\n         "),
                       lengths.initializer(variant.lengths));
}

std::string kernelPart(const std::string& name, const std::vector<const DeviceWinners*>& devices) {
    std::vector<const Winner*> rows;
    for (const DeviceWinners* device : devices) {
        std::ranges::transform(device->sizes, std::back_inserter(rows), [](const Winner& winner) { return &winner; });
    }
    const std::size_t winners = rows.size();
    for (const DeviceWinners* device : devices) {
        if (device->common || device->sizes.size() == 1) {
            rows.push_back(device->common ? &*device->common : device->sizes.data());
        }
    }
    const std::size_t commons = rows.size();
    std::vector<const SizeRule*> rules;
    for (const DeviceWinners* device : devices) {
        if (device->rule) {
            rules.push_back(&*device->rule);
            append(rows, listOf(device->rule->choices, [](const SizeRule::Choice& choice) { return &choice.winner; }));
        }
    }
    Members size;
    Members parameters;
    Members lengths;
    std::size_t mostSteps = 0;
    for (const Winner* row : rows) {
        lengths.add(row->result.variant.lengths);
        mostSteps = std::max(mostSteps, row->result.variant.steps.size());
        size.add(row->experiment.size);
        parameters.add(withNames(row->experiment.parameters, row->result.configuration));
    }
    for (const SizeRule* rule : rules) {
        for (const SizeRule::Choice& choice : rule->choices) {
            lengths.add(listOf(choice.launch.lengths, [](const auto& one) { return NamedValue{one.first, 0L}; }));
        }
    }
    std::string table;
    std::string choices;
    for (std::size_t place = 0; place < rows.size(); ++place) {
        const Winner* row = rows[place];
        const VariantRecord& variant = row->result.variant;
        (place < commons ? table : choices) +=
            fmt::format("    {{{}, {}, {}, {},\n     {}, {},\n     {}, {}, {}, {}, {:d}{}}}, /* {} */\n",
                        stringLiteral(row->experiment.device.backend), stringLiteral(row->experiment.device.name),
                        size.initializer(row->experiment.size),
                        parameters.initializer(withNames(row->experiment.parameters, row->result.configuration)),
                        stringLiteral(variant.function), stringLiteral(shellLine(variant.flags)), triple(variant.grid),
                        triple(variant.block), variant.sharedBytes, toMilliseconds(row->result.timing.median),
                        row->verification.verified, mostSteps > 0 ? stepValues(variant, mostSteps, lengths) : "",
                        row->verification.describe());
    }
    const char* hide = "#pragma push_macro(\"{name}\")\n#undef {name}\n";
    const char* restore = "#pragma pop_macro(\"{name}\")\n";
    return fmt::format(
        fmt::runtime(kernelText), fmt::arg("name", name), fmt::arg("rows", table), fmt::arg("winners", winners),
        fmt::arg("all", commons),
        fmt::arg("rule", ruleInC({name, rules, choices, size, parameters, lengths, mostSteps > 0})),
        fmt::arg("size_members", size.declarations()), fmt::arg("parameter_members", parameters.declarations()),
        fmt::arg("size_arguments", size.each(", {type} size_{name}")), fmt::arg("size_tests", size.each(" && {test}")),
        fmt::arg("step_members", mostSteps > 0
                                     ? fmt::format(fmt::runtime(stepMembers), fmt::arg("most_steps", mostSteps),
                                                   fmt::arg("length_members", lengths.declarations()))
                                     : ""),
        fmt::arg("hide", size.each(hide) + parameters.each(hide) + lengths.each(hide)),
        fmt::arg("restore", lengths.each(restore) + parameters.each(restore) + size.each(restore)));
}

} // namespace

std::string winnersHeader(const std::vector<DeviceWinners>& all) {
    std::map<std::string, std::vector<const DeviceWinners*>> kernels;
    for (const DeviceWinners& device : all) {
        kernels[device.sizes.front().experiment.kernel].push_back(&device);
    }
    std::string text = prelude;
    std::set<std::string> names;
    for (const auto& [kernel, devices] : kernels) {
        std::string name = identifier(kernel.substr(0, kernel.find('<')));
        while (!names.insert(name).second) {
            name += '_';
        }
        text += kernelPart(name, devices);
    }
    return text;
}

} // namespace tutti
