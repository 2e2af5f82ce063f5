#include "store/history.h"

#include "core/lists.h"
#include "core/text.h"
#include "core/text_diff.h"
#include "store/merit_order.h"
#include "store/result_writer.h"
#include "store/schema.h"

#include <fmt/format.h>

namespace tutti {
namespace {

constexpr const char* sourceCondition = "the source";

/// What a run depends on, by the words for each part.
std::vector<std::pair<std::string, Json>> conditionsOf(const Experiment& experiment) {
    const auto parts = [&](std::initializer_list<const char*> keys) {
        Json found = Json::object();
        for (const char* key : keys) {
            if (experiment.conditions.contains(key)) {
                found[key] = experiment.conditions[key];
            }
        }
        return found;
    };
    std::vector<std::string> parameters = experiment.parameters;
    std::ranges::sort(parameters);
    // A reference that shares the kernel's file changes with it, which is no news.
    Json reference = experiment.conditions.value("reference", Json());
    if (reference.is_object() && reference.value("file", "") == experiment.conditions.value("file", "")) {
        reference.erase("source_hash");
    }
    return {{sourceCondition, parts({"file", "source_hash"})},
            {"the function", parts({"function", "language"})},
            {"the options", parts({"options"})},
            {"the launch", parts({"block", "grid", "global", "steps", "run"})},
            {"the parameters", parameters},
            {"the arguments", parts({"arguments", "layouts"})},
            {"the reference", reference},
            {"the timing", parts({"timing"})},
            {"the compiler", experiment.device.compiler},
            {"the driver", experiment.device.driver}};
}

std::vector<std::string> changesBetween(const Experiment& before, const Experiment& after) {
    const auto earlier = conditionsOf(before);
    const auto later = conditionsOf(after);
    std::vector<std::string> changes;
    for (std::size_t i = 0; i < earlier.size(); ++i) {
        if (earlier[i].second != later[i].second) {
            changes.push_back(earlier[i].first);
        }
    }
    return changes;
}

bool isBaselineRun(const ResultReader& reader, const Experiment& experiment) {
    return reader.database().integer("SELECT is_baseline_run FROM experiments WHERE id = ?", {experiment.id}) != 0;
}

/// The space that an old run had is not known any more, so its last sweep's word stands.
std::optional<Result> storedWinnerOf(const ResultReader& reader, const Experiment& experiment) {
    const MeritOrder order(reader, experiment);
    for (const MeritOrder::Entry& entry : order.entries()) {
        if (const FullResult result = reader.details(experiment, entry.id); result.canWin()) {
            return static_cast<const Result&>(result);
        }
    }
    return std::nullopt;
}

EarlierRun asEarlierRun(const Experiment& earlier, const Result& winner, bool chosen, const Experiment& later) {
    return {earlier.search.startedAt,       chosen,
            changesBetween(earlier, later), withNames(earlier.parameters, winner.configuration),
            winner.timing.median,           winner.rounds};
}

bool areTimedAlike(const Experiment& one, const Experiment& other) {
    return one.coldCaches() == other.coldCaches() && one.hasPresentChecks() == other.hasPresentChecks() &&
           one.search.goal == other.search.goal && one.search.settings == other.search.settings;
}

std::optional<std::string> storedTextOf(const ResultReader& reader, const KernelRun& run, const std::string& name) {
    if (!run.sources.contains(name)) {
        return "";
    }
    sql::Rows row = reader.database().query("SELECT text FROM source_texts WHERE hash = ?", {run.sources.at(name)});
    return row.next() ? std::optional(std::string(row.text(0))) : std::nullopt;
}

std::string diffOfSources(const ResultReader& reader, const KernelRun& before, const KernelRun& after) {
    if (before.sources.empty() || after.sources.empty()) {
        return "The source differs, but it was not kept when one of these runs was made.\n";
    }
    std::map<std::string, std::string> all = before.sources;
    all.insert(after.sources.begin(), after.sources.end());
    std::string text;
    for (const auto& [name, hash] : all) {
        if (before.sources.contains(name) && after.sources.contains(name) && after.sources.at(name) == hash) {
            continue;
        }
        const std::optional<std::string> earlier = storedTextOf(reader, before, name);
        const std::optional<std::string> later = storedTextOf(reader, after, name);
        text += earlier && later ? unifiedDiff(name, *earlier, *later)
                                 : name + " differs, but it is too large to keep, or is not text.\n";
    }
    return text;
}

} // namespace

std::vector<KernelRun> runsLike(const ResultReader& reader, const Experiment& experiment) try {
    std::vector<KernelRun> runs;
    for (const Experiment& one : reader.experimentsLike(experiment)) {
        KernelRun run{.experiment = one, .isBaseline = isBaselineRun(reader, one)};
        run.results = reader.database().integer("SELECT count(*) FROM results WHERE experiment = ?", {one.id});
        run.winner = storedWinnerOf(reader, one);
        if (sql::Rows row = reader.database().query("SELECT sources FROM experiments WHERE id = ?", {one.id});
            row.next() && !row.isNull(0)) {
            Json::parse(row.text(0)).get_to(run.sources);
        }
        if (run.results > 0) {
            runs.push_back(std::move(run));
        }
    }
    return runs;
} catch (...) {
    schema::rethrowNaming(reader.database());
}

std::optional<EarlierRun> earlierRunFor(const ResultReader& reader, const Experiment& experiment) {
    std::vector<Experiment> others = reader.experimentsLike(experiment);
    std::erase_if(others, [&](const Experiment& one) { return one.id == experiment.id; });
    std::ranges::reverse(others);
    std::ranges::stable_partition(others, [&](const Experiment& one) { return isBaselineRun(reader, one); });
    for (const Experiment& other : others) {
        const bool chosen = isBaselineRun(reader, other);
        if (const auto winner =
                chosen || areTimedAlike(other, experiment) ? storedWinnerOf(reader, other) : std::nullopt) {
            return asEarlierRun(other, *winner, chosen, experiment);
        }
    }
    return std::nullopt;
}

void chooseBaselineRun(const Path& database, std::int64_t id, bool chosen) {
    const std::vector<Experiment> all = ResultReader(database).experiments(true);
    const Experiment* run = findBy(all, &Experiment::id, id);
    if (run == nullptr) {
        throw Error::badInput(fmt::format("it has no run {}", id), {database});
    }
    if (chosen && !storedWinnerOf(ResultReader(database), *run)) {
        throw Error::badInput(fmt::format("run {} has no winner to compare with", id), {database});
    }
    ResultWriter writer(database);
    writer.markBaselineRun(*run, chosen);
    const ResultReader reader(database);
    for (Experiment& current : reader.experiments()) {
        if (current.title() == run->title()) {
            writer.noteEarlierRun(current, earlierRunFor(reader, current));
        }
    }
}

const KernelRun* runToCompareWith(std::span<const KernelRun> runs, const KernelRun& run) {
    if (const KernelRun* baseline = findBy(runs, &KernelRun::isBaseline, true)) {
        return baseline != &run ? baseline : nullptr;
    }
    return &run != runs.data() ? &run - 1 : nullptr;
}

Table historyTable(std::span<const KernelRun> runs) {
    using enum Table::Unit;
    Table table{{{"Run", Figure, "run"},
                 {"Last swept (UTC)", Text, "started_at"},
                 {"Winner's time", Time, "time_ns"},
                 {"Change", Text, "change"},
                 {"What changed", Text, "what_changed"},
                 {"Results", Count, "results"},
                 {"Winner", Text, "winner"}}};
    for (const KernelRun& run : runs) {
        const Experiment& experiment = run.experiment;
        const KernelRun* earlier = runToCompareWith(runs, run);
        Table::Row row{
            experiment.id, experiment.search.startedAt, {}, run.isBaseline ? "baseline" : "", "", run.results, "none"};
        if (earlier != nullptr) {
            row[4] = join(changesBetween(earlier->experiment, experiment), ", ");
        }
        if (run.winner) {
            row[2] = run.winner->timing.median;
            row[6] = toText(withNames(experiment.parameters, run.winner->configuration));
        }
        if (run.winner && earlier != nullptr && earlier->winner) {
            row[3] = asEarlierRun(earlier->experiment, *earlier->winner, false, experiment)
                         .changeTo(run.winner->repeatedTime(), experiment.timerStep())
                         .briefChange();
        }
        table.add(std::move(row));
    }
    return table;
}

std::string differencesBetween(const ResultReader& reader, const KernelRun& before, const KernelRun& after) {
    const auto earlier = conditionsOf(before.experiment);
    const auto later = conditionsOf(after.experiment);
    std::string text;
    for (std::size_t i = 0; i < earlier.size(); ++i) {
        if (earlier[i].first != sourceCondition && earlier[i].second != later[i].second) {
            text += unifiedDiff(earlier[i].first, dumpJson(earlier[i].second, 1) + '\n',
                                dumpJson(later[i].second, 1) + '\n');
        }
    }
    if (before.sources != after.sources ||
        contains(changesBetween(before.experiment, after.experiment), sourceCondition)) {
        text.insert(0, diffOfSources(reader, before, after));
    }
    return text;
}

} // namespace tutti
