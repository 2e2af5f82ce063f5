#include "store/formats/json_import.h"

#include "core/run_control.h"
#include "core/text.h"
#include "store/column_names.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {

namespace dom = simdjson::dom;

double numberIn(JsonField field, double otherwise) {
    double number = 0;
    if (std::string_view text; field.get(text) == simdjson::SUCCESS) {
        return toNumber(valueFromText(text)).value_or(otherwise);
    }
    return field.get(number) == simdjson::SUCCESS ? number : otherwise;
}

std::string_view textIn(JsonField field) {
    std::string_view text;
    return field.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

std::vector<double> samplesIn(JsonField field, double perSecond) {
    std::vector<double> samples;
    forEachIn(field, [&](dom::element item) {
        if (const double time = numberIn(item.is_array() ? item.at(1) : JsonField(dom::element(item))); time > 0) {
            samples.push_back(inMilliseconds(time, perSecond));
        }
    });
    return samples;
}

std::string textUnder(const Json& object, const char* key) {
    const Json value = object.is_object() ? object.value(key, Json()) : Json();
    return value.is_string() ? value.get<std::string>() : value.is_null() ? "" : dumpJson(value);
}

double perSecondOf(const std::string& unit, double usual) {
    const auto known = unit.empty() ? usual : unitsPerSecond(unit);
    return known ? *known : throw Error::badInput(fmt::format("'{}' is no known unit of time", abridged(unit, 40)));
}

JsonImport::Settings settingsUnder(dom::object entry, const char* key) {
    dom::object members;
    if (entry[key].get(members) != simdjson::SUCCESS) {
        throw Error::badInput(fmt::format(R"(this result has no "{}" object)", key));
    }
    JsonImport::Settings settings;
    for (const auto [name, value] : members) {
        settings.emplace_back(name, valueOf(value));
    }
    return settings;
}

JsonImport::JsonImport(std::string& text, const Path& file, const ImportOptions& options, std::string_view key)
    : entries_(text, file), file_(file), options_(options), sets_(file) {
    if (entries_.key() != key) {
        throw Error::badInput(R"(it holds no results: a Kernel Tuner cache has the key "cache", T4 and CLBlast have )"
                              R"("results", KTT has "Results", and NVBench has "benchmarks")");
    }
}

ImportedResults JsonImport::read(const std::function<void(dom::object)>& take) {
    for (std::size_t entry = 0; entry < entries_.size(); ++entry) {
        throwIfStopped(options_.stop);
        try {
            take(entries_.parse(entry));
        } catch (const Error& error) {
            throw Error::badInput(error.cause(), entries_.placeOf(entry));
        }
    }
    ImportedResults results;
    if (const auto cut = entries_.cutEntry()) {
        results.warnings.push_back({*cut, "the file ends within this result, which is left out"});
    }
    sets_.finishInto(results);
    adoptObjectives(results);
    return results;
}

// No format says which way an objective was to go. Kernel Tuner tells that from the name too.
void JsonImport::adoptObjectives(ImportedResults& results) const {
    const auto doubt = [&](const std::string& name, const std::string& trouble) {
        if (!options_.hasObjective) {
            results.warnings.push_back(
                {Location{file_}, fmt::format("it was tuned for '{}', {}", abridged(name, 60), trouble)});
        }
    };
    Goal goal{.objectives = {}};
    for (const std::string& name : std::span(objectives).first(std::min(objectives.size(), Goal::maxObjectives))) {
        const auto hasIt = [&](const ResultSet& set) { return set.metric(name) != nullptr; };
        const std::optional<bool> high = isBetterHigh(name);
        if (std::ranges::none_of(results.sets, hasIt)) {
            doubt(name, "which no result has");
        } else if (!high) {
            doubt(name, fmt::format("and does not say whether that is to be low or high. So that is not applied: make "
                                    "min:{0} or max:{0} the objective",
                                    abridged(name, 60)));
        } else {
            goal.objectives.push_back({name, *high});
        }
    }
    for (ResultSet& set : results.sets) {
        set.goal = set.applicable(goal);
    }
}

ResultSet::Builder& JsonImport::configure(const Settings& settings) {
    const auto [known, isNew] = parameters_.try_emplace(subject);
    std::vector<std::string>& names = known->second;
    if (isNew) {
        for (const auto& setting : settings) {
            names.emplace_back(setting.first);
        }
    }
    ResultSet::Builder& set = sets_.builderFor(subject, names);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const bool inOrder = i < settings.size() && settings[i].first == names[i];
        const auto found = inOrder ? settings.begin() + static_cast<std::ptrdiff_t>(i)
                                   : std::ranges::find(settings, names[i], &Settings::value_type::first);
        if (found == settings.end()) {
            throw Error::badInput(fmt::format("this result has no value for '{}'", names[i]));
        }
        set.set(i, found->second);
    }
    if (settings.size() != names.size()) {
        throw Error::badInput("this result has parameters that the first one lacks, which has " + join(names, ", "));
    }
    return set;
}

void JsonImport::noteTuning(ResultSet::Builder& set, double milliseconds) {
    if (milliseconds > 0) {
        set.measure(set.metric(tuningColumn), milliseconds);
    }
}

} // namespace tutti
