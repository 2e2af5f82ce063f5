// Kernel Tuner's caches, T4 results and KTT's output.
#include "core/run_control.h"
#include "core/text.h"
#include "store/formats/json_entries.h"
#include "store/formats/readers.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <numeric>

namespace tutti {
namespace {

namespace dom = simdjson::dom;
using Field = simdjson::simdjson_result<dom::element>;

double numberIn(Field field, double otherwise = NAN) {
    double number = 0;
    if (std::string_view text; field.get(text) == simdjson::SUCCESS) {
        return toNumber(valueFromText(text)).value_or(otherwise);
    }
    return field.get(number) == simdjson::SUCCESS ? number : otherwise;
}

std::string_view textIn(Field field) {
    std::string_view text;
    return field.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

template <typename Visit>
void forEachIn(Field field, Visit visit) {
    if (dom::array items; field.get(items) == simdjson::SUCCESS) {
        for (dom::element item : items) {
            visit(item);
        }
    }
}

/// Some of Kernel Tuner's are pairs of a status and a time.
std::vector<double> samplesIn(Field field, double perSecond) {
    std::vector<double> samples;
    forEachIn(field, [&](dom::element item) {
        if (const double time = numberIn(item.is_array() ? item.at(1) : Field(dom::element(item))); time > 0) {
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

class JsonImport {
public:
    JsonImport(std::string& text, const Path& file, const ImportOptions& options)
        : entries_(text, file), header_(entries_.header()), file_(file), options_(options), sets_(file) {}

    ImportedResults read() {
        const auto readEntry = entries_.key() == "cache"     ? startKernelTuner()
                               : entries_.key() == "results" ? startT4()
                               : entries_.key() == "Results"
                                   ? startKtt()
                                   : throw Error::badInput(R"(it holds no results: a Kernel Tuner cache has the key )"
                                                           R"("cache", T4 has "results", and KTT has "Results")");
        for (entry_ = 0; entry_ < entries_.size(); ++entry_) {
            throwIfStopped(options_.stop);
            try {
                (this->*readEntry)(entries_.parse(entry_));
            } catch (const Error& error) {
                throw Error::badInput(error.cause(), entries_.placeOf(entry_));
            }
        }
        ImportedResults results;
        if (const auto cut = entries_.cutEntry()) {
            results.warnings.push_back({*cut, "the file ends within this result, which is left out"});
        }
        if (const std::string aim = textUnder(header_, "objective");
            !cacheKeys_.empty() && !aim.empty() && aim != "time") {
            results.warnings.push_back({{file_},
                                        fmt::format("it was tuned for '{}', and does not say whether that is to be low "
                                                    "or high; choose it as the objective, or the winner is the fastest",
                                                    abridged(aim, 60))});
        }
        sets_.finishInto(results);
        restoreOwnKeys(results);
        return results;
    }

private:
    using EntryReader = void (JsonImport::*)(dom::object);
    using Settings = std::vector<std::pair<std::string_view, dom::element>>;

    EntryReader startKernelTuner() {
        const Json keys = header_.value("tune_params_keys", Json());
        if (!keys.is_array() || !std::ranges::all_of(keys, &Json::is_string)) {
            throw Error::badInput(R"(a Kernel Tuner cache needs "tune_params_keys", a list of its parameters)");
        }
        cacheKeys_ = keys;
        std::string size = textUnder(header_, "problem_size");
        std::erase_if(size, [](char letter) { return letter == '[' || letter == ']' || letter == '"'; });
        std::ranges::replace(size, ',', 'x');
        subject_ = {textUnder(header_, "kernel_name"), "", textUnder(header_, "device_name"), size};
        return &JsonImport::readKernelTuner;
    }

    void readKernelTuner(dom::object entry) {
        ResultSet::Builder& set = sets_.builderFor(subject_, [this] { return cacheKeys_; });
        std::vector<bool> given(cacheKeys_.size());
        Status status = Status::Ok;
        double tuning = 0;
        bool timed = false;
        bool measured = false;
        for (const auto [key, element] : entry) {
            const Field field{dom::element(element)};
            if (const auto place = std::ranges::find(cacheKeys_, key); place != cacheKeys_.end()) {
                set.set(place - cacheKeys_.begin(), valueOf(element));
                given[place - cacheKeys_.begin()] = true;
            } else if (key == "time") {
                timed = true;
                set.measure(0, numberIn(field));
                status = statusCalled(textIn(field)).value_or(status);
            } else if (textIn(field).ends_with("Config")) { // A failure stands under the objective's name.
                status = statusCalled(textIn(field)).value_or(Status::RuntimeError);
            } else if (key == "times" && options_.withSamples) {
                set.setSamples(samplesIn(field, 1e3));
            } else if (key == "compile_time" || key == "verification_time" || key == "benchmark_time") {
                tuning += numberIn(field, 0);
            } else if (element.is_number() && key != "strategy_time" && key != "framework_time") {
                set.measure(set.metric(key), numberIn(field));
                measured = true;
            }
        }
        if (const auto missing = std::ranges::find(given, false); missing != given.end()) {
            throw Error::badInput(
                fmt::format("this result has no value for '{}'", cacheKeys_[missing - given.begin()]));
        }
        noteTuning(set, tuning);
        set.endRow(status, entry_, timed || !measured);
    }

    EntryReader startT4() {
        const Json metadata = header_.value("metadata", Json());
        perSecond_ = perSecondOf(textUnder(metadata, "timeunit"), 1e3);
        subject_ = {textUnder(metadata, "kernel"), textUnder(metadata, "device"), textUnder(metadata, "device_name"),
                    textUnder(metadata, "size")};
        return &JsonImport::readT4;
    }

    /// Those that exportT4() adds. They stand only if they still fit the results.
    void restoreOwnKeys(ImportedResults& results) const try {
        const Json all = header_.value(Json::json_pointer("/metadata/tutti_experiments"), Json::array());
        for (std::size_t i = 0; i < results.sets.size() && all.size() == results.sets.size(); ++i) {
            ResultSet& set = results.sets[i];
            const Json& own = all.at(i);
            set.goal = set.applicable(goalFromJson(own.at("goal")));
            if (!own.at("verified").is_null()) {
                const Json against = own.value("verified_against", Json());
                set.verification = {own.at("verified").get<bool>(),
                                    againstNamed(against.is_string() ? against.get<std::string>() : "")};
            }
            if (own.at("default").is_number_unsigned() && own.at("default").get<std::size_t>() < set.size()) {
                set.defaultRow = own.at("default").get<Row>();
            }
        }
    } catch (const Json::exception&) {
        results.warnings.push_back({{file_}, R"(its "tutti_experiments" cannot be read, and are left out)"});
    }

    void readT4(dom::object entry) {
        dom::object configuration;
        if (entry["configuration"].get(configuration) != simdjson::SUCCESS) {
            throw Error::badInput(R"(this result has no "configuration" object)");
        }
        if (Field own = entry["experiment"]; own.is_object()) {
            subject_ = {std::string(textIn(own["kernel"])), std::string(textIn(own["device"])),
                        std::string(textIn(own["device_name"])), std::string(textIn(own["size"]))};
        }
        Settings settings;
        for (const auto [name, value] : configuration) {
            settings.emplace_back(name, value);
        }
        ResultSet::Builder& set = configure(settings);

        Field times = entry["times"];
        const std::vector<double> samples = samplesIn(times["runtimes"], perSecond_);
        const double running = std::reduce(samples.begin(), samples.end());
        const double preparing =
            numberIn(times["compilation_time"], numberIn(times["compilation"], 0)) + numberIn(times["validation"], 0);
        noteTuning(set, preparing > 0 ? inMilliseconds(preparing, perSecond_) + running : 0);
        bool timed = false;
        bool measured = false;
        forEachIn(entry["measurements"], [&](dom::element measurement) {
            const std::string_view name = textIn(measurement["name"]);
            const double value = numberIn(measurement["value"]);
            if (lowerCase(std::string(name)) == "time" || name == timeColumn) {
                const std::string unit(textIn(measurement["unit"]));
                set.measure(0, inMilliseconds(value, perSecondOf(unit, name == timeColumn ? 1e3 : perSecond_)));
                timed = true;
            } else if (!name.empty() && !std::isnan(value)) {
                set.measure(set.metric(name), value);
                measured = true;
            }
        });
        if (!timed && !measured) { // The schema lets samples stand alone.
            set.measure(0, running / static_cast<double>(samples.size()));
        }
        if (options_.withSamples) {
            set.setSamples(samples);
        }
        const std::string_view invalidity = textIn(entry["invalidity"]);
        Status status = invalidity.empty() ? Status::Ok : statusCalled(invalidity).value_or(Status::RuntimeError);
        status = status == Status::Ok && numberIn(entry["correctness"]) == 0 ? Status::WrongResult : status;
        set.endRow(status, entry_, timed || !measured);
    }

    EntryReader startKtt() {
        const Json metadata = header_.value("Metadata", Json());
        perSecond_ = perSecondOf(textUnder(metadata, "TimeUnit"), 1e3);
        subject_.deviceName = textUnder(metadata, "Device");
        return &JsonImport::readKtt;
    }

    void readKtt(dom::object entry) {
        if (!entry["Configuration"].is_array()) {
            throw Error::badInput(R"(this result has no "Configuration" list)");
        }
        Settings settings;
        forEachIn(entry["Configuration"], [&](dom::element pair) {
            if (pair["Value"].get(settings.emplace_back(textIn(pair["Name"]), pair).second) != simdjson::SUCCESS) {
                throw Error::badInput(R"(a parameter of this result has no "Value")");
            }
        });
        if (const std::string_view kernel = textIn(entry["KernelName"]); !kernel.empty()) {
            subject_.kernel = kernel;
        }
        ResultSet::Builder& set = configure(settings);
        const double time = numberIn(entry["TotalDuration"]);
        set.measure(0, inMilliseconds(time, perSecond_));
        noteTuning(set, inMilliseconds(time + numberIn(entry["TotalOverhead"]), perSecond_));
        Field launch = entry["ComputationResults"].at(0);
        set.measure(set.metric("registers"), numberIn(launch["CompilationData"]["RegistersCount"]));
        set.measure(set.metric("shared_bytes"), numberIn(launch["CompilationData"]["LocalMemorySize"]));
        forEachIn(launch["ProfilingData"]["Counters"], [&](dom::element counter) {
            set.measure(set.metric(textIn(counter["Name"])), numberIn(counter["Value"]));
        });
        set.endRow(statusCalled(textIn(entry["Status"])).value_or(Status::RuntimeError), entry_);
    }

    /// Starts a row of the current subject, whose parameters are those of its first.
    ResultSet::Builder& configure(const Settings& settings) {
        std::vector<std::string>& names = parameters_[subject_];
        ResultSet::Builder& set = sets_.builderFor(subject_, [&] {
            for (const auto& setting : settings) {
                names.emplace_back(setting.first);
            }
            return names;
        });
        for (std::size_t i = 0; i < names.size(); ++i) {
            const bool inOrder = i < settings.size() && settings[i].first == names[i];
            const auto found = inOrder ? settings.begin() + static_cast<std::ptrdiff_t>(i)
                                       : std::ranges::find(settings, names[i], &Settings::value_type::first);
            if (found == settings.end()) {
                throw Error::badInput(fmt::format("this result has no value for '{}'", names[i]));
            }
            set.set(i, valueOf(found->second));
        }
        if (settings.size() != names.size()) {
            throw Error::badInput("this result has parameters that the first one lacks, which has " +
                                  join(names, ", "));
        }
        return set;
    }

    static void noteTuning(ResultSet::Builder& set, double milliseconds) {
        if (milliseconds > 0) {
            set.measure(set.metric(tuningColumn), milliseconds);
        }
    }

    JsonEntries entries_;
    const Json& header_;
    Path file_;
    const ImportOptions& options_;
    SetCollector sets_;
    Subject subject_;
    std::size_t entry_ = 0;
    double perSecond_ = 1e3;
    std::vector<std::string> cacheKeys_;
    std::map<Subject, std::vector<std::string>> parameters_;
};

} // namespace

ImportedResults readJsonResults(std::string& text, const Path& file, const ImportOptions& options) try {
    return JsonImport(text, file, options).read();
} catch (const Error& error) {
    throw Error(error.kind(), {file, error.where().line, error.where().column}, error.cause());
}

} // namespace tutti
