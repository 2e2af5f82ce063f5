#include "capture/confirmation.h"

#include "capture/capture_record.h"
#include "core/lists.h"
#include "core/statistics.h"
#include "core/text.h"
#include "project/json/json_document.h"

#include <fmt/format.h>

namespace tutti::capture {
namespace {

constexpr const char* confirmationName = "confirmation.json";
constexpr const char* confirmationKey = "tutti_confirmation";

Nanoseconds medianOf(const std::vector<Nanoseconds>& times) {
    return Nanoseconds(times.empty() ? 0 : median(listOf(times, &Nanoseconds::count)));
}

Table::Cell ratioOf(Nanoseconds before, Nanoseconds after) {
    return before.count() > 0 && after.count() > 0 ? Table::Cell(toSeconds(before) / toSeconds(after)) : Table::Cell();
}

} // namespace

Nanoseconds Confirmation::Rounds::medianBefore() const {
    return medianOf(before);
}

Nanoseconds Confirmation::Rounds::medianAfter() const {
    return medianOf(after);
}

SpeedUp Confirmation::Rounds::speedUp() const {
    return SpeedUp::of({medianBefore(), before}, {medianAfter(), after});
}

std::string Confirmation::headline() const {
    if (replaced == 0) {
        return fmt::format("No launch of {} was replaced, so nothing is confirmed.", kernel);
    }
    return fmt::format("The winner took the place of {} of {} in {}. There, the kernel is {}. The whole program is {}.",
                       withThousands(replaced), counted(launches, "run") + " of " + kernel, program,
                       kernelTimes.speedUp().describe("the original"), programTimes.speedUp().describe("the original"));
}

Table Confirmation::table() const {
    using enum Table::Unit;
    Table all{{"Time", "Source", {"Before", Time}, {"After", Time}, {"Speed-up", Ratio}}};
    const auto add = [&](const char* what, const char* source, Nanoseconds before, Nanoseconds after) {
        all.add({what, source, before, after, ratioOf(before, after)});
    };
    const Nanoseconds whole = programTimes.medianBefore();
    add("kernel", "predicted", predictedBefore, predictedAfter);
    add("kernel", "measured", kernelTimes.medianBefore(), kernelTimes.medianAfter());
    const double saved = predictedBefore.count() > 0 ? 1 - toSeconds(predictedAfter) / toSeconds(predictedBefore) : 0;
    add("program", "predicted", whole,
        whole - fromSeconds(saved * toSeconds(std::min(kernelTimes.medianBefore(), whole))));
    add("program", "measured", whole, programTimes.medianAfter());
    return all;
}

std::vector<std::string> Confirmation::edits() const {
    const bool areAlike =
        std::ranges::count(winners, winners.empty() ? std::vector<std::string>() : winners.front().edits,
                           &Winner::edits) == std::ssize(winners);
    std::vector<std::string> paragraphs;
    for (const Winner& winner : winners) {
        if (!areAlike) {
            paragraphs.push_back(
                fmt::format("For {}{}", winner.size, winner.edits.empty() ? ", change nothing." : ":"));
        }
        append(paragraphs, winner.edits);
        if (areAlike) {
            break;
        }
    }
    return paragraphs;
}

Json Confirmation::json() const {
    return {{"kernel", kernel},
            {"program", program},
            {"launches", launches},
            {"replaced", replaced},
            {"before_ms", toMilliseconds(kernelTimes.medianBefore())},
            {"after_ms", toMilliseconds(kernelTimes.medianAfter())},
            {"predicted_before_ms", toMilliseconds(predictedBefore)},
            {"predicted_after_ms", toMilliseconds(predictedAfter)},
            {"program_before_ms", toMilliseconds(programTimes.medianBefore())},
            {"program_after_ms", toMilliseconds(programTimes.medianAfter())},
            {"rounds_ns",
             {{"before", kernelTimes.before},
              {"after", kernelTimes.after},
              {"program_before", programTimes.before},
              {"program_after", programTimes.after}}},
            {"winners",
             listOf(winners,
                    [](const Winner& one) {
                        return Json{{"size", one.size}, {"configuration", one.configuration}, {"edits", one.edits}};
                    })},
            {"notes", notes}};
}

std::optional<Confirmation> Confirmation::in(const Path& folder) {
    if (std::error_code absent; !exists(folder / confirmationName, absent)) {
        return std::nullopt;
    }
    Confirmation read;
    readStoredJson(folder / confirmationName, confirmationKey, formatVersion, [&](const Json& json) {
        const Json& rounds = json.at("rounds_ns");
        read = {json.at("kernel"), json.at("program"), json.at("launches"), json.at("replaced")};
        rounds.at("before").get_to(read.kernelTimes.before);
        rounds.at("after").get_to(read.kernelTimes.after);
        rounds.at("program_before").get_to(read.programTimes.before);
        rounds.at("program_after").get_to(read.programTimes.after);
        read.predictedBefore = fromSeconds(json.at("predicted_before_ms").get<double>() / 1e3);
        read.predictedAfter = fromSeconds(json.at("predicted_after_ms").get<double>() / 1e3);
        for (const Json& one : json.at("winners")) {
            read.winners.push_back(
                {one.at("size"), one.at("configuration"), one.at("edits").get<std::vector<std::string>>()});
        }
        json.at("notes").get_to(read.notes);
    });
    return read;
}

void Confirmation::save(const Path& folder) const {
    Json stored{{confirmationKey, formatVersion}};
    stored.update(json());
    saveFile(folder / confirmationName, formatJsonFile(stored));
}

} // namespace tutti::capture
