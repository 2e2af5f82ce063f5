// NVBench's JSON. Each benchmark is a kernel, its axes are the parameters, and each of its states is a result.
#include "core/text.h"
#include "store/formats/json_import.h"

#include <fmt/format.h>

namespace tutti {
namespace {

class NvbenchReader {
public:
    NvbenchReader(std::string& text, const Path& file, const ImportOptions& options)
        : import_(text, file, options, "benchmarks") {
        for (const Json& device : import_.header().value("devices", Json())) {
            deviceNames_[textUnder(device, "id")] = textUnder(device, "name");
        }
    }

    ImportedResults read() {
        ImportedResults results = import_.read([this](simdjson::dom::object benchmark) {
            if (!benchmark["states"].is_array() && !benchmark["states"].is_null()) {
                throw Error::badInput(R"(this benchmark has no list of "states")");
            }
            import_.subject.kernel = textIn(benchmark["name"]);
            forEachIn(benchmark["states"], [this](simdjson::dom::element state) { takeState(state); });
        });
        if (skipped_ > 0) {
            results.warnings.push_back({Location{import_.file()}, "left out: " + counted(skipped_, "skipped state")});
        }
        return results;
    }

private:
    /// Numbers are written as strings, beside their type.
    JsonImport::Settings takeAxes(simdjson::dom::element state) {
        JsonImport::Settings settings;
        std::vector<std::string> size;
        forEachIn(state["axis_values"], [&](simdjson::dom::element axis) {
            const std::string_view name = textIn(axis["name"]);
            const std::string_view text = textIn(axis["value"]);
            if (isWorkloadAxis(name)) {
                size.push_back(fmt::format("{}={}", name, text));
            } else {
                settings.emplace_back(name, textIn(axis["type"]) == "string" ? Value(std::string(text))
                                                                             : valueFromText(text));
            }
        });
        import_.subject.size = join(size, " ");
        return settings;
    }

    static double summaryValue(simdjson::dom::element summary) {
        double value = NAN;
        forEachIn(summary["data"], [&](simdjson::dom::element datum) {
            if (textIn(datum["name"]) == "value") {
                value = numberIn(datum["value"]);
            }
        });
        return value;
    }

    void takeState(simdjson::dom::element state) {
        // A state whose benchmark threw is skipped too, and that is a failure.
        const bool threw = textIn(state["skip_reason"]).starts_with("Unexpected error");
        if (bool skipped = false; state["is_skipped"].get(skipped) == simdjson::SUCCESS && skipped && !threw) {
            ++skipped_;
            return;
        }
        const double device = numberIn(state["device"]);
        const std::string number = device >= 0 ? fmt::format("{}", device) : "";
        import_.subject.device = number.empty() ? "" : "cuda:" + number;
        import_.subject.deviceName = deviceNames_[number];
        ResultSet::Builder& set = import_.configure(takeAxes(state));

        constexpr std::array<std::string_view, 3> times{"nv/cold/time/gpu/mean", "nv/batch/time/gpu/mean",
                                                        "nv/cpu_only/time/cpu/mean"};
        std::size_t best = times.size();
        forEachIn(state["summaries"], [&](simdjson::dom::element summary) {
            const std::string_view tag = textIn(summary["tag"]);
            const std::size_t rank = std::ranges::find(times, tag) - times.begin();
            if (rank < best) {
                best = rank;
                set.measure(0, inMilliseconds(summaryValue(summary), 1));
            }
            if (rank > 0 && !tag.empty() && textIn(summary["hide"]).empty()) {
                set.measure(set.metric(tag), summaryValue(summary));
            }
        });
        import_.endRow(set, threw ? Status::RuntimeError : Status::Ok);
    }

    JsonImport import_;
    std::map<std::string, std::string> deviceNames_;
    std::size_t skipped_ = 0;
};

} // namespace

bool isWorkloadAxis(std::string_view name) {
    return name.ends_with("{io}") || name.ends_with("{ct}");
}

ImportedResults readNvbenchResults(std::string& text, const Path& file, const ImportOptions& options) {
    return NvbenchReader(text, file, options).read();
}

} // namespace tutti
