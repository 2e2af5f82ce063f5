#include "tune/export/formats.h"

#include "core/lists.h"
#include "core/text.h"
#include "project/file_kind.h"
#include "store/sketch.h"
#include "store/summary.h"

#include <algorithm>
#include <fmt/format.h>

namespace tutti {
namespace {

Json winnerJson(const Winner& winner) {
    const Experiment& experiment = winner.experiment;
    Json json{{"kernel", experiment.kernel},
              {"device", experiment.device.id},
              {"device_name", experiment.device.name},
              {"size", toJson(experiment.size)},
              {"config", toJson(withNames(experiment.parameters, winner.result.configuration))},
              {"time_ms", toMilliseconds(winner.result.timing.median)}};
    json.update(winner.verification.json());
    json.update(cachesJson(experiment, winner.result));
    json.update(toJson(winner.result.variant));
    return json;
}

/// Without what depends on the size.
Json commonJson(const Winner& winner) {
    Json json = winnerJson(winner);
    for (const char* key : {"size", "time_ms", "grid", "launch"}) {
        json.erase(key);
    }
    if (json.contains("steps")) {
        std::ranges::for_each(json["steps"], [](Json& step) { step.erase("grid"); });
    }
    return json;
}

Json ruleJson(const SizeRule& rule) {
    const auto named = [&](const SizeRule::Size& size) { return toJson(rule.named(size)); };
    Json choices = Json::array();
    for (const SizeRule::Choice& choice : rule.choices) {
        Json& json = choices.emplace_back(commonJson(choice.winner));
        json["slowdowns"] = listOf(choice.slowdowns, [](double one) { return one > 0 ? Json(one) : Json(); });
        json["multiples"] = toJson(withNames(rule.axes, {choice.multiples.begin(), choice.multiples.end()}));
        json["only_tuned_sizes"] = choice.onlyTunedSizes;
        json["checked_at"] = listOf(choice.checkedAt, named);
    }
    return {{"sizes", listOf(rule.tunedSizes, named)}, {"choices", choices}, {"mean_slowdown", rule.meanSlowdown()}};
}

/// What `tutti regress` needs to measure the winner in the same way, and to judge the result.
void addForRegress(Json& json, const Winner& winner) {
    json["quick_share"] = toSeconds(winner.quickTime.time) / toSeconds(winner.result.timing.median);
    json["scatter"] = winner.quickTime.scatter;
    json["settings"] = winner.experiment.search.settings;
    if (const Json outputs = exportedOutputsOf(winner.experiment); !outputs.is_null()) {
        json["outputs"] = outputs;
    }
}

/// A lone winner's flags stand alone, so that a build can use the output as it is.
std::string winnersFlags(const std::vector<DeviceWinners>& all) {
    std::string text;
    const auto add = [&](const Winner& winner, std::string title) {
        std::ranges::replace_if(
            title, [](unsigned char letter) { return letter < ' '; }, ' ');
        const std::string& function = winner.result.variant.function;
        if (all.size() > 1 || all.front().sizes.size() > 1) {
            text += fmt::format("# {}{}{}\n", title,
                                function.find('<') != std::string::npos ? ", as " + dumpJson(function) : "",
                                winner.verification.verified ? "" : ", unverified");
        }
        const VariantRecord& variant = winner.result.variant;
        const bool onlyRun = function.empty() && variant.flags.empty(); // A program that is not built.
        text += (onlyRun ? variant.launch : shellLine(variant.flags)) + "\n";
    };
    for (const DeviceWinners& winners : all) {
        for (const Winner& winner : winners.sizes) {
            add(winner, winner.experiment.title());
        }
        if (winners.common) {
            add(*winners.common,
                fmt::format("{}, for all {} sizes, at worst {:.2f} times {}", winners.common->experiment.title(),
                            winners.sizes.size(), winners.commonSlowdown,
                            winners.common->experiment.search.goal.objectives[0] == Objective() ? "slower" : "worse"));
        }
    }
    return text;
}

} // namespace

ExportFormat exportFormatNamed(const std::string& name) {
    const std::map<std::string, ExportFormat> formats{{"header", ExportFormat::Header},
                                                      {"json", ExportFormat::Json},
                                                      {"flags", ExportFormat::Flags},
                                                      {"triton", ExportFormat::Triton}};
    if (!formats.contains(lowerCase(name))) {
        throw Error::badInput(fmt::format("unknown format '{}'; the formats are header, json, flags and triton", name));
    }
    return formats.at(lowerCase(name));
}

ExportFormat exportFormatOf(const Path& file) {
    const std::string ending = lowerCase(file.extension());
    const bool header = ending == ".h" || ending == ".hpp" || ending == ".hh" || ending == ".hxx" || ending == ".cuh";
    return header              ? ExportFormat::Header
           : ending == ".json" ? ExportFormat::Json
           : ending == ".py"   ? ExportFormat::Triton
                               : ExportFormat::Flags;
}

ExportFormat usualExportFormat(const std::vector<DeviceWinners>& winners) {
    return std::ranges::all_of(winners, &DeviceWinners::isTriton) ? ExportFormat::Triton : ExportFormat::Header;
}

bool wouldReplaceOthersCode(const Path& file, ExportFormat format) {
    const std::string ending = lowerCase(file.extension());
    const bool isCode = format == ExportFormat::Header || exportFormatOf(file) == ExportFormat::Header ||
                        languageOfFile(file) || ending == ".inc" || ending == ".inl";
    std::error_code absent;
    return isCode && is_regular_file(file, absent) && file_size(file, absent) > 0 && !isExportedHeader(file);
}

Json winnersJson(const std::vector<DeviceWinners>& all) {
    Json json{{"winners", Json::array()}, {"common", Json::array()}, {"rules", Json::array()}};
    for (const DeviceWinners& winners : all) {
        Json sizes = Json::array();
        for (const Winner& winner : winners.sizes) {
            json["winners"].push_back(winnerJson(winner));
            addForRegress(json["winners"].back(), winner);
            sizes.push_back(toJson(winner.experiment.size));
        }
        if (winners.common) {
            Json common = commonJson(*winners.common);
            common.update({{"sizes", sizes}, {"worst_slowdown", winners.commonSlowdown}});
            json["common"].push_back(common);
        }
        if (winners.rule) {
            json["rules"].push_back(ruleJson(*winners.rule));
        }
    }
    return json;
}

std::string formatWinners(const std::vector<DeviceWinners>& winners, ExportFormat format) {
    return format == ExportFormat::Header   ? winnersHeader(winners)
           : format == ExportFormat::Triton ? winnersAsTritonConfigs(winners)
           : format == ExportFormat::Json   ? dumpJson(winnersJson(winners), 2) + "\n"
                                            : winnersFlags(winners);
}

} // namespace tutti
