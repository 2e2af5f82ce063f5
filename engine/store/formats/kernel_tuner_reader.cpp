// Kernel Tuner's caches.
#include "core/lists.h"
#include "store/formats/json_import.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

void readCacheEntry(JsonImport& import, const std::vector<std::string>& parameters, simdjson::dom::object entry) {
    JsonImport::Settings settings;
    for (const std::string& name : parameters) {
        simdjson::dom::element value;
        if (entry[name].get(value) != simdjson::SUCCESS) {
            throw Error::badInput(fmt::format("this result has no value for '{}'", name));
        }
        settings.emplace_back(name, valueOf(value));
    }
    ResultSet::Builder& set = import.configure(settings);
    Status status = Status::Ok;
    double tuning = 0;
    bool timed = false;
    bool measured = false;
    for (const auto [key, element] : entry) {
        const JsonField field{simdjson::dom::element(element)};
        if (contains(parameters, key)) {
            continue;
        }
        if (key == "time") {
            timed = true;
            set.measure(0, numberIn(field));
            status = statusCalled(textIn(field)).value_or(status);
        } else if (textIn(field).ends_with("Config")) { // A failure stands under the objective's name, or "__error__".
            status = statusCalled(textIn(field)).value_or(Status::RuntimeError);
        } else if (key == "times" && import.options().withSamples) {
            set.setSamples(samplesIn(field, 1e3));
        } else if (key == "compile_time" || key == "verification_time" || key == "benchmark_time") {
            tuning += numberIn(field, 0);
        } else if (element.is_number() && key != "strategy_time" && key != "framework_time") {
            set.measure(set.metric(key), numberIn(field));
            measured = true;
        }
    }
    JsonImport::noteTuning(set, tuning);
    import.endRow(set, status, timed || !measured);
}

} // namespace

ImportedResults readKernelTunerResults(std::string& text, const Path& file, const ImportOptions& options) {
    JsonImport import(text, file, options, "cache");
    const Json& header = import.header();
    const Json keys = header.value("tune_params_keys", Json());
    if (!keys.is_array() || !std::ranges::all_of(keys, &Json::is_string)) {
        throw Error::badInput(R"(a Kernel Tuner cache needs "tune_params_keys", a list of its parameters)");
    }
    std::string size = textUnder(header, "problem_size");
    std::erase_if(size, [](char letter) { return letter == '[' || letter == ']' || letter == '"'; });
    std::ranges::replace(size, ',', 'x');
    import.subject = {textUnder(header, "kernel_name"), "", textUnder(header, "device_name"), size};
    for (const Json& name : header.value("objective", Json())) { // One name, or a list since version 1.5.
        if (name.is_string()) {
            import.objectives.push_back(name == "time" ? timeColumn : name.get<std::string>());
        }
    }
    const std::vector<std::string> parameters = keys;
    return import.read([&](simdjson::dom::object entry) { readCacheEntry(import, parameters, entry); });
}

} // namespace tutti
