#include "online/problem.h"

#include "core/hash.h"
#include "core/text.h"
#include "online/result_saver.h"
#include "space/interpretation.h"
#include "space/survey.h"
#include "tune/strategy_plugins.h"
#include "worker/discovery.h"

#include <algorithm>

namespace tutti::online {
namespace {

DeviceInfo deviceFor(const Setup& setup) {
    std::string id = setup.options.device;
    if (const auto kernel = std::ranges::find_if(setup.codes, &Code::onGpu);
        id.empty() && kernel != setup.codes.end()) {
        id = languageOfFile(kernel->file) == Language::Hip ? "hip:0" : "cuda:0";
    }
    if (id.empty()) {
        return hostDevice(CompilerIs::Optional);
    }
    if (id.find(':') != std::string::npos) {
        return findDevice(id);
    }
    DeviceInfo preset = presetDevice(id);
    if (std::ranges::any_of(setup.codes, &Code::onGpu)) {
        preset.compiler = findBackend(preset.backend).instance().compilerOf(preset);
    }
    return preset;
}

/// The space, and its text's hash.
std::pair<Space, std::string> spaceOf(const Setup& setup, const Experiment& experiment) {
    SpaceOptions options{setup.constants};
    for (const NamedValues& constants : {constantsOf(experiment.device), experiment.size}) {
        for (const NamedValue& constant : constants) {
            options.surroundings[constant.name] = [constant] { return constant.value; };
        }
    }
    if (setup.spaceFile) {
        const std::string text = readFile(*setup.spaceFile, Space::maxFileBytes);
        return {Space(text, *setup.spaceFile, options), contentHash(text)};
    }
    if (setup.outline.parameters.empty()) {
        throw Misuse(TUTTI_OUT_OF_ORDER,
                     "there is nothing to tune: add a parameter, or load a space, before the start");
    }
    Json texts = Json::array();
    for (const auto* entries : {&setup.outline.parameters, &setup.outline.requirements}) {
        std::ranges::for_each(*entries, [&](const auto& entry) { texts.push_back(entry.name + '=' + entry.text); });
    }
    return {Space(setup.outline, setup.name, options), contentHash(dumpJson(texts))};
}

std::optional<Configuration> defaultOf(const Space& space, const std::string& text) {
    if (trimmed(text).empty()) {
        return std::nullopt;
    }
    checkSettings(Setting::parseAll(text), space.parameters(), {"the option default"});
    std::optional<Configuration> configuration = completed(space, Setting::valuesOf(text));
    const std::vector<Exclusion> reasons =
        configuration ? exclusionsOf(space, *configuration) : std::vector<Exclusion>();
    if (!configuration || !reasons.empty()) {
        throw Error::badInput("it is not a valid configuration" + (reasons.empty() ? "" : ": " + reasons.front().text),
                              {"the option default"});
    }
    return configuration;
}

} // namespace

Problem::Problem(const Setup& setup, std::size_t ranks)
    : experiment_{.project = setup.name, .kernel = setup.name, .device = deviceFor(setup)} {
    const Options& options = setup.options;
    const std::string strategy = !options.strategy.empty() ? options.strategy : ranks > 1 ? "pro" : "auto";
    strategy_ = resolveStrategy(
        strategy, options.plugin.empty() ? std::vector<Path>() : std::vector{setup.folder / options.plugin}, {});

    for (const Setting& constant : setup.constants) {
        experiment_.size.push_back({constant.name, constant.single()});
    }
    std::ranges::sort(experiment_.size, {}, &NamedValue::name);
    auto [space, hash] = spaceOf(setup, experiment_);
    const Enumerator enumerator(space_.emplace(std::move(space)));
    warnings_ = enumerator.warnings();

    const bool exhaustive = lowerCase(strategy) == "exhaustive";
    const std::optional<std::size_t> budget = options.budget > 0 ? std::optional(options.budget)
                                              : exhaustive       ? std::nullopt
                                                           : std::optional(std::max<std::size_t>(100, 25 * ranks));
    const std::optional<Configuration> wanted = defaultOf(*space_, options.defaults);
    const SearchTable& made = table_.emplace(makeSearchTable(enumerator, {budget, exhaustive, options.seed, wanted}));
    if (made.table.size() == 0) {
        throw Error::badInput(made.whole.exact ? "no configuration is valid: " + whyEmpty(enumerator)
                                               : "sampling found no valid configuration; narrow its ranges",
                              {space_->file()});
    }
    default_ = wanted ? table().find(*wanted).value_or(0) : 0;

    experiment_.parameters = space_->parameters();
    experiment_.conditions = {
        {"online", {{"space_hash", hash}, {"ranks", ranks}, {"samples", options.samples}, {"warmup", options.warmup}}}};
    experiment_.search = {strategy, budget.value_or(made.table.size()), options.seed, made.whole};
    if (const std::optional<double> seconds = options.unitSeconds) {
        experiment_.conditions["online"]["unit_seconds"] = *seconds;
    } else {
        experiment_.search.goal.objectives = {{costColumn}};
    }
}

std::optional<Row> Problem::find(const NamedValues& values) {
    Configuration configuration;
    for (const std::string& parameter : experiment_.parameters) {
        const Value* value = findValue(values, parameter);
        if (value == nullptr) {
            return std::nullopt;
        }
        configuration.push_back(*value);
    }
    return table().find(configuration);
}

} // namespace tutti::online
