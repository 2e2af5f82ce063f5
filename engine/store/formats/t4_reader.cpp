// T4 results, as Kernel Tuner, KTT and Tutti write them.
#include "core/lists.h"
#include "core/text.h"
#include "store/formats/json_import.h"

#include <numeric>

namespace tutti {
namespace {

std::string_view nameOfObjective(simdjson::dom::element objective) {
    return objective.is_string() ? std::string_view(objective) : std::string_view();
}

class T4Reader {
public:
    T4Reader(std::string& text, const Path& file, const ImportOptions& options)
        : import_(text, file, options, "results") {
        const Json metadata = import_.header().value("metadata", Json());
        if (const std::string unit = textUnder(metadata, "timeunit"); !unit.empty()) {
            statedPerSecond_ = perSecondOf(unit, 1e3);
        }
        import_.subject = {textUnder(metadata, "kernel"), textUnder(metadata, "device"),
                           textUnder(metadata, "device_name"), textUnder(metadata, "size")};
    }

    ImportedResults read() {
        ImportedResults results = import_.read([this](simdjson::dom::object entry) { take(entry); });
        restoreOwnKeys(results);
        return results;
    }

private:
    /// The measurement that is the kernel's time: the one called so, or else an objective that is given as a time.
    static std::string_view timeNameIn(simdjson::dom::object entry) {
        std::string_view named;
        std::string_view aimedAt;
        forEachIn(entry["measurements"], [&](simdjson::dom::element measurement) {
            const std::string_view name = textIn(measurement["name"]);
            if (lowerCase(std::string(name)) == "time" || name == timeColumn) {
                named = name;
            }
            bool isObjective = name == "TotalDuration"; // KTT's.
            forEachIn(entry["objectives"], [&](simdjson::dom::element objective) {
                isObjective = isObjective || nameOfObjective(objective) == name;
            });
            if (isObjective && aimedAt.empty() &&
                (name == "TotalDuration" || unitsPerSecond(std::string(textIn(measurement["unit"]))))) {
                aimedAt = name;
            }
        });
        return named.empty() ? aimedAt : named;
    }

    void noteObjectives(simdjson::dom::object entry, std::string_view timeName) {
        forEachIn(entry["objectives"], [&](simdjson::dom::element objective) {
            const std::string_view name = nameOfObjective(objective);
            import_.objectives.emplace_back(name == timeName || name == "time" ? timeColumn : name);
        });
    }

    static Status statusIn(simdjson::dom::object entry) {
        const std::string_view invalidity = textIn(entry["invalidity"]);
        const Status status = invalidity.empty() ? Status::Ok : statusCalled(invalidity).value_or(Status::RuntimeError);
        return status == Status::Ok && numberIn(entry["correctness"]) == 0 ? Status::WrongResult : status;
    }

    void take(simdjson::dom::object entry) {
        if (JsonField own = entry["experiment"]; own.is_object()) {
            import_.subject = {std::string(textIn(own["kernel"])), std::string(textIn(own["device"])),
                               std::string(textIn(own["device_name"])), std::string(textIn(own["size"]))};
        }
        ResultSet::Builder& set = import_.configure(settingsUnder(entry, "configuration"));
        const Status status = statusIn(entry);
        const std::string_view timeName = timeNameIn(entry);
        if (status == Status::Ok && import_.objectives.empty() && !import_.header().contains(ownKeys_)) {
            noteObjectives(entry, timeName);
        }
        double perSecond = statedPerSecond_.value_or(1e3); // Of "times".
        bool measured = false;
        forEachIn(entry["measurements"], [&](simdjson::dom::element measurement) {
            const std::string_view name = textIn(measurement["name"]);
            const double value = numberIn(measurement["value"]);
            if (!name.empty() && name == timeName) {
                const double own =
                    perSecondOf(std::string(textIn(measurement["unit"])), name == timeColumn ? 1e3 : perSecond);
                set.measure(0, inMilliseconds(value, own));
                perSecond = statedPerSecond_.value_or(own);
            } else if (!name.empty() && !std::isnan(value)) {
                set.measure(set.metric(name), value);
                measured = true;
            }
        });

        JsonField times = entry["times"];
        const std::vector<double> samples = samplesIn(times["runtimes"], perSecond);
        const double running = std::reduce(samples.begin(), samples.end());
        const double preparing =
            numberIn(times["compilation_time"], numberIn(times["compilation"], 0)) + numberIn(times["validation"], 0);
        JsonImport::noteTuning(set, preparing > 0 ? inMilliseconds(preparing, perSecond) + running : 0);
        // The schema lets samples stand alone.
        const bool bySamples =
            timeName.empty() && (!measured || (!samples.empty() && contains(import_.objectives, timeColumn)));
        if (bySamples) {
            set.measure(0, running / static_cast<double>(samples.size()));
        }
        if (import_.options().withSamples) {
            set.setSamples(samples);
        }
        import_.endRow(set, status, !timeName.empty() || bySamples);
    }

    /// Those that exportT4() adds. They stand only if they still fit the results.
    void restoreOwnKeys(ImportedResults& results) const try {
        const Json all = import_.header().value(ownKeys_, Json::array());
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
        results.warnings.push_back({{import_.file()}, R"(its "tutti_experiments" cannot be read, and are left out)"});
    }

    const Json::json_pointer ownKeys_{"/metadata/tutti_experiments"};
    JsonImport import_;
    std::optional<double> statedPerSecond_; ///< The file's own unit of time, if it gives one.
};

} // namespace

ImportedResults readT4Results(std::string& text, const Path& file, const ImportOptions& options) {
    return T4Reader(text, file, options).read();
}

} // namespace tutti
